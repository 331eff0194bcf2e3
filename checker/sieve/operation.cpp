#include "checker/sieve/operation.hpp"

#include <algorithm>

namespace stabcheck {
namespace {

// Each subterm once, after its operands.
struct FlatTerm {
  std::vector<std::pair<std::pair<Term::Form, Value>, std::vector<uint32_t>>> parts;
  tsl::robin_map<uint32_t, uint32_t> numbers;

  uint32_t add(TermRef term) {
    if (const auto found = numbers.find(term->id); found != numbers.end()) return found->second;
    std::vector<uint32_t> operands;
    for (const TermRef operand : term->operands) operands.push_back(add(operand));
    parts.emplace_back(std::pair(term->form, term->value), std::move(operands));
    return numbers[term->id] = static_cast<uint32_t>(parts.size() - 1);
  }
};

FlatTerm flatten(TermRef term) {
  FlatTerm flat;
  if (term != nullptr) flat.add(term);
  return flat;
}

TermRef read_term(Terms& terms, ByteReader& reader) {
  std::vector<TermRef> made;
  for (const auto& [head, numbers] : reader.next<decltype(FlatTerm::parts)>()) {
    std::vector<TermRef> operands;
    for (const uint32_t number : numbers) operands.push_back(made[number]);
    made.push_back(terms.make(head.first, head.second, operands));
  }
  return made.empty() ? nullptr : made.back();
}

uint64_t shape_hash(TermRef term) {
  using Form = Term::Form;
  std::vector<uint64_t> hashes;
  for (const auto& [head, numbers] : flatten(term).parts) {
    std::vector<uint64_t> operands;
    for (const uint32_t number : numbers) operands.push_back(hashes[number]);
    if (head.first != Form::conditional && head.first != Form::arithmetic && head.first != Form::undefined) {
      std::sort(operands.begin(), operands.end());
    }
    hashes.push_back(std::hash<std::string>()(to_bytes(head, operands)));
  }
  return hashes.empty() ? 0 : hashes.back();
}

template <class Archive, class Op>
void plain_parts(Archive& archive, Op& operation) {
  auto& steps = operation.steps;
  archive(operation.code, steps.focus, steps.rejects, steps.with_daemon, steps.with_env, steps.required,
          steps.lingering_alone, operation.by_orbits, operation.generators);
}

ByteWriter without_terms(const Operation& operation) {
  ByteWriter writer;
  plain_parts(writer, operation);
  writer(operation.steps.selections != nullptr);
  if (operation.steps.selections != nullptr) writer(*operation.steps.selections);
  return writer;
}

}  // namespace

std::string encode_operation(const Operation& operation) {
  return without_terms(operation)(flatten(operation.formula).parts, flatten(operation.steps.local).parts)
      .bytes;
}

Operation decode_operation(Terms& terms, std::string_view bytes, Selections& selections) {
  ByteReader reader{bytes};
  Operation operation;
  plain_parts(reader, operation);
  if (reader.next<bool>()) {
    reader(selections);
    operation.steps.selections = &selections;
  }
  operation.formula = read_term(terms, reader);
  operation.steps.local = read_term(terms, reader);
  return operation;
}

std::string fingerprint(const Operation& operation) {
  return without_terms(operation)(shape_hash(operation.formula), shape_hash(operation.steps.local)).bytes;
}

}  // namespace stabcheck
