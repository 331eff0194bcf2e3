#include "checker/sieve/sieve.hpp"

#include <algorithm>

#include "checker/cluster/partition.hpp"
#include "checker/reduce/symmetry.hpp"
#include "checker/sieve/step_formula.hpp"

namespace stabcheck {

using Code = Operation::Code;

Sieve::Sieve(Model& model, const Encoding& encoding, Cluster* cluster, const CheckpointStore* checkpoints)
    : model_(&model), encoding_(&encoding) {
  if (encoding.layout().is_partitioned) {
    executor_ = open_partition(model, encoding, *cluster, checkpoints);
  } else {
    auto engine = std::make_unique<BlockEngine>(model, encoding, nullptr, checkpoints);
    local_ = engine.get();
    executor_ = std::move(engine);
  }
}

KeySet Sieve::where(const KeySet* among, TermRef formula, bool only_leaders) {
  KeySet result = executor_->empty_set();
  executor_->run(
      {.code = Code::add, .set = &result, .formula = formula, .among = among, .by_orbits = only_leaders});
  return result;
}

KeySet Sieve::few_where(const KeySet* among, TermRef formula) {
  KeySet result(*encoding_, model_->budget(), KeySet::Size::few);
  local_->for_each_mask({.formula = formula, .among = among}, [&](size_t at, Mask mask, uint64_t*) {
    for_each_chunk(mask.occupied, [&](size_t first) {
      for (size_t i = first; i < first + chunk_words; ++i) {
        for (const int lane : Ones(mask.words[i])) result.insert((at + i) * 64 + lane);
      }
    });
    return true;
  });
  return result;
}

bool Sieve::meets(const KeySet* among, TermRef formula) {
  return executor_->run({Code::meets, nullptr, formula, among}) != 0;
}

uint64_t Sieve::count(TermRef formula, const KeySet* among, const KeySet* also_in) {
  return executor_->run({Code::count, nullptr, formula, among, {}, also_in});
}

void Sieve::add_set(KeySet& set, const KeySet& other) {
  executor_->run({Code::add, &set, model_->terms().yes(), &other});
}

void Sieve::subtract_set(KeySet& set, const KeySet& other) {
  executor_->run({Code::remove, &set, model_->terms().yes(), &other});
}

KeySet Sieve::outlasting(const KeySet& set, const Selections& selections) {
  const TermRef yes = model_->terms().yes();
  KeySet result = executor_->empty_set();
  executor_->run({Code::add_sources,
                  &result,
                  yes,
                  &set,
                  {.selections = &selections, .local = yes, .with_env = false},
                  nullptr,
                  &set});
  if (model_->has_env())
    executor_->run({Code::grow_backward,
                    &result,
                    yes,
                    &set,
                    {.selections = &selections, .local = yes, .with_daemon = false}});
  return result;
}

KeySet Sieve::sources(const KeySet* among, TermRef formula, const KeySet* into,
                      const Selections& selections) {
  if (selections.everyone() || (into == nullptr && !model_->is_about_step(formula))) {
    return where(among, precondition(*model_, formula));
  }
  const Selections single_movers(model_->instance().graph, Daemon::central);
  const StepPieces split = split_step_formula(*model_, formula);
  KeySet result = executor_->empty_set();
  for (const auto& [local, landing] : split.pieces) {
    std::optional<KeySet> narrower;
    if (!landing->is_true()) narrower = where(into, landing);
    const KeySet* target = narrower ? &*narrower : into;
    // Where the step may end anywhere, the focus can move alone; or if it rests, any one other process.
    const Steps steps{target == nullptr ? &single_movers : &selections, local, split.focus};
    executor_->run({Code::add_sources, &result, precondition(*model_, local), among, steps, nullptr, target});
  }
  return result;
}

void Sieve::add_ancestors(KeySet& set, const KeySet* among, TermRef formula, const Selections& selections) {
  const StepPieces split = split_step_formula(*model_, formula);
  const TermRef local = split.any_local(model_->terms());
  executor_->run(
      {Code::grow_backward, &set, precondition(*model_, local), among, {&selections, local, split.focus}});
}

void Sieve::add_descendants(KeySet& set, const Selections& selections) {
  executor_->run({Code::grow_forward, &set, nullptr, nullptr, {&selections, model_->terms().yes()}});
}

// Takes away, until nothing changes, the configurations from which the daemon cannot stay for ever, and those
// from which it cannot reach one of the things that a bad component must contain.
class Sieve::Trimming {
 public:
  Trimming(Sieve& sieve, const Cycles& cycles, const StepPieces& waiting, KeySet& set)
      : sieve_(sieve),
        executor_(*sieve.executor_),
        model_(*sieve.model_),
        terms_(model_.terms()),
        cycles_(cycles),
        set_(set),
        focus_(waiting.focus) {
    // The set already implies a formula about one configuration.
    local_ = waiting.any_local(terms_);
    if (!model_.is_about_step(local_)) {
      local_ = terms_.yes();
      focus_ = nil;
    }
  }

  // Tells whether anything is left.
  bool run(const Selections& selections, Fairness fairness, bool by_orbits) {
    const Steps steps{&selections, local_, focus_, Rejects::move};
    Steps endless = steps;
    endless.lingering_alone = cycles_.reduce && focus_ == nil;
    std::vector<std::function<bool()>> demands;
    if (cycles_.recurring != nullptr) demands.emplace_back([&] { return demand_recurring(steps); });
    if (env_leaves_blocks()) demands.emplace_back([&] { return demand_time(steps); });
    for (int p = 0; p < model_.processes() && fairness != Fairness::none; ++p) {
      demands.emplace_back([&, p] { return demand_move(steps, p, fairness); });
    }
    if (!shrink(endless, by_orbits)) return false;
    for (size_t next = 0, met = 0; met < demands.size(); next = (next + 1) % demands.size(), ++met) {
      if (!demands[next]()) continue;
      if (!shrink(endless, false)) return false;
      met = ~size_t{0};
    }
    return true;
  }

 private:
  bool shrink(const Steps& steps, bool by_orbits) {
    return executor_.run({.code = Code::shrink, .set = &set_, .steps = steps, .by_orbits = by_orbits}) != 0;
  }

  bool env_leaves_blocks() {
    const std::vector<int>& fixed = sieve_.encoding_->layout().block_slots;
    return std::any_of(model_.actors().begin(), model_.actors().end(), [&](const Actor& actor) {
      const std::vector<int> written = actor.is_env() ? model_.slots_written(actor) : std::vector<int>();
      return std::find_first_of(written.begin(), written.end(), fixed.begin(), fixed.end()) != written.end();
    });
  }

  // Of the configurations in which `owing` holds, keeps those that can reach the seeds.
  bool demand(const Steps& steps, KeySet seeds, TermRef owing) {
    executor_.run({Code::grow_backward, &seeds, nullptr, &set_, steps, &set_});
    return executor_.run({.code = Code::remove, .set = &set_, .formula = owing, .some = &seeds}) != 0;
  }

  bool demand_recurring(const Steps& steps) {
    const KeySet* into = model_.is_about_step(cycles_.recurring) ? &set_ : nullptr;
    return demand(steps, sieve_.sources(&set_, cycles_.recurring, into, *cycles_.daemon), terms_.yes());
  }

  bool demand_time(const Steps& steps) {
    Steps timed = steps;
    timed.with_env = false;
    KeySet seeds = executor_.empty_set();
    executor_.run({Code::add_sources, &seeds, nullptr, &set_, timed, &set_});
    return demand(steps, std::move(seeds), terms_.yes());
  }

  bool demand_move(const Steps& steps, int process, Fairness fairness) {
    const TermRef enabled = model_.actors()[process].enabled;
    const bool weak = fairness == Fairness::weak;
    KeySet seeds = sieve_.where(&set_, weak ? terms_.negation(enabled) : terms_.no());
    Steps moving = steps;
    moving.required = process;
    executor_.run({Code::add_sources, &seeds, nullptr, &set_, moving, &set_});
    return demand(steps, std::move(seeds), weak ? terms_.yes() : enabled);
  }

  Sieve& sieve_;
  Executor& executor_;
  Model& model_;
  Terms& terms_;
  const Cycles& cycles_;
  KeySet& set_;
  TermRef local_;
  int focus_;
};

std::optional<KeySet> Sieve::recurrent(const KeySet* among, const Cycles& cycles) {
  Terms& terms = model_->terms();
  const StepPieces waiting = split_step_formula(*model_, cycles.waiting);
  KeySet set = where(among, terms.both(precondition(*model_, cycles.waiting), waiting.any_landing(terms)),
                     cycles.by_orbits);
  if (cycles.daemon->everyone()) return set.empty() ? std::nullopt : std::optional(std::move(set));

  // The extra configurations of serialized steps could enable a process, so they must not count against
  // strong fairness; what is strongly fair is weakly fair, though.
  const bool two_stages = cycles.fairness == Fairness::strong && cycles.serial != cycles.daemon;
  Trimming trimming(*this, cycles, waiting, set);
  if (!trimming.run(*cycles.serial, two_stages ? Fairness::weak : cycles.fairness, cycles.by_orbits))
    return {};
  if (two_stages && !trimming.run(*cycles.daemon, Fairness::strong, false)) return {};
  return set;
}

uint64_t Sieve::find_orbits(std::span<const TermRef> formulas, int fixed, int64_t effort) {
  const DenseLayout& layout = encoding_->layout();
  if (layout.blocks == 1 || layout.blocks > std::numeric_limits<uint32_t>::max()) return 0;
  std::vector<int> kept;
  if (fixed != nil) kept.push_back(fixed);
  for (const int slot : layout.lane_slots) {
    if (model_->radix(slot) > 1) kept.push_back(model_->inputs().process(slot));
  }
  Operation search{Code::find_orbits};
  for (const Renaming& renaming : SymmetryFinder(*model_, effort).of_both(formulas, kept)) {
    const auto moves = [&](int slot) { return renaming.slot[slot] != slot && model_->radix(slot) > 1; };
    if (std::ranges::none_of(layout.lane_slots, moves))
      search.generators.push_back({renaming.slot, renaming.digit});
  }
  return search.generators.empty() ? 0 : executor_->run(search);
}

}  // namespace stabcheck
