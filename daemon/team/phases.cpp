#include "daemon/team/phases.hpp"

#include <ranges>

#include <fmt/ranges.h>

#include "daemon/extensions/catalogue.hpp"
#include "daemon/team/subagent.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::team {
namespace {

constexpr std::size_t max_places = 12;

using Phase = std::vector<std::string>;

std::vector<Phase> phases_in(std::string_view roles, const extensions::Catalogue& catalogue) {
  std::vector<Phase> phases;
  std::size_t places = 0;
  for (const auto written : std::views::split(roles, ',')) {
    Phase& phase = phases.emplace_back();
    for (const auto each : std::views::split(written, '+')) {
      const std::string_view role = trim({each.begin(), each.end()});
      if (role.empty() || ++places > max_places) break;
      const std::string& name = catalogue.agent(role).name;
      if (std::ranges::count(phase, name) > 0) throw BadInput(fmt::format("{} is twice in one phase", name));
      phase.push_back(name);
    }
    if (phase.empty() || places > max_places)
      throw BadInput(fmt::format("a team is up to {} roles, written as in {}", max_places, usual_team));
  }
  return phases;
}

struct Member {
  std::optional<Subagent> agent;
  std::size_t has_read = 0;  // Of the reports.
};

}  // namespace

ToolResult run_team(const std::shared_ptr<Errand>& errand, std::string_view roles, const std::string& task) {
  const std::vector<Phase> phases = phases_in(roles, *errand->catalogue);
  std::map<std::string, Member> members;  // One who comes again remembers its work.
  std::vector<std::string> reports;
  bool is_complete = true;
  for (std::size_t step = 0; step < phases.size() && is_complete; ++step) {
    const Phase& phase = phases[step];
    errand->show(fmt::format("Phase {} of {}: {}", step + 1, phases.size(), fmt::join(phase, ", ")));
    for (const std::string& role : phase) members[role];
    std::vector<Report> made(phase.size());
    side_by_side(phase.size(), [&](std::size_t n) {
      Member& member = members.at(phase[n]);
      std::string prompt =
          "It is your turn again. Act on what the others have found; if that asks for nothing, say so.";
      if (!member.agent) {
        member.agent.emplace(errand, Role{phase[n], task});
        prompt = fmt::format(
            "{}\n\nA team does this in phases ({}). Do the part of \"{}\", and leave the rest to the others.", task,
            roles, phase[n]);
      }
      for (const std::string& report : reports | std::views::drop(member.has_read)) prompt += "\n\n" + report;
      member.has_read = reports.size();
      made[n] = member.agent->work_on(std::move(prompt));
    });
    for (std::size_t n = 0; n < phase.size(); ++n) {
      reports.push_back(
          fmt::format("## Phase {}, {}\n{}", step + 1, members.at(phase[n]).agent->label(), made[n].text()));
      is_complete = is_complete && made[n].is_complete();
    }
  }

  std::string text = is_complete ? "" : "The team stopped, as one of it did not finish.\n\n";
  for (const std::string& report : reports)
    text += shortened(report, errand->rules.output_limit / reports.size()) + "\n\n";
  return (is_complete ? ToolResult::ok : ToolResult::failure)(std::string(trim(text)));
}

}  // namespace tenon::team
