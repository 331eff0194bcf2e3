// Certificates for the properties that the engines say hold.
#pragma once

#include <string>
#include <vector>

#include "checker/job/gate.hpp"
#include "checker/job/sweep.hpp"

namespace stabcheck::tool {

// The bytes of the file, once they have been read back and verified; empty if no property holds.
// Throws CutShort if the instance is too large, and InputError if the evidence contradicts a verdict.
std::string certify(const Solved& solved, Budget& budget);

// A ruling on a property that holds stays met only if its certificate verifies. Returns how many do.
// Runs in the caller's TBB arena.
size_t certify_rulings(const std::vector<Solved>& results, std::vector<Ruling>& rulings, Budget& budget,
                       Tally& tally);

}  // namespace stabcheck::tool
