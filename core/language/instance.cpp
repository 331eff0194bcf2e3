#include "core/language/instance.hpp"

#include <fmt/core.h>
#include <gmpxx.h>

#include <map>

#include "core/language/size.hpp"

namespace stabcheck {
namespace {

template <class Filter>
std::string count_valuations(const std::vector<Slot>& slots, const Filter& counts) {
  std::map<int64_t, unsigned> exponents;
  for (const Slot& slot : slots) {
    if (counts(slot)) ++exponents[slot.domain.size()];
  }
  mpz_class count = 1;
  for (const auto& [size, exponent] : exponents) {
    mpz_class power;
    mpz_ui_pow_ui(power.get_mpz_t(), size, exponent);
    count *= power;
  }
  return count.get_str();
}

}  // namespace

std::optional<int> Instance::slot_of(int variable, int process, std::span<const Value> indices) const {
  const Variable::Layout& layout = variables[variable].layouts[process];
  int64_t offset = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    const std::optional<int64_t> position = layout.indices[i].position(indices[i]);
    if (!position) return {};
    offset = offset * layout.indices[i].size() + *position;
  }
  return layout.first_slot + static_cast<int>(offset);
}

std::string Instance::format(Type type, Value value) const {
  switch (type.kind) {
    case Kind::boolean: return value != 0 ? "true" : "false";
    case Kind::rational:
      if (denominator(value) == 1) return std::to_string(numerator(value));
      return fmt::format("{}/{}", numerator(value), denominator(value));
    case Kind::enumeration: return enumerations[type.enumeration].members.at(value);
    case Kind::process: return value == nil ? "nil" : graph.node_name(static_cast<int>(value));
    default: return std::to_string(value);
  }
}

std::string Instance::configuration_count() const {
  return count_valuations(slots, [](const Slot&) { return true; });
}

std::string configurations_without_ghosts(const Instance& instance) {
  const auto is_ghost = [&](int variable) {
    return instance.variables[variable].role == Variable::Role::ghost;
  };
  int crash_flag = -1;  // has the role of a ghost, and follows the declared ones
  for (int v = 0; instance.settings.crashes > 0 && v < std::ssize(instance.variables); ++v) {
    if (is_ghost(v)) crash_flag = v;
  }
  return count_valuations(instance.slots, [&](const Slot& slot) {
    return !is_ghost(slot.variable) || slot.variable == crash_flag;
  });
}

}  // namespace stabcheck
