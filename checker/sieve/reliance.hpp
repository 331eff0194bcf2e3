// Lets a sweep skip a block when none of the blocks that its last visit relied on has changed since.
#pragma once

#include "checker/sieve/block_orbits.hpp"
#include "checker/sieve/sweeper.hpp"

namespace stabcheck {

// Threads may visit different blocks at once.
class Reliance {
 public:
  Reliance(const Slice& slice, Budget& budget, BlockOrbits* orbits, uint64_t* set);

  // Starts a new record if so.
  bool is_due(const BlockVisit& visit);
  void changed(uint64_t block) { versions_.raise(block); }
  BlockVersions& versions() { return versions_; }

  // Runs look(step), which reads where the step lands and tells whether that is to be relied on. So does
  // this.
  template <class Look>
  bool consult(BlockVisit& visit, const BlockStep& step, const Look& look) {
    Record& entry = records_[visit.place];
    const uint32_t sum = entry.sum;
    const uint8_t count = entry.count;
    const bool was_complete = entry.is_complete;
    const Key key = visit.some_key(step);
    for (const int64_t offset : step.offsets) add(entry, (key + offset) / (slice_->words * 64));
    const BlockStep* reachable = visit.reach(step);
    if (reachable != nullptr && look(*reachable)) return true;
    entry.sum = sum;
    entry.count = count;
    entry.is_complete = was_complete && reachable != nullptr;
    return false;
  }

  // Brings a block that is no leader up to date, if this rank holds both.
  void update(uint64_t block) {
    const uint64_t leader = orbits_ == nullptr ? block : orbits_->leader(block);
    if (leader == block || !slice_->holds(block) || !slice_->holds(leader)) return;
    orbits_->update(block, set_ + slice_->place(block) * slice_->words,
                    set_ + slice_->place(leader) * slice_->words, versions_.of(leader));
  }

 private:
  struct Record {
    uint32_t sum;  // of the blocks' versions, each read before its bits
    uint8_t count;
    bool is_complete;
    std::array<uint32_t, 14> blocks;
  };

  void add(Record& entry, uint64_t block);

  const Slice* slice_;
  BlockOrbits* orbits_;
  uint64_t* set_;
  BlockVersions versions_;
  ZeroedArray<Record> records_;  // by place
};

}  // namespace stabcheck
