#include "checker/sieve/kernels.hpp"

#include <array>

#include "core/support/bits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "checker/sieve/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace stabcheck::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<uint64_t, chunk_words>;
using Vector = hn::Vec<Tag>;

HWY_INLINE bool has_ones(Vector v) { return !hn::AllTrue(Tag(), hn::Eq(v, hn::Zero(Tag()))); }

// The bits that lie `offset` bits after those at `words`.
HWY_INLINE Vector load_shifted(const uint64_t* words, int64_t offset) {
  const uint64_t* from = words + (offset >> 6);
  const auto shift = static_cast<int>(offset & 63);
  const Vector low = hn::LoadU(Tag(), from);
  if (shift == 0) return low;
  return hn::Or(hn::ShiftRightSame(low, shift), hn::ShiftLeftSame(hn::LoadU(Tag(), from + 1), 64 - shift));
}

// A chunk that is not hit gets no store, on which the next shifted load would stall.
template <class Lands>
HWY_INLINE Kernels::Struck strike_where(uint64_t* open, const BlockStep& step, const Lands& lands,
                                        uint64_t* gains, uint64_t todo, size_t base) {
  const Tag tag;
  const uint64_t* lanes = step.lanes.words;
  const uint64_t* also = step.also != nullptr ? step.also : lanes;
  Kernels::Struck struck{};
  for (const int chunk : Ones(todo)) {
    const size_t first = base + static_cast<size_t>(chunk) * chunk_words;
    HWY_ALIGN std::array<uint64_t, chunk_words> hits;
    Vector any = hn::Zero(tag);
    for (size_t part = 0; part < chunk_words; part += hn::Lanes(tag)) {
      const size_t i = first + part;
      const Vector hit = hn::And(hn::And(hn::LoadU(tag, open + i), lands(i)),
                                 hn::And(hn::LoadU(tag, lanes + i), hn::LoadU(tag, also + i)));
      hn::Store(hit, tag, &hits[part]);
      any = hn::Or(any, hit);
    }
    if (!has_ones(any)) continue;
    Vector left = hn::Zero(tag);
    for (size_t part = 0; part < chunk_words; part += hn::Lanes(tag)) {
      const size_t i = first + part;
      const Vector hit = hn::Load(tag, &hits[part]);
      const Vector after = hn::Xor(hn::LoadU(tag, open + i), hit);
      hn::StoreU(after, tag, open + i);
      left = hn::Or(left, after);
      if (gains != nullptr) hn::StoreU(hn::Or(hn::LoadU(tag, gains + i), hit), tag, gains + i);
    }
    struck.hit |= bit(chunk);
    struck.emptied |= uint64_t{!has_ones(left)} << chunk;
  }
  return struck;
}

struct Anywhere {
  HWY_INLINE Vector operator()(size_t /*word*/) const { return hn::Not(hn::Zero(Tag())); }
};

struct OneOutcome {
  const uint64_t* target;
  int64_t offset;

  HWY_INLINE Vector operator()(size_t word) const { return load_shifted(target + word, offset); }
};

struct Outcomes {
  Landing landing;
  std::span<const int64_t> offsets;

  HWY_INLINE Vector operator()(size_t word) const {
    Vector lands = landing.some == nullptr ? hn::Not(hn::Zero(Tag())) : hn::Zero(Tag());
    for (size_t i = 0; landing.some != nullptr && i < offsets.size(); ++i) {
      lands = hn::Or(lands, load_shifted(landing.some + word, offsets[i]));
    }
    for (size_t i = 0; landing.all != nullptr && i < offsets.size(); ++i) {
      lands = hn::And(lands, load_shifted(landing.all + word, offsets[i]));
    }
    return lands;
  }
};

Kernels::Struck strike_chunks(uint64_t* open, const BlockStep& step, const Landing& landing, uint64_t* gains,
                              uint64_t todo, size_t base) {
  // Where both are given, `some` lies within `all`.
  const uint64_t* target = landing.some != nullptr ? landing.some : landing.all;
  if (target == nullptr) return strike_where(open, step, Anywhere{}, gains, todo, base);
  if (step.offsets.size() == 1)
    return strike_where(open, step, OneOutcome{target, step.offsets[0]}, gains, todo, base);
  return strike_where(open, step, Outcomes{landing, step.offsets}, gains, todo, base);
}

template <bool Complement, bool Union>
uint64_t combine_chunks(uint64_t* out, const uint64_t* a, const uint64_t* b, uint64_t todo, size_t base) {
  const Tag tag;
  uint64_t occupied = 0;
  for (const int chunk : Ones(todo)) {
    Vector any = hn::Zero(tag);
    for (size_t part = 0; part < chunk_words; part += hn::Lanes(tag)) {
      const size_t i = base + static_cast<size_t>(chunk) * chunk_words + part;
      const Vector x = hn::LoadU(tag, a + i);
      const Vector y = hn::LoadU(tag, b + i);
      const Vector result = Union ? hn::Or(x, y) : Complement ? hn::AndNot(y, x) : hn::And(x, y);
      hn::StoreU(result, tag, out + i);
      any = hn::Or(any, result);
    }
    occupied |= uint64_t{has_ones(any)} << chunk;
  }
  return occupied;
}

Kernels target_kernels() {
  return {strike_chunks, combine_chunks<false, false>, combine_chunks<true, false>,
          combine_chunks<false, true>};
}

}  // namespace stabcheck::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stabcheck {

HWY_EXPORT(target_kernels);

const Kernels kernels = HWY_DYNAMIC_DISPATCH(target_kernels)();

}  // namespace stabcheck
#endif
