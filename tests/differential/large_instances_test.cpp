// What only large instances reach: early stops, wide domains, wide blocks and checkpoints.
#include "checker/checker.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/instances.hpp"
#include "tests/support/store_in_memory.hpp"

namespace stabcheck::testing {
namespace {

CheckResult first_property(const Instance& instance, const Options& options) {
  Budget budget;
  return check(instance, {0}, options, budget);
}

}  // namespace

TEST_CASE("a search that stops early does not take a formula's error for a violation") {
  const Instance instance = instance_of(R"(var x : 0 .. 99  var d : 0 .. 3
    action Up: x < 99 -> x := x + 1
    action Down: root and x == 2 and d == 1 -> d := 0
    init: forall p in nodes: p.x == 0 and p.d == 1
    property divides: always forall p in nodes: 6 div p.d > 0)",
                                        "path:3");
  CHECK_THROWS_AS(first_property(instance, {.engine = Engine::sparse}), InputError);
}

TEST_CASE("a search that could never end still reports a shallow violation") {
  const Instance instance = instance_of(R"(var x : 0 .. 999  init: forall p in nodes: p.x == 0
    action Up: x < 999 -> x := x + 1
    property low: always forall p in nodes: p.x < 3)",
                                        "ring:5");
  CHECK(first_property(instance, {}).properties[0].counterexample.value().steps.size() == 3);
}

TEST_CASE("simultaneous steps are serialized on a ring of many processes") {
  const Instance instance = instance_of(R"(var x : bool  init: forall p in nodes: p.x == p.root
    action Spread: not x and left.x and not right.x -> x := true
    action Fade: x and not left.x and right.x -> x := false
    property alive: always exists p in nodes: p.x)",
                                        "ring:40");
  const CheckResult result = first_property(instance, {});
  CHECK(result.properties[0].verdict == Verdict::holds);
  CHECK(result.techniques.at(0).name == "serialization");
  CHECK(result.techniques.at(0).used);
}

TEST_CASE("starts are found in a wide domain without trying every value") {
  const Instance instance = instance_of(R"(var z : 0 .. 2000000000
    init: forall p in nodes: p.z > 1999999997 and (p.root implies p.z == 2000000000)
    action Stay: false -> skip
    property exact: always sum(p in nodes: p.z) != 5999999996)",
                                        "ring:3");
  const CheckResult result = first_property(instance, {});
  CHECK(result.engine == "sparse");
  CHECK(result.properties[0].counterexample.value().start ==
        Configuration{2000000000, 1999999998, 1999999998});
}

TEST_CASE("the widest blocks give the answers of narrow ones") {
  const Instance instance = instance_named("dijkstra_k", "ring:6", {.params = {{"K", "10"}}});
  const Instance started = instance_of(R"(var x : 0 .. 9  init: forall p in nodes: p.x == 0
    action Up: x < 9 and x <= left.x + 2 -> x := x + 1
    property low: always exists p in nodes: p.x < 9
    property fills: eventually forall p in nodes: p.x == 9
    measure filling: until forall p in nodes: p.x == 9)",
                                       "ring:6");
  const Instance restless_at_the_top = instance_of(R"(var x : 0 .. 9
    action Up: x < 9 -> x := x + 1
    action Stay: x == 9 and (forall q in nbrs: q.x == 9) -> skip
    property ends: eventually terminal)",
                                                   "complete:6");
  for (const int lanes : {120'000, 2000, 100}) {
    INFO(lanes);
    const Options options{.adversary = {Daemon::central}, .engine = Engine::dense, .force_block = lanes};
    Budget budget;
    CHECK(check(instance, {1}, options, budget).properties[0].verdict == Verdict::holds);
    CHECK(measure(instance, 0, options, {}, budget).worst.value().value == 38);
    CHECK(check(restless_at_the_top, {0}, options, budget).properties[0].verdict == Verdict::violated);
    const CheckResult result = check(started, {0, 1}, options, budget);
    CHECK(result.properties[0].counterexample.value().steps.size() == 54);
    CHECK(result.properties[1].verdict == Verdict::holds);
    CHECK(measure(started, 0, options, {}, budget).worst.value().value == 54);
  }
}

TEST_CASE("a fixpoint goes on from its checkpoint, and from no other's") {
  const auto convergence = [](const std::string& k, StoreInMemory& memory) {
    const Instance instance = instance_named("dijkstra_k", "ring:6", {.params = {{"K", k}}});
    Budget budget;
    memory.saves = 0;
    return check(instance, {1},
                 {.adversary = {Daemon::central}, .force_block = 30, .checkpoints = &memory.store}, budget);
  };
  for (const auto& [k, verdict] : {std::pair("5", Verdict::holds), std::pair("4", Verdict::violated)}) {
    StoreInMemory memory;
    memory.stop_at = 3;
    CHECK(convergence(k, memory).properties[0].verdict == Verdict::unknown);
    memory.stop_at = 0;
    CHECK_FALSE(was_resumed(convergence("3", memory).techniques));

    const CheckResult resumed = convergence(k, memory);
    CHECK(was_resumed(resumed.techniques));
    CHECK(resumed.properties[0].verdict == verdict);

    for (auto& entry : memory.saved) entry.second[entry.second.size() / 2] ^= 1;
    const CheckResult damaged = convergence(k, memory);
    CHECK_FALSE(was_resumed(damaged.techniques));
    CHECK(damaged.properties[0].verdict == verdict);
  }
}

}  // namespace stabcheck::testing
