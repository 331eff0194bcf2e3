#include "checker/sieve/reliance.hpp"

#include <algorithm>

namespace stabcheck {

Reliance::Reliance(const Slice& slice, Budget& budget, BlockOrbits* orbits, uint64_t* set)
    : slice_(&slice),
      orbits_(orbits),
      set_(set),
      versions_(slice, budget),
      records_(slice.count, budget, "the sieve's work list") {}

bool Reliance::is_due(const BlockVisit& visit) {
  Record& entry = records_[visit.place];
  if (entry.is_complete) {
    uint32_t sum = 0;
    for (int i = 0; i < entry.count; ++i) sum += versions_.of(entry.blocks[i]);
    if (sum == entry.sum) return false;
  }
  entry.sum = 0;
  entry.count = 0;
  entry.is_complete = slice_->blocks <= std::numeric_limits<uint32_t>::max();
  return true;
}

void Reliance::add(Record& entry, uint64_t block) {
  const uint64_t leader = orbits_ == nullptr ? block : orbits_->leader(block);
  if (entry.is_complete &&
      std::count(entry.blocks.begin(), entry.blocks.begin() + entry.count, leader) == 0) {
    entry.is_complete = entry.count < entry.blocks.size();
    if (entry.is_complete) {
      entry.blocks[entry.count++] = static_cast<uint32_t>(leader);
      entry.sum += versions_.of(leader);
    }
  }
  update(block);
}

}  // namespace stabcheck
