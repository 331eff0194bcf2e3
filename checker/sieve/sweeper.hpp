// Passes over the blocks of a slice, on all cores and, in a cluster, in step with the other ranks.
#pragma once

#include "checker/sieve/block_cursor.hpp"
#include "checker/sieve/rounds.hpp"

namespace stabcheck {

// What a thread needs to visit blocks. `open` holds the lanes for which a step is still sought.
class BlockVisit {
 public:
  BlockVisit(BlockTables& block_tables, const StepFilter& filter, const Slice& slice, const Halo& halo);

  // Moves the cursor to the block, and tells whether any of its lanes is open.
  bool go() {
    if (live != 0) live = cursor.go(block, open.data(), live);
    return live != 0;
  }

  const uint64_t* in(const KeySet* set) const {
    return set == nullptr ? nullptr : set->words() + place * slice_->words;
  }
  uint64_t* in(KeySet& set) const { return set.words() + place * slice_->words; }
  const uint64_t* or_everything(const KeySet* set) const {
    return set != nullptr ? in(set) : tables.all_lanes().words;
  }
  uint64_t* padded_spare() {
    return spare_.data() + size_t{2} * chunk_words;
  }  // shifted loads reach past its ends

  // A key of the block from which the step can be taken; adding an offset tells which block that leads to.
  Key some_key(const BlockStep& step) const;

  // The step, with offsets that lead to borrowed blocks where it leaves the slice. Null if one of those is
  // not at hand: the visit must then do nothing that the step could make wrong, and will be repeated.
  const BlockStep* reach(const BlockStep& step) { return slice_->room == 0 ? &step : redirect(step); }
  // Overwrites the block with its borrowed copy, if that is the one that counts. It too may have to be
  // repeated.
  void adopt_borrowed(KeySet& set);
  bool is_incomplete() const { return incomplete_; }

  BlockTables& tables;
  BlockCursor cursor;
  uint64_t block = 0;
  uint64_t place = 0;  // in the slice
  Scratch open;
  Chunks live = 0;
  Scratch before;

 private:
  friend class Sweeper;

  void begin(uint64_t place_in_slice);
  std::optional<uint64_t> place_of(uint64_t target);
  const BlockStep* redirect(const BlockStep& step);

  const Slice* slice_;
  const Halo* halo_;
  uint64_t piece_ = 0;           // the first place of the one that holds the block
  uint64_t first_of_piece_ = 0;  // and its first block
  Scratch spare_;
  std::vector<int64_t> offsets_;
  BlockStep redirected_;
  std::vector<uint64_t> wanted_;
  bool incomplete_ = false;
};

class Sweeper {
 public:
  using Visit = std::function<bool(BlockVisit&)>;

  Sweeper(BlockTables& tables, const Slice& slice, const Operation& operation);

  // For a cluster: the sets in which steps land, as for Halo.
  void reads(std::initializer_list<const KeySet*> sets, BlockVersions* versions = nullptr,
             const BlockOrbits* orbits = nullptr) {
    rounds_.halo().reads(sets, versions, orbits);
  }
  void writes(KeySet& set, std::function<void(uint64_t)> on_change);

  // Tells whether a visit, on any rank, returned true. Long runs are mostly counters that go one way, so a
  // pass goes in the direction that meets a block after the one that its counter leads to; or before, if it
  // writes.
  bool sweep(const std::string& activity, const Visit& visit);

 private:
  uint64_t place_at(uint64_t turn) const;
  uint64_t take_turns(uint64_t count, const std::function<uint64_t(uint64_t)>& turn_at,
                      const std::function<bool()>& pause, const Visit& visit);
  void sweep_in_rounds(const Visit& visit);

  BlockTables* tables_;
  const Slice* slice_;
  StepFilter filter_;
  Rounds rounds_;
  bool descending_ = true;
  uint64_t lag_ = 0;  // in turns
  std::atomic<bool> changed_ = false;
  std::atomic<int64_t> climb_ = 0;
  std::vector<std::unique_ptr<BlockVisit>> visits_;  // one for each thread
};

}  // namespace stabcheck
