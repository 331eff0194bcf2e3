#include "checker/sieve/inner_steps.hpp"

namespace stabcheck {
namespace {

// The chunks from which a step may land in these.
Chunks chunks_before(Chunks landing, std::span<const int64_t> offsets) {
  Chunks before = 0;
  for (const int64_t offset : offsets) {
    const int64_t ahead = offset >> std::countr_zero(chunk_words * 64U);
    for (const int64_t distance : {ahead, ahead + 1}) {
      if (std::abs(distance) < most_chunks)
        before |= distance < 0 ? landing << -distance : landing >> distance;
    }
  }
  return before;
}

// Peels off the lanes from which no inner step has an outcome among those left.
bool search_inner_cycle(BlockVisit& visit) {
  const size_t words = visit.tables.words();
  Scratch scratch(2 * words + size_t{4} * chunk_words);
  uint64_t* ends = scratch.data();
  uint64_t* left = ends + words + size_t{2} * chunk_words;  // shifted loads reach past its ends
  const uint64_t* all = visit.tables.all_lanes().words;
  for (Chunks occupied = intersect(left, all, all, visit.tables.all_chunks()); occupied != 0;) {
    Chunks live = intersect(ends, left, left, occupied);
    const auto strike_ends = [&](BlockStep step) {
      step.also = nullptr;  // which blocks with the same moves need not share
      strike(ends, live, step, {nullptr, left});
    };
    for (const Single& single : visit.cursor.singles()) {
      if (!single.leaves && !single.is_still()) strike_ends(single);
    }
    visit.cursor.for_each_inner_group(ends, live, strike_ends);
    if (live == 0) return true;
    occupied = (occupied & ~live) | subtract(left, left, ends, live);
    visit.tables.model().budget().poll();
  }
  return false;
}

}  // namespace

// A lane counts as soon as it is absorbed, so a pass follows a path for as long as its moves come in order.
bool Closure::close(BlockVisit& visit, bool only_env) {
  bool any = false;
  while (fresh != 0 && visit.live != 0) {
    Chunks gained = 0;
    for (const Single& single : visit.cursor.singles()) {
      if (single.leaves || (only_env && !single.is_env)) continue;
      BlockStep step = single;
      step.lanes.occupied &= chunks_before(fresh | gained, step.offsets);
      if ((step.lanes.occupied & visit.live) != 0) gained |= absorb(visit, step);
    }
    fresh = gained;
    any = any || gained != 0;
  }
  return any;
}

bool InnerCycles::are_absent(BlockVisit& visit) {
  constexpr size_t most_entries = size_t{1} << 16;
  const Moves& moves = visit.cursor.inner_moves();
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = acyclic_.find(moves); found != acyclic_.end()) return found->second;
    if (acyclic_.size() >= most_entries) return false;
  }
  const bool acyclic = !search_inner_cycle(visit);
  const std::lock_guard lock(mutex_);
  memory_.grow(moves.size() * sizeof(void*) + 128);
  return acyclic_[moves] = acyclic;
}

}  // namespace stabcheck
