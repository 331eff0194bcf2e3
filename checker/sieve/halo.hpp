// The blocks that a rank borrows. They go in the room after each bitset's own blocks, and a step that leads
// to one is given an offset that leads there. Many steps lead to the same blocks, as a reset does, so a copy
// is kept until it is out of date or its room is needed.
//
// Under symmetry, a block is lent by the rank that holds its leader.
#pragma once

#include "checker/sieve/block_orbits.hpp"
#include "checker/sieve/block_versions.hpp"

namespace stabcheck {

class Halo {
 public:
  explicit Halo(const Slice& slice) : slice_(&slice), cells_(slice.room) {}

  // The sets in which steps land. If they change meanwhile, `versions` says when.
  void reads(std::initializer_list<const KeySet*> sets, BlockVersions* versions, const BlockOrbits* orbits);
  // Or else the one that is added to. Its borrowed blocks start empty, and are added to their owners'
  // afterwards, who then call on_change(place).
  void writes(KeySet& set, std::function<void(uint64_t)> on_change);
  bool is_written() const { return written_ != nullptr; }
  BlockVersions* versions() const { return versions_; }
  bool has_orbits() const { return orbits_ != nullptr; }

  // Any thread may ask these two. A place is that of a copy which is up to date.
  bool is_foreign(uint64_t block) const {
    return !slice_->holds(block) || (has_orbits() && !slice_->holds(origin(block)));
  }
  std::optional<uint64_t> place(uint64_t block) const {
    const auto found = cell_of_.find(block);
    if (found == cell_of_.end() || is_stale(cells_[found->second])) return {};
    return slice_->count + found->second;
  }

  // Begins a new loan. admit() adds all these blocks to it, or none of them.
  void renew();
  bool admit(std::span<const uint64_t> blocks);
  bool lacks_blocks() const { return !missing_.empty(); }

  // A message for each rank: what was added to the blocks, before renew(); or which ones are wanted, after
  // they are admitted.
  void write_returns(std::vector<std::string>& messages) const;
  void write_requests(std::vector<std::string>& messages) const;
  // Collective: takes such a message from each rank. `fills` if this one has begun a new loan.
  void serve(std::span<const std::string_view> messages, bool any_borrows, bool fills);

 private:
  struct Cell {
    uint64_t block = 0;
    uint64_t loan = 0;  // the last that needed it
    uint32_t version = 0;
  };

  uint64_t origin(uint64_t block) const { return has_orbits() ? orbits_->leader(block) : block; }
  int lender(size_t cell) const { return slice_->owner(origin(cells_[cell].block)); }
  uint32_t version(const Cell& cell) const {
    return versions_ == nullptr ? 0 : versions_->of(origin(cell.block));
  }
  bool is_stale(const Cell& cell) const { return cell.version != version(cell); }
  uint64_t* words_at(uint64_t* set, uint64_t place) const { return set + place * slice_->words; }
  size_t vacate_cell();
  void take_returns(std::string_view message);
  void lend_and_borrow(std::span<const std::string_view> requests, bool fills);

  const Slice* slice_;
  std::vector<uint64_t*> read_;
  BlockVersions* versions_ = nullptr;
  const BlockOrbits* orbits_ = nullptr;
  uint64_t* written_ = nullptr;
  std::function<void(uint64_t)> on_change_;

  std::vector<Cell> cells_;
  tsl::robin_map<uint64_t, size_t, WordHash> cell_of_;
  size_t oldest_ = 0;
  uint64_t loan_ = 0;
  size_t needed_ = 0;            // cells, by this loan
  std::vector<size_t> missing_;  // those of them that it fetches
};

}  // namespace stabcheck
