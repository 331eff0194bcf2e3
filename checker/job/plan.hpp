// From what a command line or a suite asks for to a list of tasks, one for each graph, setting of the
// params, daemon and fairness. All that can be wrong with the input is found here, before any search.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "checker/checker.hpp"
#include "checker/simulate/search.hpp"
#include "core/graph/selection.hpp"
#include "core/language/load.hpp"

namespace stabcheck::tool {

inline constexpr size_t max_tasks = 1'000'000;

enum class Question : uint8_t { check, measure, simulate };

// In the user's words. An empty list stands for the protocol's default, and an entry of `daemons`,
// `fairnesses`, `names` or `units` may be a comma list.
struct Request {
  Question question = Question::check;
  std::vector<std::string> graphs;
  GraphChoices placement;
  std::vector<std::string> params;  // "K=n+1", "K=2..n", "bias=1/3,1/2"
  std::vector<std::string> daemons;
  std::vector<std::string> fairnesses;
  std::vector<std::string> names;  // of properties or measures
  std::vector<std::string> units;
  bool sure = false;
  int crashes = 0;
  std::string registers = "atomic";
  std::string engine = "auto";
  bool reduce = true;
  std::string search = "full";
  RandomSearch random;
  MeasureOptions measure;
  bool bounds = true;   // `measure` checks claimed bounds too
  bool replay = false;  // confirm each witness with the reference semantics
};

// What is asked of each instance of a request.
struct Query {
  struct Timed {
    int measure = 0;
    Unit unit = Unit::steps;
  };

  Question question = Question::check;
  std::vector<int> properties;
  std::vector<Timed> measures;
  std::vector<int> bounds;  // measures whose `within` is checked
  MeasureOptions wanted;
  std::optional<RandomSearch> random;
  bool replay = false;
};

// A protocol on one graph with one setting of its params.
struct Scenario {
  struct Binding {
    std::string name;
    std::string value;
    Kind kind = Kind::integer;
  };

  ProtocolPtr protocol;
  std::shared_ptr<const Graph> graph;
  Settings settings;
  std::vector<Binding> params;
  std::string configurations;             // in decimal
  std::shared_ptr<const Instance> cache;  // null in a long sweep, which could not hold them all

  // `graph` is the instance's, in a copy that outlives it.
  static Scenario of(const std::shared_ptr<const Instance>& instance, std::shared_ptr<const Graph> graph);

  const std::string& name() const { return outline_of(*protocol).name; }
  std::shared_ptr<const Instance> instance(Budget* budget = nullptr) const;
};

struct Task {
  std::shared_ptr<const Scenario> scenario;
  std::shared_ptr<const Query> query;
  Options options;

  // "unison on ring:4 (K=5, alpha=2), distributed unfair daemon"
  std::string title() const;
  // Its last two parts, each empty or led by a comma. The second is the same throughout a sweep.
  std::string daemon_phrase() const;
  std::string model_phrase() const;
  // Fewer nodes, then fewer edges, then fewer configurations.
  bool smaller_than(const Task& other) const;
};

struct Plan {
  std::vector<Task> tasks;  // never empty
  size_t skipped = 0;       // tasks whose instance breaks an `assume`
};

// Throws InputError, or CutShort. Runs in the caller's TBB arena.
Plan make_plan(const ProtocolPtr& protocol, const Request& request, Budget& budget);

// For commands that take no sweep: throws InputError unless the request names one instance and daemon.
Task plan_one(const ProtocolPtr& protocol, const Request& request, Budget& budget);

}  // namespace stabcheck::tool
