// One visit of the trimming fixpoint.
#pragma once

#include "checker/sieve/inner_steps.hpp"
#include "checker/sieve/reliance.hpp"

namespace stabcheck {

// Takes out of the block's words, `set`, the lanes from which the daemon cannot stay in the set. Tells
// whether there were any.
bool shrink_block(BlockVisit& visit, uint64_t* set, Reliance& reliance, InnerCycles& cycles);

}  // namespace stabcheck
