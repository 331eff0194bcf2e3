// Compares the engines on a range of seeds, and shrinks each disagreement to a small protocol.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "core/support/error.hpp"
#include "tests/support/comparison.hpp"

namespace stabcheck::testing {
namespace {

struct Campaign {
  uint64_t first = 1;
  uint64_t count = 1000;
  int most_failures = 5;
  int seconds = 0;
  std::string folder = ".";
  CaseSize size = CaseSize::medium;
  bool print = false;
  bool reference_only = false;
};

// Returns whether the engines agree.
bool try_seed(const Campaign& campaign, uint64_t seed, Tally& tally) {
  Case tested = random_case(seed, campaign.size);
  if (campaign.print) {
    fmt::print("# seed {}\ndefault graph \"{}\"\n{}\n", seed, tested.graph, tested.text);
    std::fflush(stdout);
  }
  if (campaign.reference_only) tested.variants.clear();
  std::optional<Disagreement> found;
  try {
    found = compare(tested, tally);
    if (!found) return true;
    const Case small = shrink(tested, *found);
    // A race may not show again: then the case stays as it was.
    Tally ignored;
    if (const auto again = compare(small, ignored)) std::tie(tested, found) = std::tie(small, again);
  } catch (const InputError& error) {
    found = {"refused", error.what(), "stabcheck check FILE"};
  }
  const std::string path = fmt::format("{}/seed_{}.stab", campaign.folder, seed);
  const std::string text = describe(tested, *found);
  if (!(std::ofstream(path) << text << std::flush)) throw InputError("cannot write " + path);
  fmt::print("{}:\n{}\n", path, text);
  std::fflush(stdout);
  return false;
}

int run_campaign(const Campaign& campaign) {
  std::filesystem::create_directories(campaign.folder);
  Tally tally;
  int failures = 0;
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(campaign.seconds);
  std::pair<std::chrono::duration<double>, uint64_t> slowest{};
  for (uint64_t i = 0; i < campaign.count && failures < campaign.most_failures; ++i) {
    const auto began = Clock::now();
    if (campaign.seconds > 0 && began > deadline) break;
    failures += !try_seed(campaign, campaign.first + i, tally);
    slowest = std::max(slowest, {Clock::now() - began, campaign.first + i});
  }
  for (const auto& [what, times] : tally) fmt::print("{:>9}  {}\n", times, what);
  fmt::print("{:>9.2f}  seconds for the slowest, seed {}\n", slowest.first.count(), slowest.second);
  fmt::print("{:>9}  disagreements\n", failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace stabcheck::testing

int main(int argc, char** argv) try {
  using stabcheck::testing::CaseSize;
  stabcheck::testing::Campaign campaign;
  CLI::App app("Compares the fast engines with the reference engine on random protocols.");
  app.option_defaults()->always_capture_default();
  app.add_option("--seed", campaign.first, "The first seed");
  app.add_option("--count", campaign.count, "How many seeds");
  app.add_option("--failures", campaign.most_failures, "Stop after this many disagreements");
  app.add_option("--seconds", campaign.seconds, "Begin no seed after this long; 0 for no limit");
  app.add_option("--out", campaign.folder, "The folder for shrunk protocols");
  app.add_flag_callback(
      "--small", [&] { campaign.size = CaseSize::small; }, "Smaller instances, many more a second");
  app.add_flag_callback(
      "--large", [&] { campaign.size = CaseSize::large; }, "Larger instances, without rounds");
  app.add_flag("--print", campaign.print, "Print each protocol before it is tried, to find one that crashes");
  app.add_flag("--reference-only", campaign.reference_only, "Only replay the reference engine's witnesses");
  CLI11_PARSE(app, argc, argv);
  return stabcheck::testing::run_campaign(campaign);
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 2;
}
