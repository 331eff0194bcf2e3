// The sieve's vector code, chosen at run time by Highway. A block is at most 128 chunks of 1,024 bits, and
// `Chunks` says which of them are to be looked at or hold anything.
//
// These read words that other threads may be writing, and are not instrumented by ThreadSanitizer. That is
// harmless, as within a fixpoint each bit changes once: a stale bit is seen again on the next sweep.
#pragma once

#include <bit>
#include <boost/align/aligned_allocator.hpp>
#include <cstdint>
#include <span>
#include <vector>

namespace stabcheck {

using Chunks = __uint128_t;
inline constexpr int most_chunks = 128;
inline constexpr int chunk_words = 16;

// Those of a block of this many words.
inline Chunks chunks_of(size_t words) { return ~Chunks{0} >> (most_chunks - words / chunk_words); }

// Of the first chunk.
inline size_t first_word(Chunks chunks) {
  const auto low = static_cast<uint64_t>(chunks);
  return size_t{chunk_words} *
         (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(chunks >> 64)));
}

// Calls visit(its first word) on each.
template <class Visit>
void for_each_chunk(Chunks chunks, const Visit& visit) {
  for (; chunks != 0; chunks &= chunks - 1) visit(first_word(chunks));
}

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

// Each works on half of a block: the chunks of `todo`, counted from the word `base`.
struct Kernels {
  struct Struck {
    uint64_t hit;
    uint64_t emptied;
  };
  using Combine = uint64_t(uint64_t* out, const uint64_t* a, const uint64_t* b, uint64_t todo, size_t base);
  static constexpr size_t second_half = size_t{64} * chunk_words;

  Struck (*strike)(uint64_t* open, const BlockStep&, const Landing&, uint64_t* gains, uint64_t todo,
                   size_t base);
  Combine* intersect;
  Combine* subtract;
  Combine* unite;
};

// A call may handle one chunk, so the processor is asked only once what it can do.
extern const Kernels kernels;

// Clears the lanes of `open` from which the step lands as it should; `live` are its non-empty chunks. Adds
// those lanes to `gains`, if that is set; the step may land there too. Returns the chunks that had any.
inline Chunks transfer(uint64_t* open, Chunks& live, const BlockStep& step, Landing landing,
                       uint64_t* gains) {
  const Chunks todo = live & step.lanes.occupied;
  const Kernels::Struck low = kernels.strike(open, step, landing, gains, todo, 0);
  Kernels::Struck high{};
  if (todo >> 64 != 0) high = kernels.strike(open, step, landing, gains, todo >> 64, Kernels::second_half);
  live &= ~(Chunks{high.emptied} << 64 | low.emptied);
  return Chunks{high.hit} << 64 | low.hit;
}

inline bool strike(uint64_t* open, Chunks& live, const BlockStep& step, Landing landing) {
  return transfer(open, live, step, landing, nullptr) != 0;
}

// Each writes the given chunks of `out`, and returns those of them that are not empty.
inline Chunks combine(Kernels::Combine* kernel, uint64_t* out, const uint64_t* a, const uint64_t* b,
                      Chunks chunks) {
  const uint64_t low = kernel(out, a, b, chunks, 0);
  return chunks >> 64 == 0 ? low : Chunks{kernel(out, a, b, chunks >> 64, Kernels::second_half)} << 64 | low;
}
inline Chunks intersect(uint64_t* out, const uint64_t* a, const uint64_t* b, Chunks chunks) {
  return combine(kernels.intersect, out, a, b, chunks);
}
inline Chunks subtract(uint64_t* out, const uint64_t* a, const uint64_t* b, Chunks chunks) {
  return combine(kernels.subtract, out, a, b, chunks);
}
inline Chunks unite(uint64_t* out, const uint64_t* a, const uint64_t* b, Chunks chunks) {
  return combine(kernels.unite, out, a, b, chunks);
}

}  // namespace stabcheck
