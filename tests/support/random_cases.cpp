#include "tests/support/random_cases.hpp"

#include <cstdlib>

#include "checker/reference/reference.hpp"
#include "checker/reference/semantics.hpp"
#include "tests/support/instances.hpp"
#include "tests/support/random_protocols.hpp"

namespace stabcheck::testing {
namespace {

// Draws and choices multiply, so the steps are counted. The limit keeps a case to some milliseconds.
bool is_small(const Case& candidate, int most_steps) {
  struct TooMany {};
  const Instance instance = instance_of(candidate.text, candidate.graph, candidate.settings);
  reference::Semantics semantics(instance, candidate.adversary.sure);
  const Daemon daemon = candidate.measure_daemon == Daemon::random_distributed ? Daemon::distributed
                                                                               : candidate.adversary.daemon;
  const auto count_steps = [&](const Configuration& from) {
    reference::Menu menu;
    try {
      menu = semantics.menu(from);
    } catch (const InputError&) {
      return;  // it has no steps
    }
    semantics.for_each_choice(menu, daemon, [&](const reference::Choice& choice) {
      semantics.for_each_outcome(from, choice, [&](const Configuration&, double) {
        if (--most_steps < 0) throw TooMany();
      });
    });
  };
  try {
    Budget budget;
    reference::for_each_start(instance, {}, budget, count_steps);
    return true;
  } catch (const TooMany&) {
    return false;
  }
}

// Most measures drawn at random are 0 or unbounded, which tests little.
bool last_measure_is_telling(const Case& candidate) {
  const Instance instance = instance_of(candidate.text, candidate.graph, candidate.settings);
  try {
    Budget budget;
    const MeasureResult result =
        reference::measure(instance, static_cast<int>(instance.measures.size()) - 1,
                           {candidate.measure_daemon, Fairness::none, candidate.adversary.sure},
                           {.unit = candidate.wanted.unit, .precision = 0.1}, budget);
    return result.worst && result.worst->value > 1;
  } catch (const InputError&) {
    return true;
  }
}

void add_measures(const std::function<std::string(int)>& draw_measure, Dice& dice, Case& result) {
  for (int number = 1 + dice.below(2); number > 0; --number) {
    const std::string before = result.text;
    int tries = dice.percent(75) ? 5 : 1;
    do {
      result.text = before + draw_measure(number);
    } while (--tries > 0 && !last_measure_is_telling(result));
  }
}

}  // namespace

uint64_t scaled(uint64_t count) {
  const char* scale = std::getenv("STABCHECK_SCALE");
  return scale == nullptr ? count : static_cast<uint64_t>(static_cast<double>(count) * std::stod(scale));
}

std::vector<Case> cases_of_file(const std::string& text) {
  const auto mentions = [&](const char* words) { return text.find(words) != std::string::npos; };
  Case base{text, outline_of(*load_text("test.stab", text)).graph.value()};
  base.settings.crashes = mentions("--crashes 1");
  if (mentions("--registers regular")) base.settings.registers = Registers::regular;
  if (mentions("--registers safe")) base.settings.registers = Registers::safe;
  base.variants = {{Engine::sparse},           {Engine::dense},          {Engine::dense, false, 4},
                   {Engine::dense, true, 1},   {Engine::dense, true, 4}, {Engine::dense, true, 30},
                   {Engine::dense, true, 4, 3}};
  std::vector<Case> cases;
  for (int daemon = 0; daemon < std::ssize(daemon_names); ++daemon) {
    for (int turn = 0; turn < 6; ++turn) {
      Case& one = cases.emplace_back(base);
      one.adversary = {static_cast<Daemon>(daemon % 4), static_cast<Fairness>(turn % 3), turn >= 3};
      one.measure_daemon = static_cast<Daemon>(daemon);
      one.wanted = {static_cast<Unit>(turn % 3), 1e-6, true, true, true, true, true, 4};
    }
  }
  return cases;
}

Case random_case(uint64_t seed, CaseSize size) {
  Dice dice(seed);
  Case result;
  result.adversary = {static_cast<Daemon>(dice.among<int>({0, 0, 0, 1, 1, 2, 3})),
                      static_cast<Fairness>(dice.below(3)), dice.percent(15)};
  result.measure_daemon = dice.percent(20)
                              ? dice.among<Daemon>({Daemon::random_central, Daemon::random_distributed})
                              : result.adversary.daemon;
  const bool extras = dice.percent(40);
  result.wanted = {.unit = static_cast<Unit>(dice.below(3)),
                   .exact = dice.percent(15),
                   .strategy = true,
                   .best = extras && dice.percent(60),
                   .mean = extras && dice.percent(60),
                   .histogram = extras && dice.percent(60),
                   .horizon = extras && dice.percent(60) ? 4 : -1};
  const auto block = [&] { return dice.among<int>({1, 4, 4, 30, 30, 200}); };
  result.variants = {{Engine::dense, true, block()},
                     {Engine::dense, dice.percent(30), dice.percent(50) ? 0 : block()},
                     {Engine::sparse, dice.percent(60), dice.percent(50) ? 0 : block()},
                     {Engine::automatic}};
  // The smallest spaces leave little to choose an engine by, and little to share among threads.
  if (size == CaseSize::small && dice.percent(70)) result.variants.pop_back();
  Variant parallel = dice.among(result.variants);
  parallel.threads = 2 + dice.below(3);
  if (size != CaseSize::small || dice.percent(30)) result.variants.push_back(parallel);
  // Rounds multiply the steps by the sets of waiting processes.
  if (size == CaseSize::large && result.wanted.unit == Unit::rounds) result.wanted.unit = Unit::moves;
  int most_steps = size == CaseSize::small ? 300 : 300000;
  if (size == CaseSize::medium) most_steps = dice.percent(4) ? 40000 : 5000;
  while (true) {
    Case candidate = result;
    const auto draw_measure = write_random_protocol(dice, size, candidate);
    if (!is_small(candidate, most_steps)) continue;
    add_measures(draw_measure, dice, candidate);
    // An exact value takes cubic time, and rounds multiply the configurations by the sets of waiting
    // processes.
    const Instance instance = instance_of(candidate.text, candidate.graph, candidate.settings);
    const int sets = candidate.wanted.unit == Unit::rounds ? 1 << instance.processes() : 1;
    if (std::stod(instance.configuration_count()) * sets > 300) candidate.wanted.exact = false;
    return candidate;
  }
}

}  // namespace stabcheck::testing
