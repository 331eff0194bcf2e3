// The sieve's vector code, chosen at run time by Highway. A block is at most 64 chunks of 1,024 bits, and a
// word of `Chunks` says which of them are to be looked at or hold anything.
//
// These read words that other threads may be writing, and are not instrumented by ThreadSanitizer. That is
// harmless, as within a fixpoint each bit changes once: a stale bit is seen again on the next sweep.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace stabcheck {

using Chunks = uint64_t;
inline constexpr int chunk_words = 16;

// Room for lanes, in which no vector straddles two cache lines.
using Scratch = std::vector<uint64_t, boost::alignment::aligned_allocator<uint64_t, 64>>;

// Some lanes of a block. Words outside the occupied chunks may hold anything.
struct Mask {
  const uint64_t* words = nullptr;
  Chunks occupied = 0;
};

// Where a step has to end. Both point at the stepping block's own place in a bitset, and either may be null.
struct Landing {
  const uint64_t* all = nullptr;   // holds every outcome
  const uint64_t* some = nullptr;  // holds at least one
};

// One choice of the daemon, in many configurations at once.
struct BlockStep {
  Mask lanes;
  const uint64_t* also = nullptr;    // if set, only these of them
  std::span<const int64_t> offsets;  // what each outcome adds to the key
  bool leaves = false;               // some outcome is in another block
};

struct Kernels {
  using Combine = Chunks(uint64_t*, const uint64_t*, const uint64_t*, Chunks);

  Chunks (*strike)(uint64_t*, Chunks&, const BlockStep&, Landing, uint64_t*);
  Combine* intersect;
  Combine* subtract;
  Combine* unite;
};

// A call may handle one chunk, so the processor is asked only once what it can do.
extern const Kernels kernels;

// Clears the lanes of `open` from which the step lands as it should; `live` are its non-empty chunks.
// Tells whether there were any.
inline bool strike(uint64_t* open, Chunks& live, const BlockStep& step, Landing landing) {
  return kernels.strike(open, live, step, landing, nullptr) != 0;
}

// The same, and adds those lanes to `gains`, where the step may also land. Returns the chunks that had any.
inline Chunks transfer(uint64_t* open, Chunks& live, const BlockStep& step, Landing landing, uint64_t* gains) {
  return kernels.strike(open, live, step, landing, gains);
}

// Each writes the given chunks of `out`, and returns those of them that are not empty.
inline Chunks intersect(uint64_t* out, const uint64_t* a, const uint64_t* b, Chunks chunks) {
  return kernels.intersect(out, a, b, chunks);
}
inline Chunks subtract(uint64_t* out, const uint64_t* a, const uint64_t* b, Chunks chunks) {
  return kernels.subtract(out, a, b, chunks);
}
inline Chunks unite(uint64_t* out, const uint64_t* a, const uint64_t* b, Chunks chunks) {
  return kernels.unite(out, a, b, chunks);
}

}  // namespace stabcheck
