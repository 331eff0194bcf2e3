#include "checker/measure/exact.hpp"

#include <gmpxx.h>

#include <algorithm>
#include <future>
#include <map>
#include <thread>

#include "checker/analysis/components.hpp"

// Last, as it defines macros with common names.
#include <flint/fmpq.h>
#include <flint/fmpq_mat.h>

namespace stabcheck {
namespace {

constexpr size_t largest_exact_component = 6000;

class RationalMatrix {
 public:
  RationalMatrix(size_t rows, size_t columns) {
    fmpq_mat_init(&matrix_, static_cast<slong>(rows), static_cast<slong>(columns));
  }
  RationalMatrix(const RationalMatrix&) = delete;
  RationalMatrix& operator=(const RationalMatrix&) = delete;
  ~RationalMatrix() { fmpq_mat_clear(&matrix_); }

  void set(size_t row, size_t column, const mpq_class& value) {
    fmpq_set_mpq(entry(row, column), value.get_mpq_t());
  }
  mpq_class get(size_t row) {
    mpq_class value;
    fmpq_get_mpq(value.get_mpq_t(), entry(row, 0));
    return value;
  }
  // False if the matrix is singular.
  bool solve(RationalMatrix& unknowns, const RationalMatrix& constants) const {
    return fmpq_mat_solve(&unknowns.matrix_, &matrix_, &constants.matrix_) != 0;
  }

 private:
  fmpq* entry(size_t row, size_t column) {
    return fmpq_mat_entry(&matrix_, static_cast<slong>(row), static_cast<slong>(column));
  }

  fmpq_mat_struct matrix_{};
};

struct LinearSystem {
  explicit LinearSystem(size_t size) : system(size, size), constants(size, 1), unknowns(size, 1) {}

  RationalMatrix system;
  RationalMatrix constants;
  RationalMatrix unknowns;
};

// FLINT cannot be interrupted. So a long solution gets a thread of its own, which is left behind at a limit.
bool solve_system(const std::shared_ptr<LinearSystem>& equations, bool is_long, const Budget& budget) {
  if (!is_long) return equations->system.solve(equations->unknowns, equations->constants);
  std::packaged_task<bool()> task(
      [equations] { return equations->system.solve(equations->unknowns, equations->constants); });
  std::future<bool> solved = task.get_future();
  std::thread(std::move(task)).detach();
  while (solved.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) budget.poll();
  return solved.get();
}

size_t bytes_of(const mpq_class& value) {
  return (mpz_size(value.get_num_mpz_t()) + mpz_size(value.get_den_mpz_t())) * sizeof(mp_limb_t);
}

class PolicyIteration {
 public:
  PolicyIteration(DecisionProcess& process, const ExpectedCosts& bounds)
      : bounds_(bounds),
        budget_(process.race().space.budget()),
        memory_(budget_, "the exact solution"),
        reader_(process) {}

  mpq_class worst(const std::vector<Vertex>& starts) {
    double floor = 0;
    for (const Vertex start : starts) floor = std::max(floor, bounds_.costs[start].lower);
    for (const Vertex start : starts) {
      if (bounds_.costs[start].upper >= floor) number(start);
    }
    const size_t candidates = states_.size();
    for (size_t i = 0; i < states_.size(); ++i) add_options(i);
    do {
      evaluate();
    } while (improve());
    return *std::max_element(values_.begin(), values_.begin() + static_cast<ptrdiff_t>(candidates));
  }

 private:
  struct Option {
    int cost = 0;
    std::map<uint32_t, mpq_class> edges;
  };
  struct State {
    Vertex vertex;
    std::vector<Option> options;
    size_t chosen = 0;
  };

  uint32_t number(Vertex vertex) {
    const auto [entry, fresh] = numbers_.try_emplace(vertex, states_.size());
    if (fresh) states_.push_back({vertex});
    return entry->second;
  }

  mpq_class exact_probability() {
    if (reader_.is_lottery()) return 1 / mpq_class(reader_.selections());
    mpq_class product = 1;
    for (const int p : Ones(reader_.cursor().acting())) {
      for (const Value factor : reader_.cursor().outcome(p).factors)
        product *= mpq_class(numerator(factor), denominator(factor));
    }
    return product;
  }

  // Those that the bounds leave a chance of being the worst.
  void add_options(size_t state) {
    const Vertex vertex = states_[state].vertex;
    if (bounds_.costs[vertex].upper == 0) return;
    budget_.poll();
    uint32_t index = 0;
    reader_.any_option(vertex, [&] {
      double at_most = reader_.cost();
      reader_.any_edge([&](Vertex to, double probability) {
        at_most += probability * bounds_.costs[to].upper;
        return false;
      });
      const bool chosen = index++ == bounds_.options[vertex];
      if (!chosen && at_most * (1 + 1e-6) < bounds_.costs[vertex].lower) return false;
      Option option{reader_.cost()};
      reader_.any_edge<true>([&](Vertex to, double) {
        option.edges[number(to)] += exact_probability();
        return false;
      });
      memory_.grow(128 * (1 + option.edges.size()));
      if (chosen) states_[state].chosen = states_[state].options.size();
      states_[state].options.push_back(std::move(option));
      return false;
    });
  }

  const Option& policy(size_t state) const {
    static const Option stop;
    return states_[state].options.empty() ? stop : states_[state].options[states_[state].chosen];
  }

  void evaluate() {
    const auto successors = [&](uint32_t state, const auto& visit) {
      for (const auto& edge : policy(state).edges) visit(edge.first);
    };
    const Components components = components_of(static_cast<uint32_t>(states_.size()), successors, budget_);
    std::vector<std::vector<uint32_t>> members(components.cyclic.size());
    for (uint32_t state = 0; state < states_.size(); ++state) members[components.of[state]].push_back(state);
    values_.assign(states_.size(), 0);
    for (const std::vector<uint32_t>& component : members) solve(component);
  }

  // A state's value: a constant, and multiples of the values of other states.
  struct Equation {
    mpq_class constant;
    std::map<uint32_t, mpq_class> terms;
  };

  // A state that is entered from one other only, such as a selection of a random daemon, needs no unknown:
  // it is written out in that one's equation. `component` is ascending.
  void solve(const std::vector<uint32_t>& component) {
    std::map<uint32_t, int> entries;
    for (const uint32_t state : component) entries[state] = 0;
    entries.begin()->second = 2;  // the component may be one plain cycle
    for (const uint32_t state : component) {
      for (const auto& edge : policy(state).edges) {
        if (const auto found = entries.find(edge.first); found != entries.end()) ++found->second;
      }
    }
    std::vector<uint32_t> junctions;
    std::ranges::copy_if(component, std::back_inserter(junctions),
                         [&](uint32_t state) { return entries.at(state) > 1; });

    std::vector<uint32_t> written_out;  // each after the state that enters it
    const auto equation_of = [&](uint32_t junction) {
      Equation equation;
      for (std::vector<std::pair<uint32_t, mpq_class>> open{{junction, 1}}; !open.empty();) {
        budget_.poll();
        const auto [state, chance] = open.back();
        open.pop_back();
        equation.constant += chance * policy(state).cost;
        for (const auto& [to, probability] : policy(state).edges) {
          const auto found = entries.find(to);
          if (found == entries.end()) {
            equation.constant += chance * probability * values_[to];
          } else if (found->second > 1) {
            equation.terms[to] += chance * probability;
          } else {
            open.emplace_back(to, chance * probability);
            written_out.push_back(to);
          }
        }
      }
      return equation;
    };
    if (!solve_equations(junctions, equation_of)) return;
    for (auto state = written_out.rbegin(); state != written_out.rend(); ++state)
      values_[*state] = value_of(policy(*state));
  }

  // False if nothing leaves the states. Then they cost nothing, and their values stay 0.
  bool solve_equations(const std::vector<uint32_t>& states,
                       const std::function<Equation(uint32_t)>& equation_of) {
    const size_t size = states.size();
    if (size > largest_exact_component) {
      throw CutShort("--exact takes components of at most " + std::to_string(largest_exact_component) +
                     " configurations, and one has " + std::to_string(size));
    }
    budget_.poll();
    Reservation memory(budget_, "the exact solution", 64 * size * size);
    const auto equations = std::make_shared<LinearSystem>(size);
    auto& [system, constants, unknowns] = *equations;
    size_t longest = 0;
    for (size_t row = 0; row < size; ++row) {
      const auto [constant, terms] = equation_of(states[row]);
      system.set(row, row, 1);
      for (const auto& [to, probability] : terms) {
        const size_t column = std::ranges::lower_bound(states, to) - states.begin();
        system.set(row, column, (column == row ? 1 : 0) - probability);
        longest = std::max(longest, bytes_of(probability));
      }
      constants.set(row, 0, constant);
      longest = std::max(longest, bytes_of(constant));
    }
    // Clearing a row's denominators makes each of its entries as long as the longest.
    memory.grow(4 * size * size * longest);
    if (!solve_system(equations, size * size * longest > 100'000, budget_)) return false;
    for (size_t row = 0; row < size; ++row) values_[states[row]] = unknowns.get(row);
    return true;
  }

  mpq_class value_of(const Option& option) const {
    mpq_class value = option.cost;
    for (const auto& [to, probability] : option.edges) value += probability * values_[to];
    return value;
  }

  bool improve() {
    bool improved = false;
    for (size_t state = 0; state < states_.size(); ++state) {
      budget_.poll();
      mpq_class best = values_[state];
      for (size_t i = 0; i < states_[state].options.size(); ++i) {
        const Option& option = states_[state].options[i];
        if (i == states_[state].chosen) continue;
        const mpq_class value = value_of(option);
        if (value <= best) continue;
        best = value;
        states_[state].chosen = i;
        improved = true;
      }
    }
    return improved;
  }

  const ExpectedCosts& bounds_;
  Budget& budget_;
  Reservation memory_;
  DecisionProcess::Reader reader_;
  std::map<Vertex, uint32_t> numbers_;
  std::deque<State> states_;
  std::vector<mpq_class> values_;
};

}  // namespace

std::string exact_worst_cost(DecisionProcess& process, const ExpectedCosts& bounds,
                             const std::vector<Vertex>& starts) {
  return PolicyIteration(process, bounds).worst(starts).get_str();
}

std::string greater_rational(const std::string& a, const std::string& b) {
  return mpq_class(a) < mpq_class(b) ? b : a;
}

}  // namespace stabcheck
