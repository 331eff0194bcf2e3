// stabcheck gate
#include "checker/job/gate.hpp"

#include <algorithm>
#include <cstdlib>

#include "checker/cli/commands.hpp"
#include "checker/cli/outputs.hpp"
#include "checker/cli/session.hpp"
#include "checker/job/certify.hpp"
#include "checker/report/ci.hpp"
#include "checker/report/json.hpp"
#include "checker/report/page.hpp"
#include "checker/report/terminal.hpp"

namespace stabcheck::tool {
namespace {

bool in_github_actions() {
  const char* value = std::getenv("GITHUB_ACTIONS");
  return value != nullptr && std::string_view(value) == "true";
}

std::optional<Exhibit> first_unexpected_run(const std::vector<Ruling>& rulings) {
  for (const Ruling& ruling : rulings) {
    if (!ruling.met && ruling.evidence() != nullptr)
      return Exhibit{&ruling.solved->task, ruling.name(), ruling.evidence()};
  }
  return {};
}

ExitStatus gate_status(const std::vector<Ruling>& rulings) {
  const auto any = [&](const auto& test) { return std::any_of(rulings.begin(), rulings.end(), test); };
  if (any([](const Ruling& ruling) { return !ruling.solved->answer.error.empty(); }))
    return ExitStatus::bad_input;
  if (any([](const Ruling& ruling) { return !ruling.met && !ruling.unfinished; }))
    return ExitStatus::violation;
  return any([](const Ruling& ruling) { return ruling.unfinished; }) ? ExitStatus::cut_short
                                                                     : ExitStatus::success;
}

}  // namespace

ExitStatus run_gate(const Arguments& arguments) {
  const Shard shard = parse_shard(arguments.shard);
  std::vector<SuiteEntry> entries = read_suites(arguments.suites);
  Outputs outputs(arguments);
  for (SuiteEntry& entry : entries) {
    entry.import_folders.insert(entry.import_folders.end(), arguments.import_folders.begin(),
                                arguments.import_folders.end());
    Request& request = entry.request;
    if (arguments.request.engine != "auto") request.engine = arguments.request.engine;
    request.reduce = request.reduce && arguments.request.reduce;
    request.measure.strategy = request.measure.strategy || !arguments.outputs.trace.empty();
  }

  Session session(arguments.limits);
  session.log_progress();
  const OutputPaths& paths = arguments.outputs;
  std::vector<Solved> results;
  std::vector<Ruling> rulings;
  size_t certified = 0;
  std::string json;
  session.run([&] {
    GatePlan plan = plan_gate(entries, shard, session.budget());
    results = run_tasks(std::move(plan.tasks), {arguments.resume, true, arguments.cluster}, session.budget(),
                        session.tally());
    rulings = judge_gate(plan.cases, results);
    if (is_spent(session.budget())) mark_unfinished(rulings);
    if (arguments.certify) certified = certify_rulings(results, rulings, session.budget(), session.tally());
    if (!paths.json.empty()) json = gate_json(results, rulings);
  });
  session.log(results, arguments.verbose);

  outputs.write_run(first_unexpected_run(rulings));
  outputs.write(paths.html, [&] { return gate_page(rulings); });
  outputs.write(paths.junit, [&] { return gate_junit(rulings); });
  outputs.write(paths.json, [&] { return std::move(json); });
  outputs.finish([&] {
    const bool annotate = arguments.github || in_github_actions();
    return (annotate ? github_annotations(rulings) : "") + gate_report(rulings, outputs.style()) +
           (arguments.certify ? "verified by certificate: " + std::to_string(certified) + "\n" : "");
  });
  return gate_status(rulings);
}

}  // namespace stabcheck::tool
