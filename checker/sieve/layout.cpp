#include "checker/sieve/layout.hpp"

#include <algorithm>

#include "checker/sieve/kernels.hpp"

namespace stabcheck {

DenseLayout blocked_layout(Model& model, uint64_t most_lanes) {
  constexpr uint64_t chunk = DenseLayout::chunk_bits;
  // Larger blocks mean fewer sweeps, for as long as two of them fit in the first-level cache. They also mean
  // larger masks and loans, which count where memory is very short.
  const double widest = std::clamp(static_cast<double>(model.budget().limit()) / 2048, 65536.0, 120000.0);
  if (most_lanes == 0)
    most_lanes = static_cast<uint64_t>(std::clamp(model.configurations() / 64, 1024.0, widest));
  most_lanes = std::min(most_lanes, most_chunks * chunk);

  // Env steps that stay inside a block are closed over in one visit. Small domains mean few distinct shifts.
  std::vector<bool> by_env(model.slots());
  for (const Actor& actor : model.actors()) {
    for (const int slot : actor.is_env() ? model.slots_written(actor) : std::vector<int>())
      by_env[slot] = true;
  }
  DenseLayout layout = unblocked_layout(model);
  std::vector<int> preferred = layout.block_slots;
  std::stable_sort(preferred.begin(), preferred.end(), [&](int a, int b) {
    return std::pair(!by_env[a], model.radix(a)) < std::pair(!by_env[b], model.radix(b));
  });
  for (const int slot : preferred) {
    // A block that is mostly padding wastes more than a large one costs.
    const uint64_t room = layout.lanes < chunk * 3 / 4 && most_lanes >= chunk ? 64 * chunk : most_lanes;
    if (layout.lanes * model.radix(slot) > room) continue;
    layout.lanes *= model.radix(slot);
    layout.blocks /= model.radix(slot);
    layout.lane_slots.push_back(slot);
    std::erase(layout.block_slots, slot);
  }
  layout.block_bits = (layout.lanes + chunk - 1) / chunk * chunk;
  return layout;
}

}  // namespace stabcheck
