#include "core/support/budget.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/support/error.hpp"

namespace stabcheck {

Budget::Budget(uint64_t bytes, std::optional<Clock::duration> timeout) : limit_(bytes) {
  if (timeout) deadline_ = Clock::now() + *timeout;
}

void Budget::poll() const {
  if (interrupted_.load(std::memory_order_relaxed)) throw CutShort("interrupted");
  if (deadline_ && Clock::now() > *deadline_) throw CutShort("the time limit was reached");
}

uint64_t Budget::available() const { return limit_ - std::min(limit_, used_.load()); }

void Budget::begin(std::string activity, uint64_t total) {
  const std::lock_guard lock(mutex_);
  progress_ = {std::move(activity), 0, total, Clock::now()};
  done_ = 0;
}

void Budget::advance(uint64_t configurations) {
  done_.fetch_add(configurations, std::memory_order_relaxed);
  poll();
}

Budget::Progress Budget::progress() const {
  const std::lock_guard lock(mutex_);
  Progress now = progress_;
  now.done = done_;
  return now;
}

Reservation::Reservation(Budget& budget, std::string_view what, uint64_t bytes)
    : budget_(&budget), what_(what) {
  resize(bytes);
}

Reservation::Reservation(Reservation&& other) noexcept
    : budget_(other.budget_), what_(other.what_), bytes_(std::exchange(other.bytes_, 0)) {}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(what_, other.what_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

Reservation::~Reservation() {
  if (bytes_ != 0) budget_->used_ -= bytes_;
}

void Reservation::resize(uint64_t bytes) {
  uint64_t used = budget_->used_.load();
  uint64_t others = 0;
  do {
    others = used - bytes_;
    if (bytes > bytes_ && bytes > budget_->limit_ - others) {
      throw CutShort(fmt::format("needs at least {} of memory for {}, and the limit is {}",
                                 format_bytes(static_cast<double>(others) + static_cast<double>(bytes)),
                                 what_, format_bytes(static_cast<double>(budget_->limit_))));
    }
  } while (!budget_->used_.compare_exchange_weak(used, others + bytes));
  bytes_ = bytes;
}

void require_memory(Budget* budget, std::string_view what, double bytes) {
  if (budget != nullptr) Reservation(*budget, what).resize(static_cast<uint64_t>(bytes));
}

std::string format_bytes(double bytes) {
  constexpr std::array units = {"B", "KB", "MB", "GB", "TB", "PB", "EB"};
  size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, units.at(unit));
}

}  // namespace stabcheck
