// The time and memory that a job may use. Every member function may be called from any thread.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace stabcheck {

class Budget {
 public:
  using Clock = std::chrono::steady_clock;

  struct Progress {
    std::string activity;
    uint64_t done = 0;   // configurations
    uint64_t total = 0;  // 0 where it is not known
    Clock::time_point began;
  };

  explicit Budget(uint64_t bytes = uint64_t{4} << 30, std::optional<Clock::duration> timeout = {});

  // Throws CutShort once the time is up or interrupt() has been called. Costs one look at the clock.
  void poll() const;
  // Safe in a signal handler.
  void interrupt() { interrupted_.store(true); }

  uint64_t limit() const { return limit_; }
  uint64_t available() const;

  // For the progress line. advance() also polls.
  void begin(std::string activity, uint64_t total);
  void advance(uint64_t configurations);
  Progress progress() const;

 private:
  friend class Reservation;

  uint64_t limit_;
  std::optional<Clock::time_point> deadline_;
  std::atomic<uint64_t> used_ = 0;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> interrupted_ = false;
  mutable std::mutex mutex_;
  Progress progress_;
};

// Memory charged to a budget until this object dies. Reserve before allocating.
class Reservation {
 public:
  Reservation() = default;
  // `what` names the structure in the message, and outlives this object.
  Reservation(Budget& budget, std::string_view what, uint64_t bytes = 0);
  Reservation(Reservation&& other) noexcept;
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation();

  // Throws CutShort, with the size, if that would exceed the budget.
  void resize(uint64_t bytes);
  void grow(uint64_t bytes) { resize(bytes_ + bytes); }

 private:
  Budget* budget_ = nullptr;
  std::string_view what_;
  uint64_t bytes_ = 0;
};

// For what is built before any search: throws CutShort unless the budget, if there is one, has this much
// left.
void require_memory(Budget* budget, std::string_view what, double bytes);

// "1.2 GB"
std::string format_bytes(double bytes);

}  // namespace stabcheck
