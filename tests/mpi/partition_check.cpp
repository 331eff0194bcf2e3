// Under mpirun: with every dense space divided among the ranks, the results are those of one process, on the
// table of expected values and on seeded random protocols, also when a search is stopped and resumed.
// usage: mpi_partition_check STRIDE CASES
#include <fmt/core.h>

#include <algorithm>

#include "checker/cluster/partition.hpp"
#include "checker/job/dealer.hpp"
#include "checker/job/wire.hpp"
#include "core/support/bytes.hpp"
#include "mpi/mpi_cluster.hpp"
#include "tests/support/expected.hpp"
#include "tests/support/instances.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/store_in_memory.hpp"

namespace stabcheck::testing {
namespace {

// How many searches had a divided space, how many of those used block symmetry, and how many were resumed.
struct Coverage {
  uint64_t divided = 0;
  uint64_t symmetric = 0;
  uint64_t resumed = 0;

  void add(const tool::Answer& answer) {
    const auto uses = [&](const char* name) {
      return std::ranges::count_if(answer.techniques,
                                   [&](const Technique& one) { return one.used && one.name == name; });
    };
    divided += uses("partition");
    symmetric += std::min(uses("partition"), uses("block symmetry"));
    resumed += was_resumed(answer.techniques) ? 1 : 0;
  }
};

// All of an answer but its timing and methods. Which witness is found may differ, so each is replayed
// instead.
std::string essence(const tool::Answer& answer) {
  std::string text = fmt::format("{} conclusive={} legitimate={}", answer.error, answer.conclusive(),
                                 answer.legitimate.value_or(0));
  for (const std::string& action : answer.never_enabled) text += " never " + action;
  for (const tool::Finding& found : answer.findings) {
    const size_t length = found.evidence && found.evidence->shortest ? found.evidence->length : 0;
    text += fmt::format("\n{} {} {} {} {}", found.name, static_cast<int>(found.verdict), found.vacuous,
                        found.reason, length);
  }
  for (const tool::Measurement& taken : answer.measurements) {
    const Amount worst = taken.result.worst.value_or(Amount{.value = -1});
    text += fmt::format("\n{} {} {:.5g}", taken.name, worst.unbounded, worst.value);
    for (const uint64_t count : taken.result.histogram) text += fmt::format(" {}", count);
  }
  return text;
}

tool::Task task_of(const Case& tested, int block) {
  const auto instance =
      std::make_shared<const Instance>(instance_of(tested.text, tested.graph, tested.settings));
  tool::Query query{.wanted = {.histogram = true}, .replay = true};
  for (int p = 0; p < std::ssize(instance->properties); ++p) query.properties.push_back(p);
  for (int m = 0; m < std::ssize(instance->measures); ++m) query.measures.push_back({m, Unit::steps});
  return {std::make_shared<const tool::Scenario>(
              tool::Scenario::of(instance, std::make_shared<const Graph>(instance->graph))),
          std::make_shared<const tool::Query>(query),
          {.adversary = tested.adversary, .engine = Engine::dense, .force_block = block}};
}

// Returns what went wrong.
std::vector<std::string> compare_with_one_process(Cluster& cluster, uint64_t cases, StoreInMemory* memory) {
  std::vector<std::string> faults;
  Coverage coverage;
  for (uint64_t seed = 1; seed <= cases; ++seed) {
    const Case tested = random_case(seed);
    tool::Task task = task_of(tested, seed % 2 == 0 ? 4 : 30);
    Budget budget;
    const std::string alone = essence(tool::solve(task, budget));
    task.options.cluster = &cluster;
    if (memory != nullptr) {
      task.options.checkpoints = &memory->store;
      memory->stop_at = memory->saves + 1 + static_cast<int>(seed % 5);
      tool::solve(task, budget);
      memory->stop_at = 0;
    }
    const tool::Answer answer = tool::solve(task, budget);
    coverage.add(answer);
    const std::string together = essence(answer);
    if (alone != together)
      faults.push_back(
          fmt::format("seed {}:\n{}\nalone: {}\ntogether: {}", seed, tested.text, alone, together));
  }
  if (cluster.size() > 1 && (coverage.divided < cases / 2 || coverage.symmetric < cases / 20))
    faults.emplace_back("too few spaces were divided, or too few of them were symmetric");
  if (memory != nullptr && coverage.resumed < cases / 4) faults.emplace_back("too few searches were resumed");
  fmt::print("{} random cases: {} spaces divided, {} with block symmetry, {} resumed\n", cases,
             coverage.divided, coverage.symmetric, coverage.resumed);
  cluster.send_to_all(to_bytes(Order::quit));
  return faults;
}

// Either all ranks keep checkpoints or none does, so there are two phases, and each ends with Order::quit.
int lead(Cluster& cluster, int stride, uint64_t cases) {
  std::vector<std::string> faults = wrong_rows({.force_block = 64, .cluster = &cluster}, 300'000, stride);
  StoreInMemory memory;
  for (StoreInMemory* store : {static_cast<StoreInMemory*>(nullptr), &memory})
    std::ranges::move(compare_with_one_process(cluster, cases, store), std::back_inserter(faults));
  for (const std::string& fault : faults) fmt::print("{}\n", fault);
  fmt::print("{} ranks, {} faults\n", cluster.size(), faults.size());
  return faults.empty() ? 0 : 1;
}

int follow(Cluster& cluster) {
  Budget budget;
  tool::serve(cluster, "", budget);
  StoreInMemory memory;
  for (;;) {
    const std::string message = cluster.receive(0);
    ByteReader reader{message};
    if (reader.next<Order>() == Order::quit) return 0;
    serve_partition(cluster, reader.bytes, budget, &memory.store);
  }
}

}  // namespace
}  // namespace stabcheck::testing

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  return stabcheck::run_under_mpi([&](stabcheck::Cluster& cluster) {
    return cluster.rank() == 0 ? stabcheck::testing::lead(cluster, std::stoi(argv[1]), std::stoull(argv[2]))
                               : stabcheck::testing::follow(cluster);
  });
}
