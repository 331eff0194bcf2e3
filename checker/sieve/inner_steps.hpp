// The steps that stay inside a block. Most of a fixpoint's time goes into following them.
#pragma once

#include <tsl/robin_map.h>

#include <boost/container_hash/hash.hpp>
#include <shared_mutex>

#include "checker/sieve/sweeper.hpp"

namespace stabcheck {

inline bool leaves_block(const Single& single) { return single.leaves; }

// Calls take(step) on the wanted steps of one mover that an open lane may have.
template <class Wanted, class Take>
void for_each_single(BlockVisit& visit, const Wanted& is_wanted, const Take& take) {
  for (const Single& single : visit.cursor.singles()) {
    if (is_wanted(single) && (single.lanes.occupied & visit.live) != 0) take(single);
  }
}

// A set of the block's lanes that grows backwards along inner steps.
struct Closure {
  uint64_t* lanes;
  Landing landing;  // one of its sets is `lanes`
  Chunks fresh;     // the chunks whose lanes may have open predecessors

  // Moves the open lanes from which the step lands as it should into `lanes`, and tells in which chunks.
  Chunks absorb(BlockVisit& visit, const BlockStep& step) const {
    return transfer(visit.open.data(), visit.live, step, landing, lanes);
  }
  // The same for the inner steps of one mover, or only the env's, until nothing changes. Tells whether
  // anything did.
  bool close(BlockVisit& visit, bool only_env = false);
};

// Which blocks have no cycle of inner steps. That depends only on their inner moves, which most blocks share
// with many others. Threads may ask at once.
class InnerCycles {
 public:
  explicit InnerCycles(Budget& budget) : memory_(budget, "the sieve's work list") {}

  // For the block at the cursor. A single that changes nothing is no cycle. False, too, where there are too
  // many kinds of block to keep.
  bool are_absent(BlockVisit& visit);

 private:
  using Moves = std::vector<const void*>;

  std::shared_mutex mutex_;
  tsl::robin_map<Moves, bool, boost::hash<Moves>> acyclic_;
  Reservation memory_;
};

}  // namespace stabcheck
