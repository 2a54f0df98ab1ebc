#include "protocol/types/automation_methods.hpp"

#include <ranges>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::method {
namespace {

// As the options that would give them.
std::string rights_text(const ScheduleInfo& schedule) {
  std::string text;
  for (const auto& [name, values] : schedule.settings) {
    for (const auto line : std::views::split(values, '\n')) {
      const std::string_view value(line.begin(), line.end());
      if (value.empty()) continue;
      text += text.empty() ? "--" : " --";
      if (name == "allow" || name == "deny" || name == "folders") {
        text += fmt::format("{} '{}'", name == "folders" ? "add-dir" : name, value);
      } else {
        text += name == "worktree" ? name : fmt::format("{} {}", name, value);
      }
    }
  }
  return text;
}

std::string run_text(const ScheduleRun& run) {
  std::string text = fmt::format("{}  {}", run.due, run.state == "needs_you" ? "needs you" : run.state);
  if (run.sessionId) text += fmt::format("  {}  {} s", *run.sessionId, run.seconds);
  return run.remark.empty() ? text : fmt::format("{}  {}", text, summary(run.remark, 160));
}

std::string times_text(const ScheduleInfo& schedule) {
  std::string text;
  for (const std::string& time : schedule.next) text.append(text.empty() ? "" : ", ") += time;
  return text.empty() ? "none, as it is paused" : text;
}

}  // namespace

std::string schedules_text(const std::vector<ScheduleInfo>& schedules) {
  std::string text;
  for (const ScheduleInfo& each : schedules) {
    text += fmt::format("{}{:<3} {}\n    when  {} in {}\n    next  {}\n    in    {}\n    with  {}\n",
                        text.empty() ? "" : "\n", each.id, summary(each.prompt, 100), each.when, each.zone,
                        times_text(each), summary(each.cwd, 4'096), rights_text(each));
    if (each.last) text += fmt::format("    last  {}\n", run_text(*each.last));
  }
  return text;
}

std::string proposal_text(const ScheduleInfo& schedule) {
  return fmt::format("When: {} in {}\nNext: {}\nIn: {}\nWith: {}\nPrompt: {}", schedule.when, schedule.zone,
                     times_text(schedule), schedule.cwd, rights_text(schedule), schedule.prompt);
}

std::string runs_text(const std::vector<ScheduleRun>& runs) {
  std::string text;
  for (const ScheduleRun& run : runs) text += fmt::format("{:<3} {}\n", run.schedule, run_text(run));
  return text;
}

}  // namespace tenon::method
