#include "tests/support/comparison.hpp"

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "checker/reference/reference.hpp"
#include "checker/witness/narrative.hpp"
#include "checker/witness/replay.hpp"
#include "checker/witness/vocabulary.hpp"
#include "tests/support/instances.hpp"

namespace stabcheck::testing {
namespace {

constexpr Variant reference_variant{Engine::reference};

// What an engine says: a result, or a run-time error.
template <class Result>
struct Answer {
  std::optional<Result> result;
  std::string error;
};

std::string shown(const std::optional<Amount>& amount) {
  if (!amount) return "nothing";
  return amount->unbounded ? "unbounded" : fmt::format("[{}, {}]", amount->lower, amount->upper);
}

template <class Number>
std::string shown(const std::vector<Number>& numbers) {
  std::string text;
  for (const Number number : numbers) text += fmt::format("{} ", number);
  return "{ " + text + "}";
}

std::string shown(Verdict verdict) {
  return verdict == Verdict::holds ? "holds" : verdict == Verdict::violated ? "violated" : "unknown";
}

class Comparison {
 public:
  Comparison(const Case& tested, Tally& tally)
      : case_(tested), instance_(instance_of(tested.text, tested.graph, tested.settings)), tally_(tally) {}

  void compare_all() {
    compare_properties();
    for (int i = 0; i < std::ssize(instance_.measures); ++i) compare_measure(i);
  }

 private:
  void compare_properties() {
    std::vector<int> all;
    for (int i = 0; i < std::ssize(instance_.properties); ++i) all.push_back(i);
    if (all.empty()) return;
    verb_ = "check FILE";
    adversary_ = case_.adversary;
    compare_variants<CheckResult>([&](const Options& options, Budget& budget) {
      return options.engine == Engine::reference ? reference::check(instance_, all, adversary_, budget)
                                                 : check(instance_, all, options, budget);
    });
  }

  void compare_measure(int number) {
    const MeasureOptions& wanted = case_.wanted;
    verb_ = fmt::format("measure FILE -p {} --unit {}{}{}{}{}{}", instance_.measures[number].name,
                        name_in(time_unit_names, wanted.unit), wanted.exact ? " --exact" : "",
                        wanted.best ? " --best" : "", wanted.mean ? " --mean" : "",
                        wanted.histogram ? " --histogram" : "",
                        wanted.horizon < 0 ? "" : fmt::format(" --within {}", wanted.horizon));
    adversary_ = {case_.measure_daemon, Fairness::none, case_.adversary.sure};
    MeasureOptions bounds_only = wanted;
    bounds_only.exact = false;
    bounds_only.precision = 1e-8;
    compare_variants<MeasureResult>([&](const Options& options, Budget& budget) {
      return options.engine == Engine::reference
                 ? reference::measure(instance_, number, adversary_, bounds_only, budget)
                 : measure(instance_, number, options, wanted, budget);
    });
  }

  [[noreturn]] void differ(const std::string& kind, const std::string& detail) const {
    constexpr std::array engines = {"auto", "dense", "sparse", "reference"};
    throw Disagreement{
        kind, detail,
        fmt::format("stabcheck {} -g {} -d {} -f {}{} --crashes {} --registers {} --engine {}{} -j {}{}",
                    verb_, case_.graph, name_of(adversary_.daemon), name_of(adversary_.fairness),
                    adversary_.sure ? " --sure" : "", case_.settings.crashes,
                    name_in(register_model_names, case_.settings.registers),
                    engines.at(static_cast<size_t>(variant_.engine)), variant_.reduce ? "" : " --no-reduce",
                    variant_.threads,
                    variant_.force_block
                        ? fmt::format("  # with Options::force_block = {}", variant_.force_block)
                        : "")};
  }

  void expect_same(const std::string& kind, const std::string& name, const std::string& got,
                   const std::string& truth) const {
    if (got != truth) differ(kind, fmt::format("{}: {}, but the reference has {}", name, got, truth));
  }

  template <class Result>
  Answer<Result> ask(const Variant& variant, const std::function<Result(const Options&, Budget&)>& engine) {
    variant_ = variant;
    Answer<Result> answer;
    Budget budget(uint64_t{2} << 30, std::chrono::minutes(2));
    try {
      with_threads(variant.threads, [&] {
        answer.result = engine({adversary_, variant.engine, variant.reduce, variant.force_block}, budget);
      });
    } catch (const InputError& error) {
      answer.error = error.what();
    } catch (const std::exception& error) {
      differ("exception", error.what());
    }
    return answer;
  }

  template <class Result>
  void compare_variants(const std::function<Result(const Options&, Budget&)>& engine) {
    const Answer<Result> truth = ask(reference_variant, engine);
    if (truth.result) {
      count(*truth.result);
      evidence(*truth.result);
    } else {
      ++tally_["run-time error"];
    }
    std::map<std::tuple<Engine, bool, int>, std::string> outputs;
    for (const Variant& variant : case_.variants) {
      const Answer<Result> answer = ask(variant, engine);
      if (answer.result.has_value() != truth.result.has_value()) {
        differ("error", (truth.result ? "an error that the reference lacks: " : "a missed error: ") +
                            answer.error + truth.error);
      }
      std::string output = answer.error;
      if (answer.result) {
        expect_agreement(*answer.result, *truth.result);
        output = evidence(*answer.result);
        for (const Technique& technique : answer.result->techniques)
          tally_["technique: " + technique.name] += technique.used;
      }
      const auto [earlier, first] =
          outputs.try_emplace({variant.engine, variant.reduce, variant.force_block}, output);
      if (!first && earlier->second != output)
        differ("threads", "the output depends on the number of threads");
    }
  }

  void count(const CheckResult& truth) {
    constexpr std::array patterns = {
        "always",  "closed",   "unless",   "after", "eventually", "always eventually", "eventually always",
        "leadsto", "possibly", "reachable"};
    for (const PropertyResult& result : truth.properties) {
      const Pattern pattern = instance_.properties[result.property].pattern;
      ++tally_[fmt::format("{}: {}", patterns.at(static_cast<size_t>(pattern)), shown(result.verdict))];
      tally_["vacuous"] += result.vacuous;
      tally_["witness: loop"] += result.counterexample && result.counterexample->loop;
      tally_["witness: trap"] += result.counterexample && !result.counterexample->strategy.empty();
    }
  }

  void count(const MeasureResult& truth) {
    if (!truth.worst) differ("unknown", truth.reason);
    ++tally_[fmt::format("{}: {}", name_in(time_unit_names, truth.unit),
                         truth.worst->unbounded    ? "unbounded"
                         : truth.worst->value == 0 ? "zero"
                         : truth.expected          ? "expected"
                                                   : "finite")];
  }

  void expect_agreement(const CheckResult& got, const CheckResult& truth) const {
    if (got.properties.size() != truth.properties.size()) differ("verdict", "some properties have no result");
    for (size_t i = 0; i < truth.properties.size(); ++i) {
      const PropertyResult& a = got.properties[i];
      const PropertyResult& b = truth.properties[i];
      const Property& property = instance_.properties[b.property];
      expect_same("verdict", property.name, shown(a.verdict) + a.reason, shown(b.verdict));
      expect_same("vacuity", property.name, a.vacuous ? "vacuous" : "real", b.vacuous ? "vacuous" : "real");
      if (a.counterexample.has_value() != b.counterexample.has_value()) {
        differ("witness", property.name + ": a counterexample is missing or needless");
      }
      if (a.counterexample && a.node != a.counterexample->node)
        differ("witness", property.name + ": two different nodes");
      if (a.counterexample && property.pattern <= Pattern::unless) {
        expect_same("length", property.name, std::to_string(a.counterexample->steps.size()),
                    std::to_string(b.counterexample->steps.size()));
      }
    }
    expect_same("never enabled", "actions", shown(got.never_enabled), shown(truth.never_enabled));
  }

  // Both hold the truth between their bounds, so the bounds must overlap.
  void expect_overlap(const std::string& kind, const std::optional<Amount>& a,
                      const std::optional<Amount>& b) const {
    const bool close = a && b && !a->unbounded && !b->unbounded && a->lower <= b->upper * (1 + 1e-12) &&
                       b->lower <= a->upper * (1 + 1e-12) && a->lower <= a->value && a->value <= a->upper &&
                       a->upper - a->lower <= case_.wanted.precision * a->upper;
    if (!close) expect_same(kind, kind, shown(a), shown(b));
  }

  void expect_agreement(const MeasureResult& got, const MeasureResult& truth) const {
    if (!got.worst) differ("unknown", got.reason);
    expect_overlap("worst", got.worst, truth.worst);
    expect_overlap("best", got.best, truth.best);
    expect_same("vacuity", "measure", got.vacuous ? "vacuous" : "real", truth.vacuous ? "vacuous" : "real");
    const auto near = [](double a, double b) { return std::abs(a - b) < 1e-6; };
    if (!std::ranges::equal(got.recovered_within, truth.recovered_within, near)) {
      expect_same("recovery", "chances", shown(got.recovered_within), shown(truth.recovered_within));
    }
    if (got.witness.has_value() != truth.witness.has_value()) differ("witness", "it is missing or needless");
    if (truth.worst->unbounded) return;
    expect_overlap("mean", got.mean, truth.mean);
    expect_same("may never end", "may never end", std::to_string(got.may_never_end),
                std::to_string(truth.may_never_end));
    if (truth.expected && !got.expected) differ("expected", "the draws are not reported");
    if (!got.expected) expect_same("histogram", "histogram", shown(got.histogram), shown(truth.histogram));
    if (!got.exact.empty()) {
      const size_t bar = got.exact.find('/');
      const long double ratio =
          std::stold(got.exact) / (bar == std::string::npos ? 1 : std::stold(got.exact.substr(bar + 1)));
      const auto exact = static_cast<double>(ratio);
      expect_overlap("exact", Amount{false, exact, exact, exact}, truth.worst);
    }
  }

  // Returns a text that is the same for equal witnesses. Only one in four is also written and read back,
  // which takes longer than to find it.
  std::string evidence(const Claim& claim, const Witness& witness) {
    const auto same = [&](const auto& known) { return known.first == claim && known.second == witness; };
    const size_t number = std::ranges::find_if(confirmed_, same) - confirmed_.begin();
    if (number < confirmed_.size()) return fmt::format("{} ", number);
    confirmed_.emplace_back(claim, witness);
    try {
      Budget budget;
      replay(instance_, claim, witness, budget);
      if (narrate(instance_, claim, witness, 3).rows.size() != witness.steps.size() + 1)
        differ("narrative", "rows are missing");
      if ((number + case_.text.size()) % 4 == 0) {
        const std::string text = write_trace(instance_, claim, witness);
        const Trace trace = read_trace(text);
        if (write_trace(trace.instance, trace.claim, trace.witness) != text)
          differ("trace", "it changes when read back");
      }
      ++tally_["witnesses replayed"];
      return fmt::format("{} ", number);
    } catch (const InputError& error) {
      differ("replay",
             (claim.property < 0 ? "" : instance_.properties[claim.property].name + ": ") + error.what());
    }
  }

  std::string evidence(const CheckResult& result) {
    std::string traces;
    for (const PropertyResult& one : result.properties) {
      if (one.counterexample) traces += evidence(Claim::of(adversary_, one), *one.counterexample);
    }
    return traces;
  }

  std::string evidence(const MeasureResult& result) {
    return result.witness ? evidence(Claim::of(adversary_, result), *result.witness) : "";
  }

  const Case& case_;
  const Instance instance_;
  Tally& tally_;
  std::string verb_;
  Adversary adversary_;
  Variant variant_;
  std::vector<std::pair<Claim, Witness>> confirmed_;
};

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  constexpr int most_threads = 8;
  static const tbb::global_control workers(tbb::global_control::max_allowed_parallelism, most_threads);
  static std::map<int, tbb::task_arena> arenas;
  arenas.try_emplace(threads, threads).first->second.execute(work);
}

std::optional<Disagreement> compare(const Case& tested, Tally& tally) {
  Comparison comparison(tested, tally);
  ++tally["cases"];
  try {
    comparison.compare_all();
  } catch (const Disagreement& disagreement) {
    return disagreement;
  }
  return {};
}

std::string describe(const Case& tested, const Disagreement& disagreement) {
  std::string text = "# ";
  for (const char c : disagreement.kind + ": " + disagreement.detail + "\n" + disagreement.command) {
    text += c == '\n' ? "\n# " : std::string(1, c);
  }
  return fmt::format("{}\ndefault graph \"{}\"\n{}", text, tested.graph, tested.text);
}

}  // namespace stabcheck::testing
