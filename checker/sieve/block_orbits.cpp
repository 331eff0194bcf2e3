#include "checker/sieve/block_orbits.hpp"

#include <algorithm>
#include <numeric>

namespace stabcheck {

BlockOrbits::BlockOrbits(BlockTables& tables, const std::vector<SlotRenaming>& generators)
    : tables_(&tables),
      all_lanes_(tables.all_lanes().words),
      members_(tables.encoding().layout().blocks, tables.model().budget(), "the symmetries of the blocks") {
  const Encoding& encoding = tables.encoding();
  const DenseLayout& layout = encoding.layout();
  LaneRenaming identity;
  for (const int slot : layout.lane_slots) {
    std::vector<Digit>& digits = identity.emplace_back(tables.model().radix(slot));
    std::iota(digits.begin(), digits.end(), 0);
  }
  number(identity);

  std::vector<bool> seen(layout.blocks);
  std::vector<Digit> digits(tables.model().slots());
  std::vector<uint64_t> orbit;
  for (uint64_t first = 0; first < layout.blocks; ++first) {
    if (seen[first]) continue;
    if (++leader_count_ % 1024 == 0) tables.model().budget().poll();
    seen[first] = true;
    members_[first] = {static_cast<uint32_t>(first), 0, ~uint32_t{0}};
    orbit.assign(1, first);
    for (size_t i = 0; i < orbit.size(); ++i) {
      encoding.decode_block(orbit[i], digits.data());
      for (const SlotRenaming& generator : generators) {
        Key key = 0;
        for (const int slot : layout.block_slots)
          key += generator.digit[slot][digits[slot]] * encoding.weight(generator.slot[slot]);
        const uint64_t image = key / layout.block_bits;
        if (seen[image]) continue;
        seen[image] = true;
        members_[image] = {static_cast<uint32_t>(first), followed_by(members_[orbit[i]].renaming, generator),
                           0};
        orbit.push_back(image);
      }
    }
  }
}

uint32_t BlockOrbits::followed_by(uint32_t renaming, const SlotRenaming& generator) {
  const auto [entry, fresh] = products_.try_emplace({renaming, &generator});
  if (!fresh) return entry->second;
  LaneRenaming product = *renamings_[renaming];
  for (size_t i = 0; i < product.size(); ++i) {
    for (Digit& digit : product[i])
      digit = generator.digit[tables_->encoding().layout().lane_slots[i]][digit];
  }
  return entry->second = number(product);
}

// Values that move by the same distance share a mask and a shift, so a rotation needs two.
uint32_t BlockOrbits::number(const LaneRenaming& renaming) {
  const auto [entry, fresh] = numbers_.try_emplace(renaming, renamings_.size());
  if (!fresh) return entry->second;
  renamings_.push_back(&entry->first);
  std::vector<Stage>& stages = stages_.emplace_back();
  for (size_t i = 0; i < renaming.size(); ++i) {
    const std::vector<Digit>& image = renaming[i];
    if (std::is_sorted(image.begin(), image.end())) continue;
    const int slot = tables_->encoding().layout().lane_slots[i];
    Stage& stage = stages.emplace_back();
    for (Digit first = 0, last = 0; first < image.size(); first = ++last) {
      while (last + 1 < image.size() && image[last + 1] == image[last] + 1) ++last;
      const auto weight = static_cast<int64_t>(tables_->encoding().weight(slot));
      stage.emplace_back(tables_->lanes_with(slot, image[first], image[last]),
                         (int64_t{first} - image[first]) * weight);
    }
    tables_->model().terms().charge(64 * (stage.size() + 1));
  }
  return entry->second;
}

const uint64_t* BlockOrbits::image(uint64_t block, const uint64_t* of_leader) const {
  const Chunks all = tables_->all_chunks();
  thread_local Scratch scratch;
  scratch.resize(2 * tables_->words() + 4 * chunk_words);
  uint64_t* renamed = scratch.data() + 2 * chunk_words;  // shifted loads reach past its ends
  uint64_t* missing = renamed + tables_->words() + 2 * chunk_words;

  const uint64_t* source = of_leader;
  for (const Stage& stage : stages_[members_[block].renaming]) {
    Chunks live = intersect(missing, all_lanes_, all_lanes_, all);
    for (const auto& [lanes, offset] : stage) strike(missing, live, {lanes, nullptr, {&offset, 1}}, {source});
    subtract(renamed, all_lanes_, missing, all);
    source = renamed;
  }
  return source;
}

void BlockOrbits::copy_from_leader(uint64_t block, uint64_t* words, const uint64_t* of_leader,
                                   uint32_t version) {
  const std::lock_guard lock(locks_[block % locks_.size()]);
  Member& member = members_[block];
  if (std::atomic_ref(member.version).load() > version) return;
  const uint64_t* renamed = image(block, of_leader);
  intersect(words, renamed, renamed, tables_->all_chunks());
  std::atomic_ref(member.version).store(version + 1, std::memory_order_release);
}

}  // namespace stabcheck
