#include "checker/sieve/block_cursor.hpp"

namespace stabcheck {

StepFilter::StepFilter(BlockTables& tables, const Steps& steps, TermRef sources) : Steps(steps) {
  if (sources != nullptr && !sources->is_true()) from = tables.predicate(sources);
  Model& model = tables.model();
  Terms& terms = model.terms();
  for (const Actor& actor : model.actors())
    moves.push_back(tables.table(actor, actor.process == focus ? local : terms.yes(), rejects));
  const TermRef at_rest = model.beforehand(local);
  if (!at_rest->is_true()) unmoved = tables.predicate(at_rest);
  idle = tables.predicate(terms.both(model.terminal(), at_rest));
}

BlockCursor::BlockCursor(BlockTables& tables, const StepFilter& filter)
    : tables_(&tables),
      filter_(&filter),
      digits_(tables.model().slots()),
      first_single_(tables.model().processes() + 1),
      offsets_(tables.model().actors().size()),
      levels_(tables.model().processes() + 2, {Scratch(tables.words()), {0}}) {}

void BlockCursor::add_writing(const BlockMove& move, bool is_env, std::span<int64_t> offsets) {
  Single& single = singles_.emplace_back();
  single.lanes = move.lanes;
  single.offsets = offsets;
  single.action_bits = move.action_bits;
  single.is_env = is_env;
  for (size_t i = 0; i < offsets.size(); ++i) {
    int64_t jump = 0;
    for (const Write& write : move.outcomes[i].writes) {
      const int64_t change = int64_t{write.digit} - digits_[write.slot];
      jump += change * static_cast<int64_t>(tables_->encoding().weight(write.slot));
      climb_ += std::abs(change) == 1 ? change : 0;
    }
    offsets[i] = jump + move.outcomes[i].shift;
    single.leaves = single.leaves || jump != 0;
    single.lingers = single.lingers || offsets[i] == 0;
  }
  if (!single.leaves) inner_moves_.push_back(&move);
}

void BlockCursor::add_moves(size_t actor) {
  const Actor& about = tables_->model().actors()[actor];
  const BlockTables::Table table = filter_->moves[actor];
  const BlockMoves& moves = table.diagram->look_up(table.root, digits_.data());
  const size_t first = singles_.size();
  singles_.insert(singles_.end(), moves.inner.begin(), moves.inner.end());
  if (offsets_[actor].size() < moves.outcomes) offsets_[actor].resize(moves.outcomes);
  int64_t* offsets = offsets_[actor].data();
  for (const BlockMove& move : moves.writing) {
    add_writing(move, about.is_env(), {offsets, move.outcomes.size()});
    offsets += move.outcomes.size();
  }
  inner_moves_.push_back(moves.inner.empty() ? nullptr : &moves);

  const std::span<Single> added = std::span(singles_).subspan(first);
  if (unmoved_ != nullptr && about.process != filter_->focus) {
    for (Single& single : added) single.also = unmoved_;
  }
  if (!about.is_env() && !filter_->selections->singles_only() &&
      std::ranges::any_of(added, [&](const Single& single) { return may_join(single); }))
    joining_ |= bit(about.process);
}

Chunks BlockCursor::go(uint64_t block, uint64_t* lanes, Chunks live) {
  const Model& model = tables_->model();
  tables_->encoding().decode_block(block, digits_.data());
  if (filter_->from != nullptr) {
    const Mask from = tables_->mask(filter_->from, digits_.data());
    live = intersect(lanes, lanes, from.words, live & from.occupied);
  }
  if (live == 0) return 0;
  unmoved_ = filter_->unmoved == nullptr ? nullptr : tables_->mask(filter_->unmoved, digits_.data()).words;
  singles_.clear();
  inner_moves_.clear();
  joining_ = 0;
  for (int p = 0; p < model.processes(); ++p) {
    if (filter_->with_daemon) add_moves(p);
    first_single_[p + 1] = static_cast<uint32_t>(singles_.size());
  }
  has_groups_ = std::popcount(joining_) > 1;
  if (filter_->required != nil) {
    wanted_ = {first_single_[filter_->required], first_single_[filter_->required + 1]};
    return live;
  }
  if (const Mask idle = tables_->mask(filter_->idle, digits_.data());
      idle.occupied != 0 && filter_->with_daemon) {
    static constexpr int64_t nowhere = 0;
    singles_.push_back({{idle, nullptr, {&nowhere, 1}}, 0, false, true});
  }
  for (size_t actor = model.processes(); filter_->with_env && actor < model.actors().size(); ++actor)
    add_moves(actor);
  wanted_ = {0, singles_.size()};
  return live;
}

}  // namespace stabcheck
