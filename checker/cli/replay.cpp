// stabcheck replay
#include "checker/witness/replay.hpp"

#include <fmt/core.h>

#include "checker/cli/commands.hpp"
#include "checker/cli/outputs.hpp"
#include "checker/cli/session.hpp"
#include "checker/job/files.hpp"
#include "checker/report/json_writer.hpp"
#include "checker/report/page.hpp"
#include "checker/report/run_table.hpp"
#include "checker/report/terminal.hpp"

namespace stabcheck::tool {
namespace {

constexpr uint64_t largest_trace_file = uint64_t{1} << 30;

Story story_of_trace(Trace trace) {
  const auto instance = std::make_shared<const Instance>(std::move(trace.instance));
  const Claim& claim = trace.claim;
  const bool timed = claim.measure >= 0;
  const Task task{std::make_shared<const Scenario>(Scenario::of(instance, {instance, &instance->graph})),
                  std::make_shared<const Query>(Query{timed ? Question::measure : Question::check}),
                  {claim.adversary}};
  const Evidence evidence{claim, std::move(trace.witness)};
  return tell({&task,
               timed ? instance->measures[claim.measure].name : instance->properties[claim.property].name,
               &evidence});
}

}  // namespace

ExitStatus run_replay(const Arguments& arguments) {
  const std::string text = read_whole_file(arguments.input, largest_trace_file);
  Outputs outputs(arguments);
  Session session(arguments.limits);
  std::string confirmation;
  Story story;
  try {
    session.run([&] {
      const Reservation memory(session.budget(), "the trace", memory_per_trace_byte * text.size());
      Trace trace = read_trace(text, &session.budget());
      confirmation = replay(trace.instance, trace.claim, trace.witness, session.budget());
      story = story_of_trace(std::move(trace));
    });
  } catch (const InputError& error) {
    throw InputError(fmt::format("the trace {} is refused: {}", arguments.input, error.what()));
  }

  outputs.write_figures(story);
  outputs.write(arguments.outputs.html, [&] { return story_page(story); });
  outputs.write(arguments.outputs.json, [&] {
    return JsonObject().add("schema", 1).add("name", story.name).add("confirmed", confirmation).text() + "\n";
  });
  outputs.finish([&] {
    const Style& style = outputs.style();
    return style.paint(Ink::strong, printable(story.title)) + "\n\n" +
           status_line(story.violation ? Ink::bad : Ink::plain, story.name, story.narrative.headline, style) +
           "\n" + run_table(story, style) + "\n" + status_line(Ink::good, "replayed", confirmation, style);
  });
  return ExitStatus::success;
}

}  // namespace stabcheck::tool
