#include <fmt/format.h>

#include "clients/cli/console.hpp"
#include "clients/cli/follower.hpp"
#include "clients/cli/given_text.hpp"
#include "clients/cli/permissions.hpp"
#include "clients/cli/service.hpp"
#include "clients/cli/session_flags.hpp"
#include "protocol/types/automation_methods.hpp"

namespace tenon::cli {
namespace {

std::int64_t schedule_in(const Given& given) {
  return given.number("ID", 1, std::numeric_limits<int>::max()).value_or(0);
}

int add_schedule(const Home& home, const Given& given) {
  method::AddSchedule request{absolute_path(), joined(given, "WHEN"), joined(given, "PROMPT"), {}, settings_of(given)};
  if (given.has("--zone")) request.zone = joined(given, "--zone");
  Client client = Client::open(home);
  settle_trust(client, given);
  const method::ScheduleInfo added = client.call(request).schedule;
  print(given.has("--json") ? serialize(to_json(added)) + '\n' : printable(method::schedules_text({added})));
  std::string hints;
  if (added.settings.at("mode") == "ask" && !added.settings.contains("allow"))
    hints += "A run that needs an approval waits for you. --mode and --allow let it do more.\n";
  if (!is_service_installed()) hints += "`tenon daemon install` keeps schedules running after a reboot.\n";
  print_error(styled(Style::dim, hints));
  return 0;
}

int list_schedules(const Home& home, const Given& given) {
  const auto schedules = Client::open(home).call(method::ListSchedules{}).schedules;
  if (given.has("--json")) return print_json(to_json(schedules));
  if (schedules.empty())
    print_error("There are no schedules. To add one: tenon cron add '30 9 * * mon-fri' 'Sum up the new commits'\n");
  print(printable(method::schedules_text(schedules)));
  return 0;
}

int list_schedule_runs(const Home& home, const Given& given) {
  method::ListScheduleRuns request;
  if (given.has("ID")) request.id = schedule_in(given);
  const auto runs = Client::open(home).call(request).runs;
  if (given.has("--json")) return print_json(to_json(runs));
  if (runs.empty()) print_error("Nothing has run yet.\n");
  print(printable(method::runs_text(runs)));
  return 0;
}

int remove_schedule(const Home& home, const Given& given) {
  const method::RemoveSchedule request{schedule_in(given)};
  Client::open(home).call(request);
  return 0;
}

template <bool paused>
int pause_schedule(const Home& home, const Given& given) {
  const method::PauseSchedule request{schedule_in(given), paused};
  Client::open(home).call(request);
  return 0;
}

int run_schedule(const Home& home, const Given& given) {
  const method::RunSchedule request{schedule_in(given)};
  Client client = Client::open(home, true);  // A question that cannot be answered here must go on waiting.
  const std::string session = client.call(request).sessionId;
  if (given.has("--background")) {
    print(session + '\n');
    return 0;
  }
  client.call(method::ResumeSession{session, std::nullopt, method::ReplayFrom{"start"}});
  TurnView view = TurnView::of_everything();
  return watch_to_end(client, view, session);
}

}  // namespace

Commands cron_commands() {
  const Parameter id{"ID", "The schedule's number", "", Times::required};
  return {
      {"cron", "Run prompts at set times", list_schedules, {json_flag()}},
      {"cron add", "Add a schedule for this folder", add_schedule,
       with_unattended_parameters(
           {{"WHEN", "Five cron fields in quotes, such as '30 9 * * mon-fri', or @daily", "", Times::required},
            {"PROMPT", "What to do", "", Times::required},
            {"--zone", "The time zone, such as Europe/Berlin; by default, yours", "ZONE"},
            json_flag()})},
      {"cron list", "List the schedules, with their next times and last runs", list_schedules, {json_flag()}},
      {"cron history",
       "List the latest runs",
       list_schedule_runs,
       {{"ID", "The schedule's number; by default, all"}, json_flag()}},
      {"cron run",
       "Run a schedule now, as it would run by itself, and follow it",
       run_schedule,
       {id, {"--background", "Print the session's id and leave it running"}}},
      {"cron pause", "Hold a schedule back", pause_schedule<true>, {id}},
      {"cron resume", "Let it go on, from its next time", pause_schedule<false>, {id}},
      {"cron remove", "Remove a schedule; its sessions stay", remove_schedule, {id}},
  };
}

}  // namespace tenon::cli
