// A sweep in a cluster. It goes in short rounds of equal time, so that no rank waits long for one whose
// blocks are heavier. Between rounds the ranks tell each other what has changed, and lend blocks. A visit
// that lacks a block is repeated once it is there.
//
// A rank's "turns" count its visits. In a fixpoint, a rank that is through early goes round again until all
// are, so the turns may go past the number of its blocks.
#pragma once

#include <deque>

#include "checker/sieve/halo.hpp"

namespace stabcheck {

class Rounds {
 public:
  // Takes the turns turn_at(0), turn_at(1), ... up to `count` of them, or until `pause` says so. Returns how
  // many.
  using TakeTurns = std::function<uint64_t(uint64_t count, const std::function<uint64_t(uint64_t)>& turn_at,
                                           const std::function<bool()>& pause)>;

  explicit Rounds(const Slice& slice) : slice_(&slice), halo_(slice) {}

  Halo& halo() { return halo_; }

  // Collective. `ahead` is the rank whose pieces come before this one's, if the order matters.
  void sweep(std::optional<int> ahead, const TakeTurns& take_turns);
  // During a visit, on any thread.
  void defer(uint64_t turn, const std::vector<uint64_t>& wanted);

 private:
  struct Deferred {
    uint64_t turn;
    std::vector<uint64_t> wanted;
  };

  bool has_retries() const { return retried_ < admitted_.size(); }
  uint64_t first_open_turn() const;
  void work(const TakeTurns& take_turns);
  void admit_deferred();
  bool confer(std::optional<int> ahead);

  const Slice* slice_;
  Halo halo_;
  uint64_t next_ = 0;   // the first turn that has not been tried
  uint64_t limit_ = 0;  // the first that has to wait
  std::mutex mutex_;
  std::deque<Deferred> deferred_;
  std::atomic<bool> crowded_ = false;  // so many are deferred that one loan may not serve them
  std::vector<Deferred> admitted_;     // ascending
  size_t retried_ = 0;                 // so many of them
};

}  // namespace stabcheck
