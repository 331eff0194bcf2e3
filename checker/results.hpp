// What the engines find. Reports print these and compute nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/witness/witness.hpp"

namespace stabcheck {

enum class Verdict : uint8_t { holds, violated, unknown };

struct PropertyResult {
  int property = 0;  // into Instance::properties
  Verdict verdict = Verdict::unknown;
  bool vacuous = false;  // it holds because its trigger never happens, at any node
  std::string reason;    // why it is unknown
  // With every violation but that of `reachable`. For always, closed and unless it is a shortest over
  // all nodes, unless a random search found it.
  std::optional<Witness> counterexample;
  int node = nil;  // where a `for each node` is violated
};

// A reduction or fast path that was considered, for -v and for the tests that count their use.
struct Technique {
  std::string name;
  bool used = false;
  std::string detail;  // how much it saved, or why it does not apply
};

struct CheckResult {
  std::vector<PropertyResult> properties;
  // Actions that are enabled in no configuration reachable from `init`. Looked for only when a checked
  // property starts there.
  std::vector<int> never_enabled;
  std::optional<uint64_t> legitimate;  // how many configurations are, where that was counted
  std::string engine;                  // "dense", "sparse", "reference" or "random"
  std::vector<Technique> techniques;
};

// A time. With draws, the truth lies between `lower` and `upper`; without, the three are equal.
struct Amount {
  bool unbounded = false;
  double value = 0;
  double lower = 0;
  double upper = 0;

  bool operator==(const Amount&) const = default;
};

struct MeasureResult {
  int measure = 0;  // into Instance::measures
  Unit unit = Unit::steps;
  std::optional<Amount> worst;  // nothing: unknown, for `reason`
  std::string reason;
  bool expected = false;       // there are draws, the daemon's or the protocol's
  bool vacuous = false;        // `after` never happens; the value is 0
  bool may_never_end = false;  // the value is finite, but a run can avoid the goal for ever at no cost
  std::string exact;           // "720/17", on request
  std::optional<Witness> witness;

  // On request. The starts are the configurations at which the clock can start.
  std::optional<Amount> best;            // from the worst start, under the friendliest daemon
  std::optional<Amount> mean;            // of the worst case, over the starts
  std::vector<double> recovered_within;  // [k]: the least probability of being done within k steps
  std::vector<uint64_t> histogram;       // [t]: the starts whose worst case is t; without draws only

  std::string engine;
  std::vector<Technique> techniques;
};

}  // namespace stabcheck
