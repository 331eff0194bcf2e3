// Runs the sieve's operations on this process's slice, which without a cluster is the whole space. In a
// cluster every rank runs each operation at the same time, and all get the result for the whole.
#pragma once

#include "checker/sieve/block_orbits.hpp"
#include "checker/sieve/checkpoints.hpp"
#include "checker/sieve/slice.hpp"

namespace stabcheck {

class BlockEngine final : public Executor {
 public:
  BlockEngine(Model& model, const Encoding& encoding, Cluster* cluster, const CheckpointStore* checkpoints)
      : tables_(model, encoding), slice_(model, encoding.layout(), cluster), checkpoints_(checkpoints) {}

  BlockTables& tables() { return tables_; }
  const Slice& slice() const { return slice_; }

  KeySet empty_set() override { return {tables_.encoding(), tables_.model().budget(), slice_.set_words()}; }
  uint64_t run(const Operation& operation) override;
  std::string summary() override {
    return resumed_ == 0 ? "" : "fixpoints resumed from checkpoints: " + std::to_string(resumed_);
  }

  // visit(the block's first word in a set, the scope's lanes in it, scratch words), until it returns false.
  void for_each_mask(const Operation& scope, const std::function<bool(size_t, Mask, uint64_t*)>& visit);

 private:
  uint64_t run_on_masks(const Operation& operation);
  uint64_t run_fixpoint(const Operation& operation);
  uint64_t total(uint64_t part) const;
  uint64_t content_hash(const KeySet* set) const;

  BlockTables tables_;
  Slice slice_;
  const CheckpointStore* checkpoints_;
  std::optional<BlockOrbits> orbits_;
  int resumed_ = 0;
};

}  // namespace stabcheck
