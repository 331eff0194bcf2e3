// Who decides what happens next.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace stabcheck {

// The random daemons draw the selection uniformly. They serve measures and simulation only.
enum class Daemon : uint8_t {
  distributed,
  central,
  locally_central,
  synchronous,
  random_central,
  random_distributed,
};

enum class Fairness : uint8_t { none, weak, strong };

inline constexpr std::array<std::string_view, 6> daemon_names = {
    "distributed", "central", "locally-central", "synchronous", "random-central", "random-distributed"};
inline constexpr std::array<std::string_view, 3> fairness_names = {"none", "weak", "strong"};

constexpr std::string_view name_of(Daemon daemon) { return daemon_names.at(static_cast<size_t>(daemon)); }
constexpr std::string_view name_of(Fairness fairness) {
  return fairness_names.at(static_cast<size_t>(fairness));
}
constexpr bool is_random(Daemon daemon) {
  return daemon == Daemon::random_central || daemon == Daemon::random_distributed;
}

struct Adversary {
  Daemon daemon = Daemon::distributed;
  Fairness fairness = Fairness::none;
  bool sure = false;  // it decides the protocol's draws too

  bool operator==(const Adversary&) const = default;
};

}  // namespace stabcheck
