#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "checker/witness/trace.hpp"
#include "checker/witness/vocabulary.hpp"
#include "core/language/load.hpp"

namespace stabcheck {
namespace {

// A part of the document, with its path for messages.
class TracePart {
 public:
  TracePart(const nlohmann::json& json, std::string path) : json_(&json), path_(std::move(path)) {}

  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(fmt::format("malformed file: {}: {}", path_.empty() ? "the document" : path_, problem));
  }

  bool is_null() const { return json_->is_null(); }
  bool is_text() const { return json_->is_string(); }
  size_t size() const { return json_->size(); }
  bool has(const std::string& key) const { return expect(json_->is_object(), "an object").contains(key); }

  TracePart operator[](const std::string& key) const {
    if (!has(key)) fail(fmt::format("'{}' is missing", key));
    return {json_->at(key), path_.empty() ? key : path_ + "." + key};
  }

  std::vector<TracePart> items() const {
    std::vector<TracePart> all;
    for (const auto& item : expect(json_->is_array(), "a list")) {
      all.emplace_back(item, fmt::format("{}[{}]", path_, all.size()));
    }
    return all;
  }
  std::vector<TracePart> items(size_t count) const {
    expect(json_->is_array() && size() == count, fmt::format("a list of {}", count));
    return items();
  }

  std::string text() const { return expect(is_text(), "a string").get<std::string>(); }
  bool boolean() const { return expect(json_->is_boolean(), "true or false").get<bool>(); }
  double number() const { return expect(json_->is_number(), "a number").get<double>(); }

  int64_t integer() const {
    const bool huge =
        json_->is_number_unsigned() && json_->get<uint64_t>() > std::numeric_limits<int64_t>::max();
    return expect(json_->is_number_integer() && !huge, "an integer").get<int64_t>();
  }
  int below(size_t limit) const {
    const int64_t value = integer();
    if (value < 0 || static_cast<size_t>(value) >= limit) fail(fmt::format("{} is out of range", value));
    return static_cast<int>(value);
  }

  // The position of this string among the names.
  template <class Items, class Name = std::identity>
  int among(const Items& candidates, std::string_view what, Name name = {}) const {
    const auto found = std::ranges::find(candidates, text(), name);
    if (found == candidates.end()) {
      fail(fmt::format("there is no {} {}", what, json_->dump(-1, ' ', true)));
    }
    return static_cast<int>(found - candidates.begin());
  }

 private:
  const nlohmann::json& expect(bool fits, std::string_view what) const {
    if (!fits) fail(fmt::format("expected {}", what));
    return *json_;
  }

  const nlohmann::json* json_;
  std::string path_;
};

nlohmann::json parse_document(std::string_view text) {
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    // The library's message goes on to quote the input, which need not be text.
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    throw InputError(
        fmt::format("malformed file: it is not JSON: {}", message.substr(message.find("] ") + 2)));
  }
}

GraphDescription read_graph(const TracePart& part) {
  GraphDescription graph{part["name"].text()};
  for (const TracePart& name : part["nodes"].items()) graph.node_names.push_back(name.text());
  const size_t size = graph.node_names.size();
  for (const TracePart& edge : part["edges"].items()) {
    const std::vector<TracePart> ends = edge.items(2);
    graph.edges.emplace_back(ends[0].below(size), ends[1].below(size));
  }
  graph.root = part["root"].below(size);
  const TracePart ids = part["ids"];
  for (const TracePart& id : ids.items(ids.size() == 0 ? 0 : size)) graph.ids.push_back(id.integer());
  return graph;
}

Subject subject_of(const TracePart& part, Budget* budget) {
  Bundle bundle;
  for (const TracePart& file : part["protocol"].items()) {
    bundle.files.push_back({file["name"].text(), file["text"].text()});
  }
  if (bundle.files.empty()) part["protocol"].fail("it has no files");
  Graph graph(read_graph(part["graph"]));
  Settings settings;
  for (const TracePart& param : part["params"].items()) {
    settings.params.emplace_back(param["name"].text(), param["value"].text());
  }
  settings.crashes = part["crashes"].below(std::numeric_limits<int>::max());
  settings.registers =
      static_cast<Registers>(part["registers"].among(register_model_names, "register model"));
  const Adversary adversary{static_cast<Daemon>(part["daemon"].among(daemon_names, "daemon")),
                            static_cast<Fairness>(part["fairness"].among(fairness_names, "fairness")),
                            part["sure"].boolean()};
  return {instantiate(load_bundle(bundle), std::move(graph), settings, budget), adversary};
}

Claim claim_of(const TracePart& document, const Subject& subject) {
  Claim claim{subject.adversary};
  if (document.has("property") == document.has("measure")) document.fail("expected a property or a measure");
  if (document.has("property")) {
    claim.property = document["property"].among(subject.instance.properties, "property", &Property::name);
    return claim;
  }
  const TracePart measure = document["measure"];
  claim.measure = measure["name"].among(subject.instance.measures, "measure", &Measure::name);
  claim.unit = static_cast<Unit>(measure["unit"].among(time_unit_names, "unit"));
  const TracePart value = measure["value"];
  claim.value = value.is_text() && value.text() == "unbounded"
                    ? Amount{.unbounded = true}
                    : Amount{false, value.number(), measure["lower"].number(), measure["upper"].number()};
  return claim;
}

class WitnessReader {
 public:
  explicit WitnessReader(const Instance& instance) : instance_(instance), actions_(action_names(instance)) {}

  Witness read(const TracePart& part) const {
    Witness witness{.start = configuration(part["start"])};
    for (const TracePart& step : part["steps"].items()) {
      witness.steps.push_back({kind(step), firings(step), configuration(step["after"])});
    }
    if (part.has("node")) witness.node = node(part["node"]);
    if (part.has("trigger")) witness.trigger = part["trigger"].below(witness.steps.size() + 1);
    if (part.has("loop")) witness.loop = part["loop"].below(witness.steps.size());
    if (part.has("strategy")) {
      for (const TracePart& one : part["strategy"].items()) witness.strategy.push_back(decision(one));
    }
    witness.strategy_omitted = part.has("strategy_omitted") && part["strategy_omitted"].boolean();
    return witness;
  }

 private:
  int node(const TracePart& part) const { return part.below(instance_.processes()); }

  static StepKind kind(const TracePart& step) {
    return static_cast<StepKind>(step["kind"].among(step_kind_names, "kind of step"));
  }

  Value value(const TracePart& part, Type type) const {
    switch (type.kind) {
      case Kind::boolean: return part.boolean();
      case Kind::enumeration: return part.among(instance_.enumerations[type.enumeration].members, "member");
      case Kind::process: return part.is_null() ? nil : node(part);
      default: return part.integer();
    }
  }

  void append_process(const TracePart& part, int p, std::vector<Value>& values) const {
    size_t shown = 0;
    for (int number = instance_.first_slot[p]; number < instance_.first_slot[p + 1]; ++number) {
      const Slot& slot = instance_.slots[number];
      if (slot.filler) {
        values.push_back(slot.domain.lowest());
        continue;
      }
      ++shown;
      values.push_back(value(part[slot.name], instance_.variables[slot.variable].type));
      if (!slot.domain.position(values.back())) part[slot.name].fail("the value is out of range");
    }
    if (part.size() != shown) part.fail("it has a variable that the protocol lacks");
  }

  Configuration configuration(const TracePart& part) const {
    Configuration values;
    int p = 0;
    for (const TracePart& process : part.items(instance_.processes())) append_process(process, p++, values);
    return values;
  }

  std::vector<Firing> firings(const TracePart& step) const {
    std::vector<Firing> all;
    for (const TracePart& firing : step["firings"].items()) {
      all.push_back({node(firing["process"])});
      for (const TracePart& name : firing["actions"].items()) {
        all.back().actions.push_back(name.among(actions_, "action"));
      }
    }
    return all;
  }

  Decision decision(const TracePart& part) const {
    Decision result{.from = configuration(part["from"]), .kind = kind(part), .firings = firings(part)};
    if (part.has("pending")) {
      for (const TracePart& process : part["pending"].items()) result.pending.push_back(node(process));
    }
    for (const TracePart& firing : part["firings"].items()) {
      auto& outcomes = result.outcomes.emplace_back();
      for (const TracePart& outcome : firing["outcomes"].items()) {
        outcomes.push_back({.probability = outcome["probability"].number()});
        append_process(outcome["values"], node(firing["process"]), outcomes.back().values);
      }
    }
    return result;
  }

  const Instance& instance_;
  std::vector<std::string> actions_;
};

}  // namespace

Subject read_subject(std::string_view text, Budget* budget) {
  require_memory(budget, "the graph", memory_per_trace_byte * static_cast<double>(text.size()));
  return subject_of({parse_document(text), "subject"}, budget);
}

Trace read_trace(std::string_view text, Budget* budget) {
  const nlohmann::json json = parse_document(text);
  const TracePart document(json, "");
  if (!document.has("format") || document["format"].text() != trace_format) {
    throw InputError("this is not a trace: `check --trace FILE` writes one");
  }
  if (const int64_t version = document["version"].integer(); version != trace_version) {
    throw InputError(fmt::format("the trace has format version {}, and this program reads version {}",
                                 version, trace_version));
  }
  Subject subject = subject_of(document["subject"], budget);
  const Claim claim = claim_of(document, subject);
  Witness witness = WitnessReader(subject.instance).read(document["witness"]);
  const TracePart length = document["witness"]["length"];
  if (const size_t real = witness_length(subject.instance, claim, witness);
      length.integer() != static_cast<int64_t>(real)) {
    length.fail(fmt::format("the run's length is {}", real));
  }
  return {std::move(subject.instance), claim, std::move(witness)};
}

}  // namespace stabcheck
