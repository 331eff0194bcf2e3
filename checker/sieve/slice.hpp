// One rank's part of a dense space.
//
// The values of the leading processes number the stripes, and each rank holds the same range of every stripe:
// its piece. A sweep meets the stripes in order, so all ranks have work wherever the sweep's front is.
#pragma once

#include "checker/cluster/cluster.hpp"
#include "checker/space/encoding.hpp"

namespace stabcheck {

struct Slice {
  // With no cluster, the whole space.
  Slice(const Model& model, const DenseLayout& layout, Cluster* sharers);

  uint64_t first_of(int owner) const { return period * owner / ranks; }  // within a stripe
  int owner(uint64_t block) const { return static_cast<int>(((block % period + 1) * ranks - 1) / period); }
  uint64_t end_of_piece(uint64_t block) const { return block - block % period + first_of(owner(block) + 1); }
  bool holds(uint64_t block) const { return ranks == 1 || block % period - first < width; }

  // A bitset has this rank's blocks at the places from 0 to `count`, and then room for borrowed ones.
  uint64_t place(uint64_t block) const {
    return ranks == 1 ? block : block / period * width + block % period - first;
  }
  uint64_t block_at(uint64_t place) const {
    return ranks == 1 ? place : place / width * period + first + place % width;
  }
  uint64_t set_words() const { return (count + room) * words; }

  // Collective.
  int64_t total(int64_t part) const { return ranks == 1 ? part : cluster->sum(part); }

  Cluster* cluster;
  int rank;
  int ranks;
  uint64_t words;  // of a block
  uint64_t blocks;
  uint64_t stripes = 1;
  uint64_t period;  // blocks in a stripe
  uint64_t first;
  uint64_t width;  // blocks in a piece
  uint64_t count;
  uint64_t room;
};

}  // namespace stabcheck
