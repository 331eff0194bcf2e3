// The dense engine's fast path: set algebra on bitsets, hundreds of configurations to an instruction.
//
// The sieve answers nothing itself. Each result is a superset of the configurations that can matter, and the
// general analyses take what is left, which is usually nothing. Under the synchronous daemon, whose steps
// have no offsets in common, it only applies formulas about one configuration.
#pragma once

#include "checker/sieve/block_engine.hpp"

namespace stabcheck {

// A null set stands for all configurations. For one thread; each call uses all cores.
class Sieve {
 public:
  // The cluster is used if the encoding's layout is partitioned. The sieve must outlive its sets.
  Sieve(Model& model, const Encoding& encoding, Cluster* cluster, const CheckpointStore* checkpoints);

  bool is_partitioned() const { return local_ == nullptr; }
  std::string summary() { return executor_->summary(); }

  // Exact, for a formula about one configuration.
  KeySet where(const KeySet* among, TermRef formula, bool only_leaders = false);
  bool meets(const KeySet* among, TermRef formula);
  uint64_t count(TermRef formula, const KeySet* among = nullptr, const KeySet* also_in = nullptr);
  KeySet few_where(const KeySet* among, TermRef formula);  // hashed; not when partitioned
  void add_set(KeySet& set, const KeySet& other);
  void subtract_set(KeySet& set, const KeySet& other);

  // Those of the set from which env steps and then one daemon step can all stay in it. Exact.
  KeySet outlasting(const KeySet& set, const Selections& selections);

  // Those of `among` that may have a step on which the formula holds and that ends in `into`.
  KeySet sources(const KeySet* among, TermRef formula, const KeySet* into, const Selections& selections);

  // Adds those of `among` that may reach the set by such steps. Exact where the formula is about one
  // configuration.
  void add_ancestors(KeySet& set, const KeySet* among, TermRef formula, const Selections& selections);
  void add_descendants(KeySet& set, const Selections& selections);

  struct Cycles {
    TermRef waiting;
    TermRef recurring;  // may be null
    Fairness fairness;
    const Selections* daemon;
    const Selections* serial;  // fewer selections that do as well unless fairness is strong; may be `daemon`
    bool reduce;
    bool by_orbits;  // find_orbits() has just found some that preserve `among` and `waiting`
  };
  // Those of `among` that may lie in a bad end component: the fixpoint of Emerson and Lei (1986), with draws.
  // Nothing if there are none.
  std::optional<KeySet> recurrent(const KeySet* among, const Cycles& cycles);

  // The number of orbits of blocks under the symmetries that preserve these formulas, or 0 if none is found.
  uint64_t find_orbits(std::span<const TermRef> formulas, int fixed, int64_t effort);

 private:
  class Trimming;

  Model* model_;
  const Encoding* encoding_;
  std::unique_ptr<Executor> executor_;
  BlockEngine* local_ = nullptr;  // the executor, unless the space is partitioned
};

}  // namespace stabcheck
