// libFuzzer targets for our parsers, chosen by FUZZ_TARGET. Any input must give a result or InputError.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include <cstdlib>
#include <map>
#include <numeric>

#include "checker/certificate/certificate.hpp"
#include "checker/job/suite.hpp"
#include "checker/witness/replay.hpp"
#include "core/graph/families.hpp"
#include "core/graph/files.hpp"

namespace stabcheck {
namespace {

constexpr uint64_t fuzz_memory = 64 << 20;
// The time is for the parsers, not for the searches behind them.
constexpr auto fuzz_time = std::chrono::milliseconds(10);

// For readers that take a path.
std::string as_file(const std::string& bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    std::abort();
  return fmt::format("/proc/self/fd/{}", file);
}

void fuzz_protocol(const std::string& text) {
  const Instance instance = instantiate(load_text("input.stab", text), make_graph("ring:3"));
  std::vector<int> properties(instance.properties.size());
  std::iota(properties.begin(), properties.end(), 0);
  Budget budget(fuzz_memory, fuzz_time);
  check(instance, properties, {}, budget);
}

void fuzz_suite(const std::string& text) { tool::read_suites({as_file(text)}); }

void fuzz_graph_argument(const std::string& text) {
  // The fuzzer must not wander into this machine's files or wait for standard input.
  if (text.empty() || text.find('/') != std::string::npos || text.starts_with('-')) return;
  const auto flags = static_cast<unsigned char>(text[0]) ^ text.size();
  const Landmarks landmarks{(flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0, (flags & 8) != 0};
  Budget budget(fuzz_memory, fuzz_time);
  select_graphs(text, landmarks, {.folder = STABCHECK_SOURCE_DIR "/tests/data/graphs"}, &budget);
}

void fuzz_graph_file(const std::string& text) { parse_graph_file(text, "input"); }

void fuzz_trace(const std::string& text) {
  Budget budget(fuzz_memory, fuzz_time);
  const Trace trace = read_trace(text, &budget);
  replay(trace.instance, trace.claim, trace.witness, budget);
}

// The input is what the frame holds: no mutation would get past its checksum.
void fuzz_certificate(const std::string& content) {
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), 1));
  Budget budget(fuzz_memory, fuzz_time);
  const std::string first_line = fmt::format("stabcheck certificate {}\n", certificate::format_version);
  verify(certificate::decode(content.starts_with(first_line) ? content : first_line + frame, budget), budget);
}

using FuzzTarget = void (*)(const std::string&);

FuzzTarget chosen_fuzz_target() {
  const std::map<std::string, FuzzTarget> targets{
      {"protocol", fuzz_protocol},     {"suite", fuzz_suite}, {"graph_argument", fuzz_graph_argument},
      {"graph_file", fuzz_graph_file}, {"trace", fuzz_trace}, {"certificate", fuzz_certificate},
  };
  const char* name = std::getenv("FUZZ_TARGET");
  if (name != nullptr && targets.contains(name)) return targets.at(name);
  for (const auto& [known, target] : targets) fmt::print(stderr, "FUZZ_TARGET={}\n", known);
  std::exit(2);
}

}  // namespace
}  // namespace stabcheck

// cgraph's parser keeps strings and stack frames after a syntax error.
extern "C" const char* __lsan_default_suppressions() { return "leak:libcgraph\nleak:libcdt\n"; }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target = stabcheck::chosen_fuzz_target();
  try {
    target(std::string(reinterpret_cast<const char*>(data), size));
  } catch (const stabcheck::InputError&) {  // exit status 2
  } catch (const stabcheck::CutShort&) {    // exit status 3
  }
  return 0;
}
