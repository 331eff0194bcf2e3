#include "checker/job/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "checker/job/params.hpp"
#include "checker/job/side_by_side.hpp"
#include "checker/job/words.hpp"

namespace stabcheck::tool {
namespace {

constexpr size_t cached_instances = 64;
constexpr size_t adversarial_daemons = 4;

// The positions that comma lists name, each once. "all" stands for the first `all` choices.
template <class Choices>
std::vector<size_t> choose_several(std::string_view kind, const std::vector<std::string>& lists,
                                   const Choices& choices, size_t all) {
  std::vector<size_t> chosen;
  const auto add = [&](size_t position) {
    if (std::find(chosen.begin(), chosen.end(), position) == chosen.end()) chosen.push_back(position);
  };
  for (const std::string& list : lists) {
    for (const std::string& word : split_outside_brackets(list, ",")) {
      if (folded(word) == "all" && std::find(choices.begin(), choices.end(), word) == choices.end()) {
        for (size_t position = 0; position < all; ++position) add(position);
      } else {
        add(choose(kind, word, choices));
      }
    }
  }
  return chosen;
}

std::vector<std::string> or_default(const std::vector<std::string>& given, const std::string& fallback) {
  return given.empty() ? std::vector{fallback} : given;
}

std::vector<Options> plan_options(const Outline& outline, const Request& request) {
  const auto engine = static_cast<Engine>(choose("engine", request.engine, engine_words));
  const auto daemons = or_default(request.daemons, outline.daemon.value_or("distributed"));
  const auto fairnesses = or_default(request.fairnesses, outline.fairness.value_or("none"));
  std::vector<Options> all;
  for (const size_t number : choose_several("daemon", daemons, daemon_names, adversarial_daemons)) {
    const auto daemon = static_cast<Daemon>(number);
    if (is_random(daemon) && request.question == Question::check) {
      throw InputError(fmt::format(
          "the daemon {} serves `measure` and `simulate` only: a property is checked against an adversary",
          name_of(daemon)));
    }
    for (const size_t fairness :
         choose_several("fairness", fairnesses, fairness_names, fairness_names.size())) {
      all.push_back({.adversary = {daemon, static_cast<Fairness>(fairness), request.sure},
                     .engine = engine,
                     .reduce = request.reduce});
    }
  }
  return all;
}

std::vector<Scenario> plan_scenarios(const ProtocolPtr& protocol, const Request& request, size_t limit,
                                     Budget& budget) {
  const Outline& outline = outline_of(*protocol);
  if (request.graphs.empty() && !outline.graph) {
    throw InputError(fmt::format("{} has no `default graph`: name one, as in -g ring:4", outline.name));
  }
  const auto registers =
      static_cast<Registers>(choose("register model", request.registers, register_model_names));
  std::vector<Scenario> scenarios;
  for (const std::string& argument : or_default(request.graphs, outline.graph.value_or(""))) {
    for (Graph& selected : select_graphs(argument, outline.landmarks, request.placement, &budget)) {
      const auto graph = std::make_shared<const Graph>(std::move(selected));
      for (ParamValues& params : param_combinations(request.params, *graph, max_tasks)) {
        if (scenarios.size() == limit) {
          throw InputError(
              fmt::format("the sweep has more than {} instances, which is the limit", max_tasks));
        }
        scenarios.push_back({protocol, graph, {std::move(params), request.crashes, registers}});
      }
    }
  }
  if (scenarios.empty()) throw InputError("a range of a param is empty, so nothing is selected");
  return scenarios;
}

// Leaves out those that break an `assume`; if all do, that is an error.
std::vector<Scenario> admissible_scenarios(std::vector<Scenario> scenarios, Budget& budget) {
  std::string first_refusal;
  side_by_side(scenarios.size(), [&](size_t i) {
    budget.poll();
    Scenario& scenario = scenarios[i];
    try {
      scenario = Scenario::of(scenario.instance(&budget), scenario.graph);
      if (scenarios.size() > cached_instances) scenario.cache.reset();
    } catch (const AssumptionBroken& broken) {
      if (i == 0) first_refusal = broken.what();
    } catch (const InputError& error) {
      if (scenarios.size() == 1) throw;
      std::string where = scenario.graph->name();
      for (const auto& [name, value] : scenario.settings.params) where += fmt::format(", {}={}", name, value);
      throw InputError(fmt::format("{}\nin the instance {}", error.what(), where));
    }
  });
  const size_t asked = scenarios.size();
  std::erase_if(scenarios, [](const Scenario& scenario) { return scenario.configurations.empty(); });
  if (scenarios.empty()) {
    throw AssumptionBroken(first_refusal +
                           (asked > 1 ? "\nevery instance of the sweep breaks an `assume`" : ""));
  }
  return scenarios;
}

void select_properties(const Instance& instance, const Request& request, Query& query) {
  std::vector<std::string> names;
  std::vector<int> claimed;
  for (const Property& property : instance.properties) names.push_back(property.name);
  for (size_t m = 0; m < instance.measures.size(); ++m) {
    if (!instance.measures[m].claim || request.question == Question::simulate) continue;
    names.push_back(instance.measures[m].name);
    claimed.push_back(static_cast<int>(m));
  }
  for (const size_t i : choose_several("property", or_default(request.names, "all"), names, names.size())) {
    if (i < instance.properties.size()) {
      query.properties.push_back(static_cast<int>(i));
    } else {
      query.bounds.push_back(claimed[i - instance.properties.size()]);
    }
  }
  if (names.empty() && request.question == Question::check) {
    throw InputError(fmt::format("{} declares no property, so there is nothing to check", instance.name));
  }
}

void select_measures(const Instance& instance, const Request& request, Query& query) {
  std::vector<std::string> names;
  for (const Measure& measure : instance.measures) names.push_back(measure.name);
  if (names.empty()) throw InputError(fmt::format("{} declares no measure", instance.name));
  for (const size_t m : choose_several("measure", or_default(request.names, "all"), names, names.size())) {
    const Measure& measure = instance.measures[m];
    const Unit natural = measure.claim             ? measure.claim->unit
                         : measure.counted.empty() ? Unit::steps
                                                   : Unit::moves;
    const auto units = or_default(request.units, std::string(word_for(natural)));
    for (const size_t unit : choose_several("unit", units, time_unit_names, time_unit_names.size())) {
      query.measures.push_back({static_cast<int>(m), static_cast<Unit>(unit)});
    }
    if (measure.claim && request.bounds) query.bounds.push_back(static_cast<int>(m));
  }
}

Query plan_query(const Instance& instance, const Request& request) {
  Query query{.question = request.question, .wanted = request.measure, .replay = request.replay};
  if (choose("search", request.search, std::vector<std::string>{"full", "random"}) == 1) {
    query.random = request.random;
  }
  (request.question == Question::measure ? select_measures : select_properties)(instance, request, query);
  return query;
}

}  // namespace

Scenario Scenario::of(const std::shared_ptr<const Instance>& instance, std::shared_ptr<const Graph> graph) {
  Scenario scenario{instance->protocol,
                    std::move(graph),
                    instance->settings,
                    {},
                    instance->configuration_count(),
                    instance};
  for (const Param& param : instance->params) {
    scenario.params.push_back({param.name, instance->format(param.type, param.value), param.type.kind});
  }
  return scenario;
}

std::shared_ptr<const Instance> Scenario::instance(Budget* budget) const {
  return cache ? cache : std::make_shared<const Instance>(instantiate(protocol, *graph, settings, budget));
}

std::string Task::title() const {
  std::vector<std::string> params;
  for (const Scenario::Binding& param : scenario->params) params.push_back(param.name + "=" + param.value);
  std::string text = fmt::format("{} on {}", scenario->name(), scenario->graph->name());
  if (!params.empty()) text += fmt::format(" ({})", joined(params));
  return text + daemon_phrase() + model_phrase();
}

std::string Task::daemon_phrase() const {
  const Adversary& adversary = options.adversary;
  constexpr std::array fairness = {" unfair", " weakly fair", " strongly fair"};
  const bool fairness_matters = query->question == Question::check && adversary.daemon != Daemon::synchronous;
  const bool named = fairness_matters || adversary.fairness != Fairness::none;
  return fmt::format(", {}{} daemon", name_of(adversary.daemon),
                     named ? fairness.at(static_cast<size_t>(adversary.fairness)) : "");
}

std::string Task::model_phrase() const {
  const Settings& settings = scenario->settings;
  std::string text = options.adversary.sure ? ", adversarial draws" : "";
  if (settings.crashes > 0)
    text += fmt::format(", up to {} crash{}", settings.crashes, settings.crashes == 1 ? "" : "es");
  if (settings.registers != Registers::atomic)
    text += fmt::format(", {} registers", word_for(settings.registers));
  return text;
}

bool Task::smaller_than(const Task& other) const {
  const auto size = [](const Scenario& of) {
    return std::tuple(of.graph->size(), of.graph->edges().size(), of.configurations.size(),
                      std::string_view(of.configurations));
  };
  return size(*scenario) < size(*other.scenario);
}

Plan make_plan(const ProtocolPtr& protocol, const Request& request, Budget& budget) {
  const Outline& outline = outline_of(*protocol);
  if (!outline.missing.empty()) {
    throw InputError(fmt::format("{} is a specification: import it from a protocol that defines {}",
                                 outline.name, joined(outline.missing)));
  }
  const std::vector<Options> adversaries = plan_options(outline, request);
  std::vector<Scenario> scenarios = plan_scenarios(protocol, request, max_tasks / adversaries.size(), budget);
  const size_t asked = scenarios.size();
  scenarios = admissible_scenarios(std::move(scenarios), budget);

  Plan plan{.skipped = (asked - scenarios.size()) * adversaries.size()};
  const auto query = std::make_shared<const Query>(plan_query(*scenarios.front().instance(), request));
  for (Scenario& scenario : scenarios) {
    const auto shared = std::make_shared<const Scenario>(std::move(scenario));
    for (const Options& options : adversaries) plan.tasks.push_back({shared, query, options});
  }
  return plan;
}

Task plan_one(const ProtocolPtr& protocol, const Request& request, Budget& budget) {
  Plan plan = make_plan(protocol, request, budget);
  if (plan.tasks.size() != 1) {
    throw InputError(fmt::format(
        "this command takes one graph, setting of the params, daemon and fairness, and these are {}",
        plan.tasks.size()));
  }
  return std::move(plan.tasks.front());
}

}  // namespace stabcheck::tool
