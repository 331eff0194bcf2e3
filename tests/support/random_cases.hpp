// Seeded random protocols, and the options with which to check them. A seed gives the same case everywhere.
#pragma once

#include <string>
#include <vector>

#include "checker/checker.hpp"

namespace stabcheck::testing {

// One way to run the fast engines.
struct Variant {
  Engine engine = Engine::automatic;
  bool reduce = true;
  int force_block = 0;
  int threads = 1;
};

struct Case {
  std::string text;  // one declaration to a line, compound expressions in brackets
  std::string graph;
  Settings settings;
  Adversary adversary;    // for the properties
  Daemon measure_daemon;  // may be a random one
  MeasureOptions wanted;
  std::vector<Variant> variants;
};

enum class CaseSize : uint8_t {
  small,   // up to 4 nodes and some dozens of configurations
  medium,  // up to 6 nodes and some hundreds
  large,   // up to 8 nodes and some 10,000; it does not measure rounds
};

Case random_case(uint64_t seed, CaseSize size = CaseSize::medium);

// A protocol with a `default graph`, under every daemon, with the fairnesses, units and other options in
// turn. It may name `--crashes 1` or `--registers MODEL` in a comment.
std::vector<Case> cases_of_file(const std::string& text);

// `count` times the environment's STABCHECK_SCALE, if that is set.
uint64_t scaled(uint64_t count);

}  // namespace stabcheck::testing
