#include "checker/sieve/sweeper.hpp"

#include <algorithm>

#include "core/support/parallel.hpp"

namespace stabcheck {

BlockVisit::BlockVisit(BlockTables& block_tables, const StepFilter& filter, const Slice& slice,
                       const Halo& halo)
    : tables(block_tables),
      cursor(block_tables, filter),
      open(block_tables.words()),
      before(block_tables.words()),
      slice_(&slice),
      halo_(&halo),
      first_of_piece_(slice.first),
      spare_(block_tables.words() + size_t{4} * chunk_words) {}

Key BlockVisit::some_key(const BlockStep& step) const {
  size_t word = first_word(step.lanes.occupied);
  while (step.lanes.words[word] == 0) ++word;
  return (block * slice_->words + word) * 64 + std::countr_zero(step.lanes.words[word]);
}

void BlockVisit::begin(uint64_t place_in_slice) {
  place = place_in_slice;
  if (place - piece_ >= slice_->width) {
    piece_ = place - place % slice_->width;
    first_of_piece_ = slice_->block_at(piece_);
  }
  block = first_of_piece_ + place - piece_;
  wanted_.clear();
  incomplete_ = false;
}

std::optional<uint64_t> BlockVisit::place_of(uint64_t target) {
  if (!halo_->is_foreign(target)) return slice_->place(target);
  if (wanted_.empty() || wanted_.back() != target) wanted_.push_back(target);
  const std::optional<uint64_t> borrowed = halo_->place(target);
  incomplete_ = incomplete_ || !borrowed;
  return borrowed;
}

void BlockVisit::adopt_borrowed(KeySet& set) {
  if (const uint64_t copy = place_of(block).value_or(place); copy != place)
    std::copy_n(set.words() + copy * slice_->words, slice_->words, in(set));
}

const BlockStep* BlockVisit::redirect(const BlockStep& step) {
  const uint64_t block_bits = slice_->words * 64;
  const Key key = some_key(step);
  const auto stays_in_piece = [&](int64_t offset) {
    return key + offset - first_of_piece_ * block_bits < slice_->width * block_bits;
  };
  if (!halo_->has_orbits() && std::ranges::all_of(step.offsets, stays_in_piece)) return &step;
  bool at_hand = true;
  offsets_.assign(step.offsets.begin(), step.offsets.end());
  for (int64_t& offset : offsets_) {
    const uint64_t target = (key + offset) / block_bits;
    const std::optional<uint64_t> there = place_of(target);
    at_hand = at_hand && there;
    if (there) offset += static_cast<int64_t>((*there - place - (target - block)) * block_bits);
  }
  redirected_ = {step.lanes, step.also, offsets_, step.leaves};
  return at_hand ? &redirected_ : nullptr;
}

Sweeper::Sweeper(BlockTables& tables, const Slice& slice, const Operation& operation)
    : tables_(&tables),
      slice_(&slice),
      filter_(tables, operation.steps, operation.formula),
      rounds_(slice),
      visits_(thread_count()) {}

void Sweeper::writes(KeySet& set, std::function<void(uint64_t)> on_change) {
  rounds_.halo().writes(set, std::move(on_change));
  descending_ = false;
}

uint64_t Sweeper::place_at(uint64_t turn) const {
  uint64_t step = turn + slice_->count - lag_;
  while (step >= slice_->count) step -= slice_->count;
  return descending_ ? slice_->count - 1 - step : step;
}

// Turns are handed out in order, so those that are taken before a pause are the first ones.
uint64_t Sweeper::take_turns(uint64_t count, const std::function<uint64_t(uint64_t)>& turn_at,
                             const std::function<bool()>& pause, const Visit& visit) {
  const uint64_t grain = pause ? 4 : std::clamp<uint64_t>(count / (32 * visits_.size()), 4, 128);
  std::atomic<uint64_t> next = 0;
  parallel_for(std::min<uint64_t>(visits_.size(), (count + grain - 1) / grain), 1,
               [&](uint64_t thread, uint64_t) {
                 std::unique_ptr<BlockVisit>& own = visits_[thread];
                 if (!own) own = std::make_unique<BlockVisit>(*tables_, filter_, *slice_, rounds_.halo());
                 bool any = false;
                 for (uint64_t begin = 0; (begin = next.fetch_add(grain)) < count;) {
                   const uint64_t end = std::min(count, begin + grain);
                   for (uint64_t i = begin; i < end; ++i) {
                     const uint64_t turn = turn_at(i);
                     own->begin(place_at(turn));
                     any = visit(*own) || any;
                     if (own->is_incomplete()) rounds_.defer(turn, own->wanted_);
                   }
                   tables_->model().budget().advance((end - begin) * tables_->encoding().layout().lanes);
                   if (pause && pause()) break;
                 }
                 if (any) changed_ = true;
                 climb_ += own->cursor.take_climb();
               });
  return std::min(count, next.load());
}

// The ranks form a pipeline: each is one stripe behind the rank whose pieces come before its own, and begins
// with the stripes that this leaves over. So a change travels as far in one sweep as it would on one rank.
void Sweeper::sweep_in_rounds(const Visit& visit) {
  const int behind = descending_ ? slice_->ranks - 1 - slice_->rank : slice_->rank;
  lag_ = behind % slice_->stripes * slice_->width;
  const bool is_fixpoint = rounds_.halo().is_written() || rounds_.halo().versions() != nullptr;
  std::optional<int> ahead;
  if (is_fixpoint && behind > 0) ahead = slice_->rank + (descending_ ? 1 : -1);
  rounds_.sweep(ahead, [&](uint64_t count, const auto& turn_at, const auto& pause) {
    return take_turns(count, turn_at, pause, visit);
  });
}

bool Sweeper::sweep(const std::string& activity, const Visit& visit) {
  tables_->model().budget().begin(activity, slice_->count * tables_->encoding().layout().lanes);
  if (slice_->ranks == 1) {
    take_turns(slice_->count, std::identity(), {}, visit);
  } else {
    sweep_in_rounds(visit);
  }
  descending_ = (slice_->total(climb_) >= 0) != rounds_.halo().is_written();
  return slice_->total(changed_.exchange(false) ? 1 : 0) != 0;
}

}  // namespace stabcheck
