// The few primitives on bitsets of which the sieve is made, as data: so that they can run here or on many
// ranks, and so that a checkpoint can say what it belongs to.
#pragma once

#include "checker/space/key_set.hpp"
#include "checker/space/selections.hpp"

namespace stabcheck {

// Of a Renaming, what acts on configurations.
struct SlotRenaming {
  std::vector<int> slot;
  std::vector<std::vector<Digit>> digit;
};

STABCHECK_MEMBERS(SlotRenaming, slot, digit)

// What becomes of a move with draws when a formula rejects some of its outcomes.
enum class Rejects : uint8_t { outcome, move };

// The steps on which a formula about the old configuration and one process, the focus, holds.
struct Steps {
  const Selections* selections = nullptr;  // not the synchronous daemon's
  TermRef local = nullptr;
  int focus = nil;
  Rejects rejects = Rejects::outcome;
  bool with_daemon = true;
  bool with_env = true;
  int required = nil;  // only the daemon steps that select this process
  // A move that may change nothing only adds outcomes to the others', which cannot help the daemon to stay in
  // a set.
  bool lingering_alone = false;
};

// "The scope" is the configurations of `among` in which `formula` holds. A null set stands for all
// configurations.
struct Operation {
  enum class Code : uint8_t {
    add,     // the scope to `set`
    remove,  // the scope from `set`, except those in `some` (null: none); the result is whether there were
             // any
    count,   // the scope's configurations that are in `all`
    meets,   // whether the scope has any
    // Adds to `set` those of the scope that have a step with every outcome in `all` and one in `some`.
    add_sources,
    grow_backward,  // the least fixpoint of that, with `set` as `some`
    grow_forward,   // adds all that `set` reaches
    // Keeps the configurations from which the daemon can stay in `set` for ever, whatever the draws, and
    // without ending in a cycle of env steps inside a block. The result is whether any are left; if not,
    // `set` is spoilt.
    shrink,
    // Finds the orbits of blocks under `generators`, which serve until the next `shrink`. The result is their
    // number.
    find_orbits,
  };

  Code code = Code::add;
  KeySet* set = nullptr;
  TermRef formula = nullptr;
  const KeySet* among = nullptr;
  Steps steps;
  const KeySet* all = nullptr;
  const KeySet* some = nullptr;
  bool by_orbits = false;  // `add` fills only the leaders, and `shrink` needs only those
  std::vector<SlotRenaming> generators;
};

class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual KeySet empty_set() = 0;
  virtual uint64_t run(const Operation& operation) = 0;
  virtual std::string summary() = 0;  // for -v; may be empty
};

// All but the sets.
std::string encode_operation(const Operation& operation);
Operation decode_operation(Terms& terms, std::string_view bytes, Selections& selections);
// The same for equal operations, in whatever order their terms were made.
std::string fingerprint(const Operation& operation);

}  // namespace stabcheck
