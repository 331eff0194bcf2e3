// Symmetry inside the sieve. Renamings that keep each lane slot in place map blocks onto blocks, so a
// fixpoint visits one block of each orbit, its leader, and brings another up to date only when a step leads
// there.
//
// Sound when: the renamings preserve the protocol, the set and the step filter; and no other block is read
// before update() has been called on it.
#pragma once

#include "checker/sieve/block_tables.hpp"
#include "core/support/zeroed_array.hpp"

namespace stabcheck {

class BlockOrbits {
 public:
  BlockOrbits(BlockTables& tables, const std::vector<SlotRenaming>& generators);

  uint64_t leaders() const { return leader_count_; }
  uint64_t leader(uint64_t block) const { return members_[block].leader; }

  // Any thread may call these two. The block's words, given its leader's: valid until the thread's next call.
  const uint64_t* image(uint64_t block, const uint64_t* of_leader) const;
  // Makes `words` that image, unless it was done for this version of the leader.
  void update(uint64_t block, uint64_t* words, const uint64_t* of_leader, uint32_t version) {
    if (std::atomic_ref(members_[block].version).load(std::memory_order_acquire) <= version)
      copy_from_leader(block, words, of_leader, version);
  }

 private:
  struct Member {
    uint32_t leader;
    uint32_t renaming;  // takes the leader's lanes to this block's
    uint32_t version;   // the first of the leader's that it lacks
  };
  // Renames the values of one lane slot.
  using Stage = std::vector<std::pair<Mask, int64_t>>;
  using LaneRenaming = std::vector<std::vector<Digit>>;  // by lane slot and old digit

  uint32_t number(const LaneRenaming& renaming);
  uint32_t followed_by(uint32_t renaming, const SlotRenaming& generator);
  void copy_from_leader(uint64_t block, uint64_t* words, const uint64_t* of_leader, uint32_t version);

  BlockTables* tables_;
  const uint64_t* all_lanes_;
  ZeroedArray<Member> members_;
  uint64_t leader_count_ = 0;
  std::map<LaneRenaming, uint32_t> numbers_;
  std::vector<const LaneRenaming*> renamings_;
  std::vector<std::vector<Stage>> stages_;  // by renaming
  std::map<std::pair<uint32_t, const SlotRenaming*>, uint32_t> products_;
  std::array<std::mutex, 64> locks_;
};

}  // namespace stabcheck
