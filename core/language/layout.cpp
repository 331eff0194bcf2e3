// The slots of a configuration: every type's expressions are evaluated at every process.
#include <fmt/core.h>

#include <algorithm>

#include "core/language/elaborator.hpp"
#include "core/language/evaluate.hpp"
#include "core/language/limits.hpp"
#include "core/language/spelling.hpp"

namespace stabcheck::lowering {
namespace {

class SlotLayout {
 public:
  using Charge = std::function<void(double operations, Span)>;

  SlotLayout(Instance& instance, const std::vector<const Shape*>& scalars, Budget* budget, Charge charge)
      : instance_(instance),
        budget_(budget),
        scalars_(scalars),
        charge_(std::move(charge)),
        evaluator_(instance) {}

  // Sizes come first, so that too many slots are refused before any is made.
  void run() {
    const int processes = instance_.processes();
    if (!scalars_.empty()) count(static_cast<double>(scalars_.size()) * processes, *scalars_.back());
    require_room(static_cast<double>(scalars_.size()) * processes);
    for (Variable& variable : instance_.variables) variable.layouts.resize(processes);
    for (evaluator_.self = 0; evaluator_.self < processes; ++evaluator_.self) {
      instance_.first_slot.push_back(static_cast<int>(total_));
      for (const Shape* scalar : scalars_) measure(*scalar);
    }
    instance_.first_slot.push_back(static_cast<int>(total_));
    require_room(total_);
    instance_.slots.reserve(static_cast<size_t>(total_));
    for (evaluator_.self = 0; evaluator_.self < processes; ++evaluator_.self) {
      for (const Shape* scalar : scalars_) fill(*scalar, 0, scalar->name[0], false);
    }
  }

 private:
  static Span span_of(const Shape& shape) {
    return shape.declaration != nullptr ? shape.declaration->span : shape.values->span;
  }

  static void count(double slots, const Shape& scalar) {
    if (slots <= limits::slots) return;
    fail_at(span_of(scalar), fmt::format("a configuration would have more than {} values", limits::slots));
  }

  void require_room(double slots) const {
    constexpr double bytes_per_slot = 200;
    require_memory(budget_, "the variables of all processes",
                   graph_bytes(instance_.processes(), static_cast<double>(instance_.graph.edges().size())) +
                       bytes_per_slot * slots);
  }

  Variable::Layout& layout_of(const Shape& scalar) {
    return instance_.variables[scalar.variable].layouts[evaluator_.self];
  }

  Value value(const Expr& expression) {
    const Value result = evaluator_.value(expression);
    charge(expression);
    return result;
  }

  void charge(const Expr& expression) {
    charge_(std::max(node_of(&expression).size, static_cast<double>(evaluator_.operations())),
            expression.span);
  }

  // A range is not gone through, since it may be large.
  Domain unfiltered(const Expr& set) {
    if (set.op == Op::call && set.operands.size() == 1 &&
        (set.operands[0] == nullptr || set.operands[0]->op == Op::self) &&
        set.function->body->op == Op::range) {
      return without_arguments(*set.function->body);
    }
    if (set.op != Op::range) {
      std::vector<Value> values = evaluator_.elements(set);
      charge(set);
      charge_(static_cast<double>(values.size()), set.span);
      return domain_listing(std::move(values));
    }
    const Value lowest = value(*set.operands[0]);
    const Value highest = value(*set.operands[1]);
    if (highest < lowest) return {0, -1};
    if (compute(Arithmetic::subtract, highest, lowest).value_or(limits::domain) >= limits::domain) {
      evaluator_.fail(set.span, fmt::format("this range has more than {} values", limits::domain));
    }
    return {lowest, highest};
  }

  // A def's body may use the places that hold the indices.
  Domain without_arguments(const Expr& range) {
    Domain result = unfiltered(range);
    for (size_t i = 0; i < indices_.size(); ++i) evaluator_.place(static_cast<int>(i)) = indices_[i];
    return result;
  }

  Domain domain_of(const Shape& shape) {
    if (!shape.domains.empty()) return shape.domains[evaluator_.self];
    Domain all = unfiltered(*shape.values);
    if (shape.filter == nullptr && !shape.or_nil) return all;
    charge_(static_cast<double>(all.size()), shape.values->span);
    std::vector<Value> kept;
    for (int64_t i = shape.or_nil ? -1 : 0; i < all.size(); ++i) {
      const Value candidate = i < 0 ? nil : all[i];
      evaluator_.place(static_cast<int>(indices_.size())) = candidate;
      if (shape.filter == nullptr || value(*shape.filter) != 0) kept.push_back(candidate);
    }
    return domain_listing(std::move(kept));
  }

  template <typename Visit>
  void with_index(Value index, Visit visit) {
    evaluator_.place(static_cast<int>(indices_.size())) = index;
    indices_.push_back(index);
    visit();
    indices_.pop_back();
  }

  void measure(const Shape& scalar) {
    Variable::Layout& layout = layout_of(scalar);
    layout.first_slot = static_cast<int>(total_);
    layout.indices.assign(scalar.arrays.size(), Domain(0, -1));
    if (!scalar.arrays.empty()) gather_indices(scalar, 0);
    total_ += cells(layout);
    count(total_, scalar);
  }

  static double cells(const Variable::Layout& layout) {
    double product = 1;
    for (const Domain& dimension : layout.indices) product *= static_cast<double>(dimension.size());
    return product;
  }

  // A dimension holds the indices of all the rows.
  void gather_indices(const Shape& scalar, size_t depth) {
    const Domain row = domain_of(*scalar.arrays[depth]);
    count(static_cast<double>(row.size()), scalar);
    Domain& dimension = layout_of(scalar).indices[depth];
    if (dimension.size() == 0) {
      dimension = row;
    } else if (dimension != row) {
      charge_(static_cast<double>(dimension.size() + row.size()), span_of(scalar));
      std::vector<Value> merged;
      for (int64_t i = 0; i < dimension.size(); ++i) merged.push_back(dimension[i]);
      for (int64_t i = 0; i < row.size(); ++i) merged.push_back(row[i]);
      dimension = domain_listing(std::move(merged));
    }
    count(cells(layout_of(scalar)), scalar);
    for (int64_t i = 0; depth + 1 < scalar.arrays.size() && i < row.size(); ++i) {
      with_index(row[i], [&] { gather_indices(scalar, depth + 1); });
    }
  }

  void fill(const Shape& scalar, size_t depth, const std::string& name, bool filler) {
    if (depth == scalar.arrays.size()) return add_slot(scalar, name, filler);
    const Domain row = filler ? Domain(0, -1) : domain_of(*scalar.arrays[depth]);
    const Domain& dimension = layout_of(scalar).indices[depth];
    const Type type = instance_.variables[scalar.variable].index_types[depth];
    for (int64_t i = 0; i < dimension.size(); ++i) {
      const std::string longer =
          name + "[" + instance_.format(type, dimension[i]) + "]" + scalar.name[depth + 1];
      with_index(dimension[i], [&] { fill(scalar, depth + 1, longer, !row.position(dimension[i])); });
    }
  }

  void add_slot(const Shape& scalar, const std::string& name, bool filler) {
    Slot slot = {.name = name, .process = evaluator_.self, .variable = scalar.variable, .filler = filler};
    if (!filler) slot.domain = domain_of(scalar);
    if (slot.domain.size() == 0) evaluator_.fail(span_of(scalar), backquoted(name) + " has no value to take");
    if (scalar.symmetric != nullptr && !filler) {
      const Value owner = scalar.palette_owner != nullptr ? value(*scalar.palette_owner) : nil;
      const auto next = static_cast<int>(palettes_.size());
      slot.palette = palettes_.try_emplace({scalar.symmetric, owner}, next).first->second;
    }
    instance_.slots.push_back(std::move(slot));
  }

  Instance& instance_;
  Budget* budget_;
  const std::vector<const Shape*>& scalars_;
  Charge charge_;
  Evaluator evaluator_;
  std::vector<Value> indices_;  // they are also at the first places of the evaluator's frame
  double total_ = 0;
  std::map<std::pair<const syntax::Declaration*, Value>, int> palettes_;
};

}  // namespace

Domain domain_listing(std::vector<Value> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values.empty() ? Domain(0, -1) : Domain(std::move(values));
}

void Elaborator::lay_out_slots() {
  new_scope(limits::dimensions + 1);
  SlotLayout(instance_, scalars_, budget_, [this](double operations, Span span) {
    charge(operations, span);
  }).run();
}

}  // namespace stabcheck::lowering
