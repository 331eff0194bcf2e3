#include "checker/sieve/block_tables.hpp"

#include <algorithm>
#include <cstring>

namespace stabcheck {
namespace {

// A table's entries are tuples of these, followed by the old value of each slot that the filter reads anew.
enum EntryPart : uint8_t { entry_behaviour, entry_filter, entry_rejects, entry_is_env, entry_old_values };

}  // namespace

BlockTables::BlockTables(Model& model, const Encoding& encoding)
    : model_(&model),
      encoding_(&encoding),
      words_(encoding.layout().block_bits / 64),
      block_rank_(model.slots(), -1),
      lane_order_([&model, order = natural_order(model.terms())](int input) {
        return model.inputs().is_before(input) ? order(input) : -1;
      }),
      lane_digits_(model.slots()),
      predicates_(model.terms(), block_order(), [this](TermRef term) { return lanes_where(term); }),
      lane_moves_(model.terms(), lane_order_, [this](TermRef entry) { return filtered_moves(entry); }),
      block_moves_(model.terms(), block_order(), [this](TermRef entry) { return block_moves(entry); }) {
  for (const int slot : encoding.layout().block_slots) block_rank_[slot] = lane_order_(slot);
  all_lanes_ = stripes(0, encoding.layout().lanes, encoding.layout().lanes);
}

InputRank BlockTables::block_order() const {
  return [this](int input) { return model_->inputs().is_before(input) ? block_rank_[input] : -1; };
}

// Equal masks are stored once, which keeps them in the cache.
Mask BlockTables::store(const Words& words) {
  const size_t bytes = words_ * sizeof(uint64_t);
  auto found = stored_.find(std::string_view(reinterpret_cast<const char*>(words.data()), bytes));
  if (found == stored_.end()) {
    void* copy = std::memcpy(model_->terms().allocate(bytes, 64), words.data(), bytes);
    found = stored_.emplace(static_cast<const char*>(copy), bytes).first;
  }
  Mask mask{reinterpret_cast<const uint64_t*>(found->data())};
  for (size_t i = 0; i < words_; ++i) mask.occupied |= Chunks{words[i] != 0} << (i / chunk_words);
  return mask;
}

Mask BlockTables::stripes(uint64_t first, uint64_t width, uint64_t period) {
  Words words(words_);
  for (; first < encoding_->layout().lanes; first += period) {
    for (uint64_t lane = first; lane < first + width; ++lane)
      words[lane / 64] |= bit(static_cast<int>(lane % 64));
  }
  return store(words);
}

Mask BlockTables::lanes_with(int slot, Digit first, Digit last) {
  Mask& mask = by_digit_[{slot, first, last}];
  const Key weight = encoding_->weight(slot);
  if (mask.words == nullptr)
    mask = stripes(first * weight, (last - first + 1) * weight, model_->radix(slot) * weight);
  return mask;
}

Mask BlockTables::lanes_where(TermRef term) {
  if (const auto found = by_term_.find(term->id); found != by_term_.end()) return found->second;
  Terms& terms = model_->terms();
  const uint64_t* all = all_lanes_.words;
  Words words(words_);
  if (term->is_true() || term->form == Term::Form::conjunction) {
    std::copy_n(all, words_, words.begin());
    for (const TermRef part : term->operands)
      intersect(words.data(), words.data(), lanes_where(part).words, all_chunks());
  } else if (term->is_false() || term->form == Term::Form::disjunction) {
    for (const TermRef part : term->operands)
      unite(words.data(), words.data(), lanes_where(part).words, all_chunks());
  } else if (term->form == Term::Form::negation) {
    subtract(words.data(), all, lanes_where(term->operands[0]).words, all_chunks());
  } else {
    const int slot = first_input(terms, term, lane_order_);
    Words part(words_);
    for (Digit digit = 0; digit < model_->radix(slot); ++digit) {
      const Mask given = lanes_where(terms.assign(term, slot, model_->inputs().domain(slot)[digit]));
      const Mask having = lanes_with(slot, digit);
      unite(words.data(), words.data(), part.data(),
            intersect(part.data(), given.words, having.words, given.occupied & having.occupied));
    }
  }
  return by_term_[term->id] = store(words);
}

BlockTables::Table BlockTables::table(const Actor& actor, TermRef filter, Rejects rejects) {
  Terms& terms = model_->terms();
  const bool whole = rejects == Rejects::move && !filter->is_true();
  std::vector<TermRef> entry{actor.behaviour, filter, terms.constant(whole ? 1 : 0),
                             terms.constant(actor.is_env() ? 1 : 0)};
  for (const int input : terms.inputs_of(filter)) {
    if (!model_->inputs().is_after(input)) continue;
    entry.insert(entry.end(), {terms.constant(input), terms.input(model_->inputs().slot(input))});
  }
  return {&block_moves_, block_moves_.root(terms.make(Term::Form::tuple, 0, entry))};
}

Moves BlockTables::filtered_moves(TermRef entry) {
  const Inputs& inputs = model_->inputs();
  const std::span<const TermRef> parts = entry->operands;
  Moves result = moves_of(model_->terms(), parts[entry_behaviour], model_->sure());
  for (Move& move : result.moves) {
    const auto rejected = [&](const Outcome& outcome) {
      return evaluate(parts[entry_filter], [&](int input) -> Value {
               if (inputs.is_label(input)) {
                 const int action = inputs.action(input);
                 return action < 0 ? 1 - parts[entry_is_env]->value
                                   : std::count(move.actions.begin(), move.actions.end(), action);
               }
               size_t i = entry_old_values;
               while (parts[i]->value != input) i += 2;
               const Domain& domain = inputs.domain(input);
               const auto old = static_cast<Digit>(domain.position(parts[i + 1]->value).value());
               return domain[outcome.digit_after(inputs.slot(input), old)];
             }) == 0;
    };
    const auto kept = std::remove_if(move.outcomes.begin(), move.outcomes.end(), rejected);
    const bool whole_move = kept != move.outcomes.end() && parts[entry_rejects]->is_true();
    move.outcomes.erase(whole_move ? move.outcomes.begin() : kept, move.outcomes.end());
  }
  std::erase_if(result.moves, [](const Move& move) { return move.outcomes.empty(); });
  return result;
}

// Pushes masks down the entry's diagram over the lane slots, a level at a time so that paths merge.
BlockMoves BlockTables::block_moves(TermRef entry) {
  std::map<std::pair<int64_t, uint32_t>, std::pair<const Node*, Words>> open;
  const auto lanes_of = [&](const Node* node) -> Words& {
    const int64_t level = node->is_leaf() ? std::numeric_limits<int64_t>::max() : lane_order_(node->input);
    return open.try_emplace({level, node->term->id}, node, words_).first->second.second;
  };
  std::copy_n(all_lanes_.words, words_, lanes_of(lane_moves_.root(entry)).begin());

  Groups groups;
  Words part(words_);
  for (; !open.empty(); open.erase(open.begin())) {
    const auto& [node, lanes] = open.begin()->second;
    if (node->is_leaf()) {
      for (const Move& move : Diagram<Moves>::leaf(node).moves) {
        std::vector<int> written;
        for (const Outcome& outcome : move.outcomes) {
          for (const Write& write : outcome.writes) {
            if (block_rank_[write.slot] < 0 && std::count(written.begin(), written.end(), write.slot) == 0)
              written.push_back(write.slot);
          }
        }
        add_move(move, written, lanes, groups);
      }
      continue;
    }
    for (Digit digit = 0; digit < model_->radix(node->input); ++digit) {
      const Mask having = lanes_with(node->input, digit);
      const Chunks occupied = intersect(part.data(), lanes.data(), having.words, having.occupied);
      if (occupied == 0) continue;
      Words& below = lanes_of(lane_moves_.child(node, digit));
      unite(below.data(), below.data(), part.data(), occupied);
    }
  }
  return store(groups, entry->operands[entry_is_env]->is_true());
}

BlockMoves BlockTables::store(const Groups& groups, bool is_env) {
  Terms& terms = model_->terms();
  BlockMoves moves;
  for (const auto& [outcomes, group] : groups) {
    const auto& [words, action_bits] = group;
    if (std::ranges::any_of(outcomes, [](const auto& outcome) { return !outcome.writes.empty(); })) {
      moves.writing.push_back({store(words), action_bits, outcomes});
      moves.outcomes += outcomes.size();
      continue;
    }
    const std::span shifts(
        static_cast<int64_t*>(terms.allocate(outcomes.size() * sizeof(int64_t), alignof(int64_t))),
        outcomes.size());
    std::ranges::transform(outcomes, shifts.begin(), &BlockMove::Outcome::shift);
    moves.inner.push_back(
        {{store(words), nullptr, shifts}, action_bits, is_env, std::ranges::count(shifts, 0) != 0});
  }
  terms.charge(moves.writing.size() * sizeof(BlockMove) + moves.inner.size() * sizeof(Single));
  return moves;
}

// A shift depends on the old digits of the lane slots that are written, so the lanes are split by those.
void BlockTables::add_move(const Move& move, std::span<const int> written, const Words& lanes,
                           Groups& groups) {
  if (!written.empty()) {
    Words part(words_);
    for (Digit digit = 0; digit < model_->radix(written[0]); ++digit) {
      lane_digits_[written[0]] = digit;
      if (intersect(part.data(), lanes.data(), lanes_with(written[0], digit).words, all_chunks()) == 0)
        continue;
      add_move(move, written.subspan(1), part, groups);
    }
    return;
  }
  SmallVector<BlockMove::Outcome, 1> outcomes;
  for (const Outcome& outcome : move.outcomes) {
    BlockMove::Outcome& shifted = outcomes.emplace_back();
    for (const Write& write : outcome.writes) {
      if (block_rank_[write.slot] >= 0) {
        shifted.writes.push_back(write);
      } else {
        shifted.shift += (int64_t{write.digit} - lane_digits_[write.slot]) *
                         static_cast<int64_t>(encoding_->weight(write.slot));
      }
    }
  }
  std::sort(outcomes.begin(), outcomes.end());
  outcomes.erase(std::unique(outcomes.begin(), outcomes.end()), outcomes.end());
  auto& [group, action_bits] = groups.try_emplace(outcomes, words_, 0).first->second;
  unite(group.data(), group.data(), lanes.data(), all_chunks());
  action_bits |= move.action_bits;
}

}  // namespace stabcheck
