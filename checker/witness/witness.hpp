// The evidence for a violation or for a measure's value: real configurations and real steps.
#pragma once

#include <optional>
#include <vector>

#include "core/language/evaluate.hpp"

namespace stabcheck {

enum class StepKind : uint8_t { daemon, env, idle };

struct Step {
  StepKind kind = StepKind::daemon;
  std::vector<Firing> firings;  // by process
  Configuration after;

  bool operator==(const Step&) const = default;
};

// What the daemon does in one configuration, before the draws.
struct Decision {
  struct Outcome {
    std::vector<Value> values;  // all slots of the process
    double probability = 1;

    bool operator==(const Outcome&) const = default;
  };

  Configuration from;
  std::vector<int> pending;  // for rounds: the processes for which the current round waits
  StepKind kind = StepKind::daemon;
  std::vector<Firing> firings;
  std::vector<std::vector<Outcome>> outcomes;  // for each firing, its distinct results

  bool operator==(const Decision&) const = default;
};

// What the run shows depends on the pattern:
//   always, closed, unless, after   it ends in the bad configuration or, where the formula is about a
//                                   step (always so for closed and unless), with the bad step
//   possibly                        it ends where the goal is out of reach
//   liveness                        it ends in `loop`, or leads into the trap that `strategy` describes
//   a measure without draws         it ends where `until` first holds, or with that step
//   a measure with draws            it ends where the clock starts, and `strategy` goes on
//   an unbounded measure            as for liveness, or it ends in a terminal configuration
struct Witness {
  int node = nil;  // of `for each node`
  Configuration start;
  std::vector<Step> steps;
  // The position at which the `after` or `leadsto` formula holds: the step from configuration number
  // `trigger`, or that configuration itself, which may be the last.
  std::optional<size_t> trigger;
  // The steps from this position on lead back to configuration number `loop`, and repeat for ever.
  // A deadlock is a loop of one idle step.
  std::optional<size_t> loop;
  // A trap is a fair end component: the daemon takes turns among a configuration's decisions.
  // A measure's strategy has one decision for each configuration and `pending` that it reaches short of
  // the goal; under a random daemon, one for each selection, or else one env step. It has none where
  // nothing more can be gained.
  std::vector<Decision> strategy;
  bool strategy_omitted = false;  // it was not asked for, or is too large to keep

  bool operator==(const Witness&) const = default;

  const Configuration& configuration(size_t number) const {
    return number == 0 ? start : steps[number - 1].after;
  }
};

}  // namespace stabcheck
