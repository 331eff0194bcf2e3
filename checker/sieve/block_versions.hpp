// How often each block of the whole space has changed, as far as this rank knows.
#pragma once

#include <mutex>

#include "checker/sieve/slice.hpp"
#include "core/support/zeroed_array.hpp"

namespace stabcheck {

class BlockVersions {
 public:
  BlockVersions(const Slice& slice, Budget& budget)
      : has_listeners_(slice.ranks > 1), versions_(slice.blocks, budget, "the sieve's work list") {}

  // Any thread may call these two. A version is raised after the bits change, and read before them.
  uint32_t of(uint64_t block) { return std::atomic_ref(versions_[block]).load(std::memory_order_acquire); }
  void raise(uint64_t block) {
    std::atomic_ref(versions_[block]).fetch_add(1, std::memory_order_release);
    if (!has_listeners_) return;
    const std::lock_guard lock(mutex_);
    if (news_.empty() || news_.back() != block) news_.push_back(block);
  }

  // The blocks that this rank has changed since the last call, and those that another has.
  std::vector<uint64_t> take_news() { return std::exchange(news_, {}); }
  void learn(std::span<const uint64_t> news) {
    for (const uint64_t block : news) ++versions_[block];
  }

 private:
  bool has_listeners_;
  ZeroedArray<uint32_t> versions_;
  std::mutex mutex_;
  std::vector<uint64_t> news_;
};

}  // namespace stabcheck
