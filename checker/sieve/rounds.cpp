#include "checker/sieve/rounds.hpp"

#include <algorithm>

namespace stabcheck {

// A block's wants only grow from one try to the next, so it is done in the end.
void Rounds::defer(uint64_t turn, const std::vector<uint64_t>& wanted) {
  Deferred entry{turn, wanted};
  const auto earlier = std::ranges::lower_bound(admitted_, turn, {}, &Deferred::turn);
  if (earlier != admitted_.end() && earlier->turn == turn)
    entry.wanted.insert(entry.wanted.end(), earlier->wanted.begin(), earlier->wanted.end());
  std::ranges::sort(entry.wanted);
  entry.wanted.erase(std::unique(entry.wanted.begin(), entry.wanted.end()), entry.wanted.end());
  const std::lock_guard lock(mutex_);
  deferred_.push_back(std::move(entry));
  if (deferred_.size() > slice_->room / 2) crowded_ = true;
}

uint64_t Rounds::first_open_turn() const {
  uint64_t turn = has_retries() ? admitted_[retried_].turn : next_;
  for (const Deferred& entry : deferred_) turn = std::min(turn, entry.turn);
  return turn;
}

void Rounds::work(const TakeTurns& take_turns) {
  // A collective takes longer among more ranks.
  const auto round_time = std::chrono::microseconds(250) * std::min(slice_->ranks, 16);
  const auto is_late = [deadline = Budget::Clock::now() + round_time] {
    return Budget::Clock::now() > deadline;
  };
  retried_ += take_turns(
      admitted_.size() - retried_, [&](uint64_t i) { return admitted_[retried_ + i].turn; }, is_late);
  if (has_retries() || crowded_ || next_ >= limit_) return;
  next_ += take_turns(
      limit_ - next_, [&](uint64_t i) { return next_ + i; }, [&] { return crowded_ || is_late(); });
}

void Rounds::admit_deferred() {
  halo_.renew();
  admitted_.clear();
  retried_ = 0;
  std::ranges::sort(deferred_, {}, &Deferred::turn);
  for (; !deferred_.empty() && halo_.admit(deferred_[0].wanted); deferred_.pop_front())
    admitted_.push_back(std::move(deferred_[0]));
  if (admitted_.empty() && !deferred_.empty())
    throw CutShort("the steps of one block lead to more blocks than a rank can borrow");
  crowded_ = deferred_.size() > slice_->room / 2;
}

// Tells whether any rank has work left.
bool Rounds::confer(std::optional<int> ahead) {
  const bool renews = !has_retries();
  std::vector<std::string> messages(slice_->ranks);
  if (renews) {
    halo_.write_returns(messages);
    admit_deferred();
    halo_.write_requests(messages);
  }
  BlockVersions* versions = halo_.versions();
  const uint64_t open = first_open_turn();
  const uint64_t pieces_done = open >= slice_->count ? slice_->stripes : open / slice_->width;
  const std::string state = to_bytes(pieces_done, has_retries(), renews && halo_.lacks_blocks(),
                                     versions == nullptr ? std::vector<uint64_t>() : versions->take_news());
  for (std::string& message : messages) message.insert(0, state);
  messages = slice_->cluster->confer(std::move(messages));

  bool unfinished = false;
  bool any_retries = false;
  bool any_borrows = false;
  std::vector<std::string_view> for_halo;
  for (int rank = 0; rank < slice_->ranks; ++rank) {
    ByteReader reader{messages[rank]};
    const auto pieces = reader.next<uint64_t>();
    unfinished = unfinished || pieces < slice_->stripes;
    if (rank == ahead) limit_ = std::min(slice_->stripes, pieces + 1) * slice_->width;
    any_retries = reader.next<bool>() || any_retries;
    any_borrows = reader.next<bool>() || any_borrows;
    const auto news = reader.next<std::vector<uint64_t>>();
    if (versions != nullptr && rank != slice_->rank) versions->learn(news);
    for_halo.push_back(reader.bytes);
  }
  halo_.serve(for_halo, any_borrows, renews);
  // No block may have two turns open, as two threads could take them at once.
  if (versions != nullptr && next_ >= slice_->count) limit_ = unfinished ? open + slice_->count : next_;
  return unfinished || any_retries;
}

void Rounds::sweep(std::optional<int> ahead, const TakeTurns& take_turns) {
  next_ = 0;
  limit_ = ahead ? slice_->width : slice_->count;
  do {
    work(take_turns);
  } while (confer(ahead));
}

}  // namespace stabcheck
