// Random protocols, as text.
#pragma once

#include <functional>

#include "tests/support/grammar.hpp"
#include "tests/support/random_cases.hpp"

namespace stabcheck::testing {

// Sets the case's text, graph and settings. The text has properties but no measures: each call of the result
// draws a line with a measure of that number.
std::function<std::string(int)> write_random_protocol(Dice& dice, CaseSize size, Case& result);

}  // namespace stabcheck::testing
