#include "checker/sieve/shrink_block.hpp"

namespace stabcheck {
namespace {

// The lanes of the set that are not open.
Closure settled_lanes(BlockVisit& visit, const uint64_t* set) {
  uint64_t* settled = visit.padded_spare();
  return {settled,
          {settled},
          intersect(settled, set, set, visit.tables.all_chunks() & ~visit.live) |
              subtract(settled, set, visit.open.data(), visit.live)};
}

// Without inner cycles, a lane stays only if inner steps lead from it to one that is settled. That search
// takes a few passes, where peeling takes as many as the longest inner path has steps.
template <class StrikeAndRely>
void strike_ancestors_of_settled(BlockVisit& visit, const uint64_t* set,
                                 const StrikeAndRely& strike_and_rely) {
  for_each_single(
      visit, [](const Single& single) { return single.is_still() && !single.is_env; },
      [&](const BlockStep& step) { strike(visit.open.data(), visit.live, step, {}); });
  Closure settled = settled_lanes(visit, set);
  settled.close(visit);
  if (!visit.cursor.has_groups() || visit.live == 0) return;
  bool left = false;
  const auto absorb = [&](const BlockStep& step) { settled.fresh |= settled.absorb(visit, step); };
  visit.cursor.for_each_group(visit.open.data(), visit.live, [&](const BlockStep& step) {
    if (!step.leaves) return absorb(step);
    left = strike_and_rely(step) || left;
  });
  if (left) settled = settled_lanes(visit, set);
  while (settled.fresh != 0 && visit.live != 0) {
    settled.close(visit);
    visit.cursor.for_each_inner_group(visit.open.data(), visit.live, absorb);
  }
}

}  // namespace

bool shrink_block(BlockVisit& visit, uint64_t* set, Reliance& reliance, InnerCycles& cycles) {
  uint64_t* open = visit.open.data();
  visit.live = intersect(open, set, set, visit.tables.all_chunks());
  if (!visit.go()) return false;
  const auto strike_open = [&](const BlockStep& step) { return strike(open, visit.live, step, {set}); };
  const auto strike_and_rely = [&](const BlockStep& step) {
    return reliance.consult(visit, step, strike_open);
  };
  const auto remove_open = [&] {
    if (visit.live == 0 || visit.is_incomplete()) return false;
    subtract(set, set, open, visit.live);
    reliance.changed(visit.block);
    return true;
  };
  for_each_single(visit, leaves_block, strike_and_rely);
  if (visit.live == 0 || visit.is_incomplete()) return false;
  if (cycles.are_absent(visit)) {
    strike_ancestors_of_settled(visit, set, strike_and_rely);
    return remove_open();
  }

  // The rest rely on this block, so they are tried again after each removal.
  uint64_t* doubtful = visit.before.data();
  Chunks doubts = intersect(doubtful, open, open, visit.live);
  bool changed = false;
  while (doubts != 0) {
    for_each_single(
        visit, [](const Single& single) { return !single.leaves && !single.is_env; }, strike_open);
    if (visit.live != 0 && visit.cursor.has_groups()) {
      const Chunks tried = intersect(visit.padded_spare(), open, open, visit.live);
      visit.cursor.for_each_group(open, visit.live, strike_and_rely);
      subtract(visit.padded_spare(), visit.padded_spare(), open, tried);
      subtract(doubtful, doubtful, visit.padded_spare(), tried);
    }
    if (visit.live != 0 && visit.tables.model().has_env()) {
      Closure settled = settled_lanes(visit, set);
      settled.landing = Landing{set, settled.lanes};
      settled.close(visit, true);
    }
    if (!remove_open()) break;
    changed = true;
    doubts = visit.live = intersect(open, doubtful, set, doubts);
  }
  return changed;
}

}  // namespace stabcheck
