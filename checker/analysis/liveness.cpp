// Liveness fails exactly when a bad end component can be reached while the goal is owed.
#include <fmt/core.h>

#include <algorithm>

#include "checker/analysis/lasso.hpp"
#include "checker/analysis/refute.hpp"
#include "checker/reduce/serialization.hpp"

namespace stabcheck {
namespace {

class LivenessSearch {
 public:
  LivenessSearch(const Territory& territory, const Question& question, Fairness fairness)
      : territory_(territory),
        space_(territory.space),
        question_(question),
        recurrence_{territory.formula(question.subject), territory.formula(question.recurring), fairness},
        waiting_(territory.paths(question.subject)),
        opening_(question.opening),
        // Where every reachable configuration is a start, `eventually` is owed in each of them.
        is_owed_everywhere_(opening_ == nullptr &&
                            (!question.from_start || territory.starts == territory.reachable)),
        origins_(opening_ != nullptr ? territory.reachable : territory.starts) {}

  std::optional<Witness> run() {
    if (territory_.sieve) {
      if (!sift()) return {};
      if (std::optional<Witness> found = probe()) return found;
    }
    std::optional<KeySet> seeds;
    if (!is_owed_everywhere_) seeds = seeds_of(*origins_, KeySet::Size::any);
    KeySet region = seeds         ? owed_region(*seeds)
                    : candidates_ ? std::move(*candidates_)
                                  : territory_.reachable->copy();
    if (!may_fail_up_to_symmetry(region)) return {};
    const std::optional<KeySet> component = find_bad_component(space_, region, recurrence_);
    if (!component) return {};
    return witness(*component, origins_.get(), seeds ? &*seeds : nullptr, waiting_);
  }

 private:
  // Narrows down where a bad component can lie and how it can be reached. False if nothing is left.
  bool sift() {
    Sieve& sieve = *territory_.sieve;
    const Selections* serial = territory_.serial;
    if (serial != space_.selections) {
      const bool sound = may_wait_serially(territory_.model(), question_.subject,
                                           [&](TermRef goal) { return territory_.is_closed(goal); });
      territory_.log->note("serialized liveness", sound,
                           sound ? "" : "the goal is neither closed nor about one process");
      if (!sound) serial = space_.selections;
    }
    const KeySet* reachable = territory_.reachable.get();
    candidates_ = sieve.recurrent(
        reachable, {question_.subject, question_.recurring, recurrence_.fairness, space_.selections, serial,
                    territory_.effort.reduce, find_block_orbits()});
    if (!candidates_) return false;
    if (is_owed_everywhere_) return true;
    if (!space_.selections->everyone()) {
      approach_ = candidates_->copy();
      sieve.add_ancestors(*approach_, reachable, question_.subject, *serial);
      waiting_.within = [this](Key key) { return approach_->contains(key); };
    }
    if (opening_ != nullptr) origins_ = territory_.sources(opening_, approach_ ? &*approach_ : nullptr);
    return first_origin().has_value();
  }

  bool find_block_orbits() const {
    if (space_.selections->everyone() || !territory_.effort.is_worth(5e6)) return false;
    std::vector<TermRef> formulas = question_.observed;
    formulas.push_back(territory_.start_formula);
    const uint64_t orbits =
        territory_.sieve->find_orbits(formulas, question_.node, territory_.effort.table_entries());
    territory_.log->note(
        "block symmetry", orbits != 0,
        orbits != 0 ? fmt::format("{} of {} blocks are searched", orbits, space_.encoding->layout().blocks)
                    : "no verified symmetry keeps the lanes in place");
    return orbits != 0;
  }

  std::optional<Key> first_origin() const {
    if (is_owed_everywhere_) return candidates_->least();
    if (opening_ != nullptr)
      return least_passing(space_, *origins_, has_step(territory_.formula(opening_), waiting_.within));
    return least_passing(space_, *origins_,
                         [&](Cursor& cursor) { return !waiting_.within || waiting_.within(cursor.key()); });
  }

  // The configurations in which the goal has just become owed.
  KeySet seeds_of(const KeySet& origins, KeySet::Size size) const {
    if (opening_ != nullptr)
      return image({space_, territory_.formula(opening_), waiting_.within}, origins, size);
    KeySet seeds = origins.copy(size);
    if (approach_) keep_only(seeds, *approach_);
    return seeds;
  }

  static void keep_only(KeySet& set, const KeySet& wanted) {
    set.for_each([&] {
      return [&](Key key) {
        if (!wanted.contains(key)) set.erase(key);
        return true;
      };
    });
  }

  KeySet owed_region(const KeySet& seeds) const {
    KeySet region = seeds.copy();
    space_.budget().begin("following the runs that owe the goal", 0);
    Exploration(waiting_, region).advance();
    if (candidates_) keep_only(region, *candidates_);
    return region;
  }

  // A large leftover is nearly always a real violation, and a small part of it shows that.
  std::optional<Witness> probe() const {
    const uint64_t left = candidates_->count();
    const bool forced = territory_.effort.forced;
    constexpr uint64_t largest_probe = 1 << 18;
    for (uint64_t size = forced ? 4 : 512; size <= std::min(left / (forced ? 1 : 32), largest_probe);
         size *= 8) {
      const KeySet origin = space_.set_of(std::array{first_origin().value()});
      const KeySet seeds =
          is_owed_everywhere_ ? origin.copy(KeySet::Size::few) : seeds_of(origin, KeySet::Size::few);
      const KeySet seen = depth_first(seeds.least().value(), size);
      KeySet region = seen.copy(KeySet::Size::few);
      keep_only(region, *candidates_);
      if (const std::optional<KeySet> component = find_bad_component(space_, region, recurrence_)) {
        territory_.log->note("probe", true,
                             fmt::format("a counterexample within {} of {} configurations", size, left));
        return witness(*component, &origin, &seeds,
                       {space_, waiting_.allowed, [&](Key key) { return seen.contains(key); }});
      }
    }
    return {};
  }

  // The first configurations of a search that lets the processes take turns, so that its cycles tend to be
  // fair.
  KeySet depth_first(Key root, uint64_t size) const {
    KeySet seen = space_.empty_set(KeySet::Size::few);
    Cursor cursor(space_);
    const int n = territory_.model().processes();
    std::vector<std::pair<Key, int>> stack{{root, 0}};
    while (!stack.empty() && size > 0) {
      const Key key = stack.back().first;
      const int turn = stack.back().second;
      if (seen.insert(key)) --size;
      space_.budget().poll();
      std::optional<std::tuple<int, Key, int>> best;
      cursor.go(key).any_step(waiting_.allowed, [&](Key to) {
        const bool inside = candidates_->contains(to);
        if (!(inside || (waiting_.within && waiting_.within(to))) || seen.contains(to)) return false;
        const int mover = std::countr_zero(cursor.acting()) % n;
        const int cost =
            (inside ? 0 : 4 * n) + (std::has_single_bit(cursor.movers()) ? 0 : n) + (mover + n - turn) % n;
        if (!best || cost < std::get<0>(*best)) best = {cost, to, (mover + 1) % n};
        return inside && !std::has_single_bit(cursor.acting());
      });
      if (best) {
        stack.emplace_back(std::get<1>(*best), std::get<2>(*best));
      } else {
        stack.pop_back();
      }
    }
    return seen;
  }

  // False if a search that copies its findings to whole orbits finds no bad component.
  bool may_fail_up_to_symmetry(const KeySet& region) const {
    if (!territory_.sieve) return true;
    Effort effort = territory_.effort;
    effort.configurations = static_cast<double>(region.count());
    if (!effort.is_worth(2e4)) return true;
    const std::optional<Orbits> orbits = find_orbits(territory_.model(), *space_.encoding, question_.observed,
                                                     question_.node, effort.table_entries());
    territory_.log->note("orbits", orbits.has_value(),
                         orbits ? orbits->describe() : "no symmetry was verified");
    if (!orbits) return true;
    KeySet rest = region.copy();
    return has_bad_component(space_, rest, recurrence_, *orbits);
  }

  Witness witness(const KeySet& component, const KeySet* origins, const KeySet* seeds,
                  const Paths& owing) const {
    const Test has_arrived = [&](Cursor& cursor) { return component.contains(cursor.key()); };
    Path path = is_owed_everywhere_ ? territory_.path_to(component, has_arrived).value()
                                    : shortest_path(owing, *seeds, has_arrived, &component).value();
    std::optional<size_t> trigger;
    if (opening_ != nullptr) {
      const Path rest = std::move(path);
      const Formula opening = territory_.formula(opening_);
      path = territory_.path_to(*origins, has_step(opening, only(rest.start))).value();
      trigger = path.steps.size();
      path.take(space_, opening, only(rest.start));
      path.append(rest);
    }
    Witness result = territory_.witness(path, question_.node);
    result.trigger = trigger;
    add_lasso(space_, component, recurrence_, path.end, result);
    return result;
  }

  const Territory& territory_;
  const Space& space_;
  const Question& question_;
  Recurrence recurrence_;
  Paths waiting_;
  TermRef opening_;  // a step after which the goal is owed
  bool is_owed_everywhere_;
  SharedSet origins_;
  std::optional<KeySet> candidates_;
  std::optional<KeySet> approach_;
};

}  // namespace

std::optional<Witness> refute_liveness(const Territory& territory, const Question& question,
                                       Fairness fairness) {
  return LivenessSearch(territory, question, fairness).run();
}

}  // namespace stabcheck
