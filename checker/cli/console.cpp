#include "checker/cli/console.hpp"

#include <fmt/core.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace stabcheck::tool {
namespace {

constexpr std::chrono::milliseconds progress_period{250};
constexpr std::chrono::seconds first_log_period{2};
constexpr std::chrono::seconds longest_log_period{60};

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && environment("TERM") != "dumb"; }

size_t terminal_columns(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : Style{}.columns;
}

std::string rough_time(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

Style console_style(bool full) {
  return {is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty(), terminal_columns(STDOUT_FILENO),
          full};
}

void print_error(std::string_view text) { std::fputs(printable_lines(text).c_str(), stderr); }

void log_methods(const std::vector<Solved>& results, int threads, uint64_t memory) {
  spdlog::logger log("stabcheck", std::make_shared<spdlog::sinks::stderr_sink_st>());
  log.set_pattern("%n: %v");
  log.info("{}, {} of memory", count_of(static_cast<uint64_t>(threads), "thread"),
           format_bytes(static_cast<double>(memory)));
  for (const auto& [task, answer] : results) {
    log.info("{}: {} engine, {:.3f} s", printable(task.title()), answer.engine.empty() ? "no" : answer.engine,
             answer.seconds);
    for (const Technique& technique : answer.techniques) {
      log.info("  {}: {}{}{}", printable(technique.name), technique.used ? "used" : "not used",
               technique.detail.empty() ? "" : ": ", printable(technique.detail));
    }
  }
}

std::string progress_text(const Budget::Progress& progress, Budget::Clock::time_point now) {
  const double seconds = std::chrono::duration<double>(now - progress.began).count();
  if (progress.done == 0 || seconds <= 0) return progress.activity;
  const auto done = static_cast<double>(progress.done);
  const auto total = static_cast<double>(progress.total);
  const std::string rate = fmt::format("{:.3g}/s", done / seconds);
  if (done > total)
    return fmt::format("{}  {}  {}", progress.activity, grouped(std::to_string(progress.done)), rate);
  return fmt::format("{}  {:.0f}%  {}  {} left", progress.activity, 100 * done / total, rate,
                     rough_time((total - done) * seconds / done));
}

ProgressLine::ProgressLine(const Budget& budget, const Tally& tally, bool logs) {
  if (is_terminal(STDERR_FILENO)) {
    thread_ = std::thread([&] { draw_until_done(budget, tally); });
  } else if (logs) {
    thread_ = std::thread([&] { log_until_done(tally); });
  }
}

ProgressLine::~ProgressLine() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    done_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void ProgressLine::log_until_done(const Tally& tally) {
  std::unique_lock lock(mutex_);
  std::chrono::seconds passed{0};
  for (auto period = first_log_period; !wake_.wait_for(lock, period, [&] { return done_; });
       period = std::min(2 * period, longest_log_period)) {
    passed += period;
    if (tally.total == 0) continue;
    print_error(fmt::format("stabcheck: {} of {} {} after {}\n", tally.done.load(),
                            count_of(tally.total.load(), "instance"), tally.certifying ? "certified" : "done",
                            rough_time(static_cast<double>(passed.count()))));
  }
}

void ProgressLine::draw_until_done(const Budget& budget, const Tally& tally) {
  const auto began = Budget::Clock::now();
  std::unique_lock lock(mutex_);
  bool drawn = false;
  while (!wake_.wait_for(lock, progress_period, [&] { return done_; })) {
    const auto now = Budget::Clock::now();
    const Budget::Progress search = budget.progress();
    std::string line = progress_text(search, now);
    if (tally.total > 1) {
      // Small instances overwrite each other's activity; one that lasts belongs to a large one.
      const std::string count = fmt::format("{} of {} instances", tally.done.load(), tally.total.load());
      line = now - search.began > progress_period
                 ? count + ", " + line
                 : progress_text({count, tally.done, tally.total, began}, now);
    }
    line = printable(line.substr(0, terminal_columns(STDERR_FILENO) - 1));
    std::fputs(("\r" + line + "\x1b[K").c_str(), stderr);
    drawn = true;
  }
  if (drawn) std::fputs("\r\x1b[K", stderr);
}

}  // namespace stabcheck::tool
