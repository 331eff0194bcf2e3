#include "checker/sieve/fixpoints.hpp"

#include "checker/sieve/shrink_block.hpp"

namespace stabcheck {
namespace {

bool grow_block(BlockVisit& visit, const Operation& operation, Reliance& reliance) {
  uint64_t* set = visit.in(*operation.set);
  uint64_t* open = visit.open.data();
  visit.live = subtract(open, visit.or_everything(operation.among), set, visit.tables.all_chunks());
  if (!visit.go()) return false;
  Closure closure{set, {visit.in(operation.all), set}, visit.tables.all_chunks()};
  Chunks gained = 0;
  // What does not land in the set today may do so later, so every step is relied on.
  const auto absorb_and_rely = [&](const BlockStep& step) {
    reliance.consult(visit, step, [&](const BlockStep& reachable) {
      gained |= closure.absorb(visit, reachable);
      return true;
    });
  };
  for_each_single(visit, leaves_block, absorb_and_rely);
  bool changed = closure.close(visit) || gained != 0;
  gained = 0;
  visit.cursor.for_each_group(open, visit.live, absorb_and_rely);
  closure.fresh = gained;
  closure.close(visit);
  changed = changed || gained != 0;
  if (changed) reliance.changed(visit.block);
  return changed;
}

// Adds where the lanes of `before` go by one offset, and calls `touch` on each word that it writes.
template <class Touch>
void spread_lanes(BlockVisit& visit, uint64_t* set, Mask lanes, int64_t offset, const Touch& touch) {
  Chunks unseen = intersect(visit.open.data(), visit.before.data(), lanes.words, visit.live & lanes.occupied);
  strike(visit.open.data(), unseen, {lanes, nullptr, {&offset, 1}}, {set});
  for_each_chunk(unseen, [&](size_t first) {
    for (size_t i = first; i < first + chunk_words; ++i) {
      const __uint128_t shifted = static_cast<__uint128_t>(visit.open[i]) << (offset & 63);
      for (const int half : {0, 1}) {
        const auto bits = static_cast<uint64_t>(shifted >> (64 * half));
        if (bits == 0) continue;
        uint64_t& word = (set + i)[(offset >> 6) + half];
        std::atomic_ref(word).fetch_or(bits, std::memory_order_relaxed);
        touch(&word);
      }
    }
  });
}

void sweep_until_stable(const Fixpoint& fixpoint, Sweeper& sweeper, const std::string& activity,
                        const Sweeper::Visit& visit) {
  for (int number = 1; sweeper.sweep(activity + ", sweep " + std::to_string(number), visit); ++number) {
    fixpoint.after_sweep();
  }
}

}  // namespace

void Fixpoint::add_sources() const {
  Sweeper sweeper(tables, slice, operation);
  sweeper.reads({operation.all, operation.some});
  const bool lands_anywhere = operation.all == nullptr && operation.some == nullptr;
  sweeper.sweep("looking at steps", [&](BlockVisit& visit) {
    uint64_t* open = visit.open.data();
    const uint64_t* lanes = visit.or_everything(operation.among);
    visit.live = intersect(open, lanes, lanes, tables.all_chunks());
    if (!visit.go()) return false;
    const Landing landing{visit.in(operation.all), visit.in(operation.some)};
    const auto try_step = [&](const BlockStep& step) {
      if (const BlockStep* reachable = lands_anywhere ? &step : visit.reach(step); reachable != nullptr)
        transfer(open, visit.live, *reachable, landing, visit.in(*operation.set));
    };
    for_each_single(
        visit, [](const Single&) { return true; }, try_step);
    visit.cursor.for_each_group(open, visit.live, try_step);
    return false;
  });
}

void Fixpoint::grow_backward() const {
  Sweeper sweeper(tables, slice, operation);
  Reliance reliance(slice, tables.model().budget(), nullptr, nullptr);
  sweeper.reads({operation.all, operation.set}, &reliance.versions());
  sweep_until_stable(*this, sweeper, "searching backwards", [&](BlockVisit& visit) {
    return reliance.is_due(visit) && grow_block(visit, operation, reliance);
  });
}

bool Fixpoint::shrink(BlockOrbits* orbits) const {
  KeySet& set = *operation.set;
  Sweeper sweeper(tables, slice, operation);
  Reliance reliance(slice, tables.model().budget(), orbits, set.words());
  InnerCycles cycles(tables.model().budget());
  sweeper.reads({&set}, &reliance.versions(), orbits);
  const auto leads = [&](uint64_t block) { return orbits == nullptr || orbits->leader(block) == block; };
  sweep_until_stable(*this, sweeper, "trimming", [&](BlockVisit& visit) {
    return leads(visit.block) && reliance.is_due(visit) &&
           shrink_block(visit, visit.in(set), reliance, cycles);
  });
  const bool any_left = sweeper.sweep("trimming", [&](BlockVisit& visit) {
    return leads(visit.block) &&
           intersect(visit.open.data(), visit.in(set), visit.in(set), tables.all_chunks()) != 0;
  });
  if (any_left && orbits != nullptr) {
    sweeper.sweep("trimming", [&](BlockVisit& visit) {
      reliance.update(visit.block);
      visit.adopt_borrowed(set);
      return false;
    });
  }
  return any_left;
}

void Fixpoint::grow_forward() const {
  KeySet& set = *operation.set;
  Budget& budget = tables.model().budget();
  KeySet expanded(tables.encoding(), budget, slice.count * slice.words);
  ZeroedArray<uint8_t> settled(slice.count + slice.room, budget, "the sieve's work list");
  const auto touch = [&](const uint64_t* word) { settled.store((word - set.words()) / slice.words, 0); };
  Sweeper sweeper(tables, slice, operation);
  sweeper.writes(set, [&](uint64_t place) { settled.store(place, 0); });

  // A mark set too early only delays a block: the search ends on a sweep that ignores the marks.
  bool trust_marks = false;
  const auto visit_block = [&](BlockVisit& visit) {
    if (trust_marks && settled.load(visit.place) != 0) return false;
    settled.store(visit.place, 1);
    uint64_t* done = visit.in(expanded);
    uint64_t* fresh = visit.before.data();
    const auto spread = [&](const BlockStep& step) {
      const BlockStep* reachable = visit.reach(step);
      for (size_t i = 0; reachable != nullptr && i < step.offsets.size(); ++i) {
        spread_lanes(visit, visit.in(set), step.lanes, reachable->offsets[i], touch);
      }
    };
    bool changed = false;
    while (!visit.is_incomplete() &&
           (visit.live = subtract(fresh, visit.in(set), done, tables.all_chunks())) != 0) {
      if (!std::exchange(changed, true)) visit.cursor.go(visit.block, fresh, visit.live);
      for_each_single(
          visit, [](const Single&) { return true; }, spread);
      visit.cursor.for_each_group(fresh, visit.live, spread);
      if (!visit.is_incomplete()) unite(done, done, fresh, visit.live);
    }
    if (visit.is_incomplete()) settled.store(visit.place, 0);
    return changed;
  };
  while (sweeper.sweep("exploring", visit_block)) {
    trust_marks = true;
    sweep_until_stable(*this, sweeper, "exploring", visit_block);
    trust_marks = false;
  }
}

}  // namespace stabcheck
