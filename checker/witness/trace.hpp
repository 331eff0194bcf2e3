// A witness as JSON: a file that holds the protocol, the graph and the claim too, so that it can be
// replayed anywhere. The format is described in docs/traces.md.
#pragma once

#include <string>
#include <string_view>

#include "checker/results.hpp"
#include "core/model/daemon.hpp"

namespace stabcheck {

inline constexpr int trace_version = 1;

// What a witness is evidence for: that a property is violated, or that a measure attains a value.
struct Claim {
  Adversary adversary;
  int property = -1;  // into Instance::properties, or -1
  int measure = -1;   // into Instance::measures, or -1
  Unit unit = Unit::steps;
  Amount value;

  bool operator==(const Claim&) const = default;

  static Claim of(Adversary adversary, const PropertyResult& result) {
    return {.adversary = adversary, .property = result.property};
  }
  static Claim of(Adversary adversary, const MeasureResult& result) {
    return {adversary, -1, result.measure, result.unit, result.worst.value_or(Amount{})};
  }
};

struct Trace {
  Instance instance;  // built again from the trace's own bundle, graph and settings
  Claim claim;
  Witness witness;
};

std::string write_trace(const Instance& instance, const Claim& claim, const Witness& witness);

inline constexpr uint64_t memory_per_trace_byte = 16;  // for its JSON tree, its run and their telling

// Throws InputError, naming the place, unless the text is a well-formed trace. replay() judges the run.
Trace read_trace(std::string_view text, Budget* budget = nullptr);

// The part of a trace that says what was checked, as one JSON object. Certificates begin with it too.
struct Subject {
  Instance instance;
  Adversary adversary;
};
std::string write_subject(const Instance& instance, Adversary adversary);
Subject read_subject(std::string_view text, Budget* budget);

// The `length` of a counterexample: its steps, without those of a loop.
size_t witness_length(const Instance& instance, const Claim& claim, const Witness& witness);

// One JSON object: the witness alone, with its `length`.
std::string witness_json(const Instance& instance, const Claim& claim, const Witness& witness);

}  // namespace stabcheck
