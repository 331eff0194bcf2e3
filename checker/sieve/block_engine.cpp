#include "checker/sieve/block_engine.hpp"

#include "checker/sieve/fixpoints.hpp"
#include "core/language/recipe.hpp"
#include "core/support/parallel.hpp"

namespace stabcheck {

void BlockEngine::for_each_mask(const Operation& scope,
                                const std::function<bool(size_t, Mask, uint64_t*)>& visit) {
  if (scope.formula->is_false()) return;
  const Node* predicate = tables_.predicate(scope.formula);
  const uint64_t lanes = tables_.encoding().layout().lanes;
  Budget& budget = tables_.model().budget();
  const BlockOrbits* orbits = scope.by_orbits ? &orbits_.value() : nullptr;
  std::atomic<bool> stopped = false;
  budget.begin("evaluating a formula", slice_.count * lanes);
  parallel_for(slice_.count, 512, [&](uint64_t begin, uint64_t end) {
    std::vector<Digit> digits(tables_.model().slots());
    Scratch scratch(2 * slice_.words);
    for (uint64_t i = begin; i < end && !stopped.load(std::memory_order_relaxed); ++i) {
      const uint64_t block = slice_.block_at(i);
      if (orbits != nullptr && orbits->leader(block) != block) continue;
      tables_.encoding().decode_block(block, digits.data());
      Mask mask = tables_.mask(predicate, digits.data());
      const size_t at = i * slice_.words;
      if (scope.among != nullptr)
        mask = {scratch.data(),
                intersect(scratch.data(), mask.words, scope.among->words() + at, mask.occupied)};
      if (mask.occupied != 0 && !visit(at, mask, scratch.data() + slice_.words)) stopped = true;
    }
    budget.advance((end - begin) * lanes);
  });
}

// Writing only the chunks that change leaves most pages of a small set untouched.
uint64_t BlockEngine::run_on_masks(const Operation& operation) {
  std::atomic<uint64_t> result = 0;
  for_each_mask(operation, [&](size_t at, Mask mask, uint64_t* scratch) {
    if (operation.code == Operation::Code::meets) {
      result = 1;
      return false;
    }
    if (operation.code == Operation::Code::count) {
      if (operation.all != nullptr)
        mask = {scratch, intersect(scratch, mask.words, operation.all->words() + at, mask.occupied)};
      uint64_t lanes = 0;
      for_each_chunk(mask.occupied, [&](size_t first) {
        for (size_t i = first; i < first + chunk_words; ++i) lanes += std::popcount(mask.words[i]);
      });
      result += lanes;
      return true;
    }
    uint64_t* set = operation.set->words() + at;
    if (operation.code == Operation::Code::add) {
      // A write first, as reading a fresh page and then writing it would fault twice.
      std::atomic_ref(set[first_word(mask.occupied)]).fetch_or(0, std::memory_order_relaxed);
      unite(set, set, mask.words, mask.occupied);
      return true;
    }
    Chunks lost = intersect(scratch, mask.words, set, mask.occupied);
    if (operation.some != nullptr) lost = subtract(scratch, scratch, operation.some->words() + at, lost);
    subtract(set, set, scratch, lost);
    if (lost != 0 && result.load(std::memory_order_relaxed) == 0) result = 1;
    return true;
  });
  return total(result);
}

uint64_t BlockEngine::total(uint64_t part) const { return slice_.total(static_cast<int64_t>(part)); }

// Over all ranks. The parts are kept small enough to add up.
uint64_t BlockEngine::content_hash(const KeySet* set) const {
  if (set == nullptr) return 0;
  std::atomic<uint64_t> hash = 0;
  parallel_for(slice_.count, 512, [&](uint64_t begin, uint64_t end) {
    uint64_t part = 0;
    for (uint64_t i = begin; i < end; ++i) {
      const std::string_view block(reinterpret_cast<const char*>(set->words() + i * slice_.words),
                                   slice_.words * sizeof(uint64_t));
      part += WordHash()(std::hash<std::string_view>()(block) + slice_.block_at(i));
    }
    hash += part;
  });
  const uint64_t low = total(hash & bits_below(32));
  return low + (total(hash >> 32) << 32);
}

uint64_t BlockEngine::run_fixpoint(const Operation& operation) {
  std::optional<Checkpoint> checkpoint;
  if (checkpoints_ != nullptr) {
    Model& model = tables_.model();
    ByteWriter work;
    work(Recipe::of(model.instance()), model.sure(), tables_.encoding().layout(), slice_.ranks,
         fingerprint(operation));
    for (const KeySet* set : {static_cast<const KeySet*>(operation.set), operation.among, operation.all})
      work(content_hash(set));
    checkpoint.emplace(*checkpoints_, work.bytes, slice_.rank,
                       std::span(operation.set->words(), slice_.count * slice_.words));
    resumed_ += checkpoint->was_loaded() ? 1 : 0;
  }
  const Fixpoint fixpoint{tables_, slice_, operation, [&] {
                            if (checkpoint) checkpoint->save_if_due();
                          }};
  bool result = true;
  try {
    if (operation.code == Operation::Code::grow_backward) fixpoint.grow_backward();
    if (operation.code == Operation::Code::grow_forward) fixpoint.grow_forward();
    if (operation.code == Operation::Code::shrink)
      result = fixpoint.shrink(operation.by_orbits ? &orbits_.value() : nullptr);
  } catch (const CutShort&) {
    if (checkpoint) checkpoint->try_to_save();
    throw;
  }
  if (checkpoint) checkpoint->save_if_long();
  if (operation.code == Operation::Code::shrink) orbits_.reset();
  return result ? 1 : 0;
}

uint64_t BlockEngine::run(const Operation& operation) {
  if (operation.code == Operation::Code::find_orbits)
    return orbits_.emplace(tables_, operation.generators).leaders();
  if (operation.code < Operation::Code::add_sources) return run_on_masks(operation);
  if (operation.code > Operation::Code::add_sources) return run_fixpoint(operation);
  Fixpoint{tables_, slice_, operation}.add_sources();
  return 0;
}

}  // namespace stabcheck
