// Images and fixpoints over bitsets, a block at a time and in place. Operation says what each does.
#pragma once

#include "checker/sieve/sweeper.hpp"

namespace stabcheck {

struct Fixpoint {
  BlockTables& tables;
  const Slice& slice;
  const Operation& operation;
  std::function<void()> after_sweep;

  void add_sources() const;
  void grow_backward() const;
  void grow_forward() const;
  bool shrink(BlockOrbits* orbits) const;  // may be null
};

}  // namespace stabcheck
