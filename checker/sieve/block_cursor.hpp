// The steps out of all the configurations of one block: Cursor's counterpart, with a mask of lanes in place
// of one configuration. The masks of simultaneous moves intersect, and their offsets add.
#pragma once

#include "checker/sieve/block_tables.hpp"
#include "checker/space/selections.hpp"

namespace stabcheck {

// Steps, with their tables.
struct StepFilter : Steps {
  // With a formula `sources` about one configuration, only the steps from where it holds.
  StepFilter(BlockTables& tables, const Steps& steps, TermRef sources);

  std::vector<BlockTables::Table> moves;  // by actor
  const Node* unmoved = nullptr;          // where `local` holds when the focus does nothing; null: everywhere
  const Node* idle = nullptr;
  const Node* from = nullptr;
};

// One for each thread.
class BlockCursor {
 public:
  BlockCursor(BlockTables& tables, const StepFilter& filter);

  // Clears the `lanes` that the filter's `from` rules out, and tells which `live` chunks are left. If none
  // are, the cursor has not moved.
  Chunks go(uint64_t block, uint64_t* lanes, Chunks live);

  // Since the last call: the moves that added 1 to a digit of the block, less those that took 1 away.
  int64_t take_climb() { return std::exchange(climb_, 0); }

  std::span<const Single> singles() const {
    return std::span(singles_).subspan(wanted_.first, wanted_.second - wanted_.first);
  }
  // Equal for two blocks only if their singles that stay inside are equal, but for `also` and the idle step.
  const std::vector<const void*>& inner_moves() const { return inner_moves_; }

  // Calls visit(step) on the steps of several movers from the lanes of `care`. The visitor may clear chunks
  // of `live`.
  bool has_groups() const { return has_groups_; }
  template <class Visit>
  void for_each_group(const uint64_t* care, const Chunks& live, const Visit& visit) {
    if (has_groups_) extend<true>(filter_->selections->none_yet(), 0, {care, live}, live, visit);
  }
  template <class Visit>
  void for_each_inner_group(const uint64_t* care, const Chunks& live, const Visit& visit) {
    if (has_groups_) extend<false>(filter_->selections->none_yet(), 0, {care, live}, live, visit);
  }

 private:
  struct Level {
    Scratch lanes;
    std::vector<int64_t> offsets;
    bool leaves = false;
  };

  void add_moves(size_t actor);
  void add_writing(const BlockMove& move, bool is_env, std::span<int64_t> offsets);

  template <bool MayLeave, class Visit>
  void extend(const Selections::Prefix& prefix, ProcessSet movers, Mask lanes, const Chunks& live,
              const Visit& visit) {
    const Selections& selections = *filter_->selections;
    const int depth = std::popcount(movers);
    Level& level = levels_[depth + 1];
    const bool lacks_required = filter_->required != nil && !has_bit(movers, filter_->required);
    for (const int p : Ones(prefix.extensions & joining_ &
                            (lacks_required ? bits_below(filter_->required + 1) : ~ProcessSet{0}))) {
      const Selections::Prefix longer = selections.extend(prefix, p);
      const bool has_focus = filter_->focus == nil || has_bit(movers | bit(p), filter_->focus);
      const bool complete = depth > 0 && longer.complete && (!lacks_required || p == filter_->required);
      const bool extensible = (longer.extensions & joining_) != 0;
      for (uint32_t i = first_single_[p]; (complete || extensible) && i < first_single_[p + 1]; ++i) {
        const Single& single = singles_[i];
        const Chunks occupied = lanes.occupied & live & single.lanes.occupied;
        if (occupied == 0 || !may_join(single) || (!MayLeave && single.leaves)) continue;
        Mask joint{lanes.words, occupied};
        if (single.lanes.words != tables_->all_lanes().words)
          joint = {level.lanes.data(),
                   intersect(level.lanes.data(), lanes.words, single.lanes.words, occupied)};
        if (joint.occupied == 0) continue;
        level.offsets.clear();
        for (const int64_t earlier : levels_[depth].offsets) {
          for (const int64_t offset : single.offsets) level.offsets.push_back(earlier + offset);
        }
        level.leaves = levels_[depth].leaves || single.leaves;
        poll_after(level.offsets.size());
        if (complete) visit(BlockStep{joint, has_focus ? nullptr : unmoved_, level.offsets, level.leaves});
        if (extensible) extend<MayLeave>(longer, movers | bit(p), joint, live, visit);
      }
    }
  }

  // The sets of movers of one block can outlast any time limit.
  void poll_after(size_t outcomes) {
    if ((unpolled_ += outcomes) < 4096) return;
    unpolled_ = 0;
    tables_->model().budget().poll();
  }

  bool may_join(const Single& single) const {
    return filter_->selections->may_join(single.action_bits) && !(single.lingers && filter_->lingering_alone);
  }

  BlockTables* tables_;
  const StepFilter* filter_;
  std::vector<Digit> digits_;
  const uint64_t* unmoved_ = nullptr;
  std::vector<Single> singles_;
  std::vector<uint32_t> first_single_;  // by process
  std::pair<size_t, size_t> wanted_;
  std::vector<std::vector<int64_t>> offsets_;  // by actor
  std::vector<const void*> inner_moves_;
  int64_t climb_ = 0;
  size_t unpolled_ = 0;
  ProcessSet joining_ = 0;
  bool has_groups_ = false;
  std::vector<Level> levels_;
};

}  // namespace stabcheck
