#include "checker/sieve/slice.hpp"

#include <algorithm>

namespace stabcheck {

Slice::Slice(const Model& model, const DenseLayout& layout, Cluster* sharers)
    : cluster(sharers),
      rank(cluster == nullptr ? 0 : cluster->rank()),
      ranks(cluster == nullptr ? 1 : cluster->size()),
      words(layout.block_bits / 64),
      blocks(layout.blocks),
      period(blocks) {
  // Enough stripes to fill the ranks' pipeline, as long as they can be cut evenly. More would mean more
  // loans.
  const uint64_t plenty = uint64_t{4} * ranks;
  for (auto slot = layout.block_slots.rbegin(); ranks > 1 && slot != layout.block_slots.rend(); ++slot) {
    if (stripes >= plenty || period / model.radix(*slot) < plenty) break;
    stripes *= model.radix(*slot);
    period /= model.radix(*slot);
  }
  first = first_of(rank);
  width = first_of(rank + 1) - first;
  count = stripes * width;
  room = ranks == 1 ? 0 : std::min(blocks, std::clamp<uint64_t>(count / 64, 512, 16384));
}

}  // namespace stabcheck
