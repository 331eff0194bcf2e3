// The order of elaboration, and the declarations that are not expressions, types or statements.
#include <fmt/core.h>

#include <algorithm>

#include "core/language/elaborator.hpp"
#include "core/language/evaluate.hpp"
#include "core/language/limits.hpp"
#include "core/language/program.hpp"
#include "core/language/spelling.hpp"

namespace stabcheck::lowering {
namespace {

using DeclarationForm = syntax::Declaration::Form;

Tree& attach_tree(Instance& instance) {
  auto tree = std::make_shared<Tree>(instance.graph);
  instance.nodes = tree;
  return *tree;
}

}  // namespace

Elaborator::Elaborator(Instance& instance, Budget* budget)
    : instance_(instance),
      budget_(budget),
      protocol_(*instance.protocol),
      tree_(attach_tree(instance)),
      nowhere_{&protocol_.modules.front().file.source} {}

void Elaborator::run() {
  if (!protocol_.missing.empty()) {
    const syntax::Name& name = protocol_.missing.front();
    fail_at(name.span,
            backquoted(name.text) + " is required, and the file that imports this one must define it");
  }
  declare_enumerations();
  declare_actions();
  read_definitions();
  check_assumptions();
  for (const syntax::Declaration* each : protocol_.all(DeclarationForm::param))
    instance_.params.push_back(param(*each));
  define_behaviour();

  initial_values(false, nowhere_);  // so that they are checked even if `clean` is not used
  ghost_start_ = initial_values(true, nowhere_);
  const std::vector<const syntax::Declaration*> init = protocol_.all(DeclarationForm::init);
  instance_.start = start_from(init.empty() ? nullptr : formula(init[0]->value, false, "init"), 0);
  for (const syntax::Declaration* each : protocol_.all(DeclarationForm::property)) add_property(*each);
  for (const syntax::Declaration* each : protocol_.all(DeclarationForm::measure)) add_measure(*each);
  find_legitimate();
  define_crash_action();
}

// The variables, the actions and the program.
void Elaborator::define_behaviour() {
  std::optional<ProgramLowering> program;
  for (const syntax::Declaration* each : protocol_.all(DeclarationForm::program))
    program.emplace(*this, *each);
  for (const syntax::Declaration* each : protocol_.all(DeclarationForm::variable)) declare_variable(*each);
  check_registers();
  declare_crash_flag();
  define_actions();
  if (program) program->run();
  lay_out_slots();

  rules_.complete = protocol_.assumes_complete;
  for (const Shape* scalar : scalars_) {
    rules_.storage.push_back(scalar->declaration != nullptr ? scalar->declaration->storage
                                                            : syntax::Storage::private_variable);
  }
  check_locality(instance_, rules_);
  add_crash_action();
  behaviour_defined_ = true;
}

// A verdict must not seem to be about registers that the protocol does not have.
void Elaborator::check_registers() const {
  const auto is_register = [](const auto& variable) {
    return variable.first->storage == syntax::Storage::shared_register;
  };
  if (instance_.settings.registers == Registers::atomic ||
      std::any_of(declared_shapes_.begin(), declared_shapes_.end(), is_register))
    return;
  throw InputError(
      fmt::format("--registers: {} declares no `register`; a `var` is always read and written atomically",
                  instance_.name));
}

void Elaborator::declare_enumerations() {
  for (const syntax::Declaration* declaration : protocol_.all(DeclarationForm::enumeration)) {
    enumerations_[declaration] = static_cast<int>(instance_.enumerations.size());
    Enumeration& enumeration = instance_.enumerations.emplace_back();
    enumeration.name = declaration->name.text;
    for (const syntax::Name& member : declaration->names) enumeration.members.emplace_back(member.text);
  }
}

void Elaborator::read_definitions() {
  for (const auto& [name, text] : instance_.settings.params) {
    const syntax::Declaration* declaration = protocol_.find(name, DeclarationForm::param);
    if (declaration == nullptr) {
      const std::vector<std::string>& known = protocol_.outline.params;
      throw InputError(fmt::format("-D: {} has no param {}{}", instance_.name, backquoted(name),
                                   did_you_mean(name, {known.begin(), known.end()})));
    }
    syntax::File& file = tree_.new_file();
    file.source = {"-D " + name, text};
    definitions_[declaration] = &syntax::parse_expression(file);
  }
}

const Param& Elaborator::param(const syntax::Declaration& declaration) {
  const auto given = definitions_.find(&declaration);
  const syntax::Expr& source = given != definitions_.end() ? *given->second : *declaration.value;
  const auto [known, fresh] = params_.try_emplace(&declaration);
  if (fresh) {
    known->second = constant(source, "a param");
    known->second->name = declaration.name.text;
    const Kind kind = known->second->type.kind;
    if (kind == Kind::enumeration || kind == Kind::process) {
      fail_at(source.span,
              "a param is an integer, a bool or a rational, not " + describe(known->second->type));
    }
  }
  if (!known->second)
    fail_at(source.span, backquoted(declaration.name.text) + " is defined in terms of itself");
  return *known->second;
}

void Elaborator::require_constant(const Expr* value, std::string_view what) {
  const Span use = node_of(value).state_use;
  if (use.file == nullptr) return;
  fail_at(use, fmt::format("{} changes during a run, and {} must be constant", backquoted(use.text()), what));
}

void Elaborator::require_no_process(const Expr* value, std::string_view where) {
  const Span use = node_of(value).self_use;
  if (use.file == nullptr) return;
  fail_at(use, fmt::format("{} belongs to a process, and there is none {}", backquoted(use.text()), where));
}

Param Elaborator::constant(const syntax::Expr& source, std::string_view what) {
  const Expr* value = scalar(source, new_scope());
  require_no_process(value, fmt::format("in {}", what));
  require_constant(value, what);
  if (value->op == Op::constant) return {.type = value->type, .value = value->value};
  charge(node_of(value).work, source.span);
  Evaluator evaluator(instance_);
  const Value result = evaluator.value(*value);
  charge(static_cast<double>(evaluator.operations()), source.span);
  return {.type = value->type, .value = result};
}

void Elaborator::charge(double operations, Span span) {
  const double limit =
      limits::constant_work(instance_.processes(), static_cast<double>(instance_.graph.edges().size()));
  constant_work_ += operations;
  if (constant_work_ > limit) {
    fail_at(span,
            fmt::format("the params, types and loops take more than {:.0f} operations to work out", limit));
  }
}

void Elaborator::check_assumptions() {
  for (const syntax::Declaration* assumption : protocol_.all(DeclarationForm::assume)) {
    const Span span = assumption->value->span;
    const Param verdict = constant(*assumption->value, "an assumption");
    if (verdict.type != boolean_type) fail_at(span, "expected a bool, found " + describe(verdict.type));
    if (verdict.value != 0) continue;
    std::string instance = instance_.graph.name();
    for (const auto& [name, text] : instance_.settings.params) instance += fmt::format(", {}={}", name, text);
    throw AssumptionBroken(diagnostic(span, displayable(instance) + " breaks this assumption"));
  }
}

void Elaborator::declare_actions() {
  std::map<const syntax::Declaration*, int> layers;  // null is the default layer
  for (const Protocol::Entry& entry : protocol_.entries) {
    const syntax::Declaration& source = *entry.declaration;
    if (source.form != DeclarationForm::action && source.form != DeclarationForm::env) continue;
    const auto number = static_cast<int>(instance_.actions.size());
    Action& action =
        instance_.actions.emplace_back(Action{.name = std::string(source.name.text), .span = source.span});
    actions_[action.name].push_back(number);
    action_sources_.push_back(&source);
    if (source.form == DeclarationForm::env) continue;
    const auto [layer, fresh] = layers.try_emplace(entry.layer, static_cast<int>(layers.size()));
    if (fresh) {
      instance_.layers.push_back(entry.layer == nullptr
                                     ? Layer{"default"}
                                     : Layer{std::string(entry.layer->name.text), entry.layer->priority});
    }
    action.layer = layer->second;
    instance_.layers[action.layer].actions.push_back(number);
  }
}

void Elaborator::define_actions() {
  for (size_t i = 0; i < action_sources_.size(); ++i) {
    const Scope scope = new_scope();
    instance_.actions[i].guard = expression(*action_sources_[i]->value, scope, boolean_type);
    instance_.actions[i].body = block(action_sources_[i]->body, scope);
  }
}

// `configuration_word` is the keyword, if it takes only formulas about one configuration.
const Expr* Elaborator::formula(const syntax::Expr* source, bool local, std::string_view configuration_word) {
  if (source == nullptr) return nullptr;
  const Expr* result = expression(*source, new_scope(), boolean_type);
  const bool is_start = configuration_word == "init" || configuration_word == "from";
  if (!local) {
    require_no_process(result, is_start
                                   ? "here; reach one with `forall p in nodes: p.…`"
                                   : "here; add `for each node`, or reach one with `forall p in nodes: p.…`");
  }
  if (result->about_step && !configuration_word.empty()) {
    fail_at(source->span,
            fmt::format("`{}` takes a formula about one configuration: no `next`, `fires` or `moves`",
                        configuration_word));
  }
  return result;
}

Start Elaborator::start_from(const Expr* given, int faults) {
  const Span span = given != nullptr ? given->span : nowhere_;
  const Expr* crashes = instance_.consistent;
  if (given != nullptr && crash_flag_ != nullptr) {
    crashes = at_every_process(tree_.negation(crashed(nullptr, span), span), span);
  }
  return {tree_.both(tree_.both(given, ghost_start_, span), crashes, span), faults};
}

Start Elaborator::start_of(const syntax::Declaration& question) {
  if (question.from == nullptr) return instance_.start;
  Value faults = 0;
  if (question.faults != nullptr) {
    const Param given = constant(*question.faults, "a number of faults");
    if (given.type != integer_type || given.value < 0) {
      fail_at(question.faults->span, "the number of faults must be an integer, 0 or more");
    }
    faults = std::min<Value>(given.value, instance_.processes());
  }
  return start_from(formula(question.from, false, "from"), static_cast<int>(faults));
}

void Elaborator::add_property(const syntax::Declaration& declaration) {
  std::string_view word;
  switch (declaration.pattern) {
    case Pattern::closed: word = "closed"; break;
    case Pattern::unless: word = "unless"; break;
    case Pattern::possibly: word = "possibly"; break;
    case Pattern::reachable: word = "reachable"; break;
    default: break;
  }
  instance_.properties.push_back({.name = std::string(declaration.name.text),
                                  .for_each_node = declaration.for_each_node,
                                  .start = start_of(declaration),
                                  .pattern = declaration.pattern,
                                  .p = formula(declaration.value, declaration.for_each_node, word),
                                  .q = formula(declaration.second, declaration.for_each_node, word),
                                  .span = declaration.span});
}

void Elaborator::add_measure(const syntax::Declaration& declaration) {
  const bool local = declaration.for_each_node;
  Measure measure = {.name = std::string(declaration.name.text),
                     .for_each_node = local,
                     .start = start_of(declaration),
                     .after = formula(declaration.value, local),
                     .until = formula(declaration.second, local, declaration.value == nullptr ? "until" : ""),
                     .span = declaration.span};
  std::set<int> counted;
  for (const syntax::Name& name : declaration.counted) {
    const std::vector<int>& actions = actions_named(name);
    if (actions.empty() || instance_.actions[actions[0]].layer < 0) {
      fail_at(name.span, "an env action takes no time, so it cannot be counted");
    }
    counted.insert(actions.begin(), actions.end());
  }
  measure.counted.assign(counted.begin(), counted.end());
  if (declaration.claim != nullptr) {
    measure.claim = {constant(*declaration.claim, "a claimed bound"), declaration.unit};
    Param& limit = measure.claim->limit;
    limit.name = declaration.claim->span.text();
    if (limit.type != integer_type && limit.type != rational_type) {
      fail_at(declaration.claim->span, "expected a number, found " + describe(limit.type));
    }
  }
  instance_.measures.push_back(std::move(measure));
}

void Elaborator::find_legitimate() {
  const syntax::Declaration* def = protocol_.find("legitimate", DeclarationForm::def);
  if (def == nullptr || !def->names.empty()) return;
  const Function* function = function_for(*def, {});
  const Node& body = node_of(function->body);
  if (body.type != boolean_type || body.about_step || body.self_use.file != nullptr) return;
  instance_.legitimate = tree_.call(function, nullptr, {}, def->name.span);
}

}  // namespace stabcheck::lowering

namespace stabcheck {

Instance instantiate(const ProtocolPtr& protocol, Graph graph, const Settings& settings, Budget* budget) {
  Instance instance = {
      .protocol = protocol, .name = protocol->outline.name, .graph = std::move(graph), .settings = settings};
  lowering::Elaborator(instance, budget).run();
  return instance;
}

}  // namespace stabcheck
