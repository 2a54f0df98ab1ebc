// Schedules for clients: the methods, and /cron.
#include <charconv>

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/automation/cron.hpp"
#include "daemon/automation/scheduler.hpp"
#include "daemon/server/later.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::automation {
namespace {

using server::Peer, server::Reply;

void add_schedule(Scheduler& scheduler, Peer& peer, const method::AddSchedule& params, const Reply& reply) {
  answer_later(reply, [&scheduler, params, origin = peer.origin](std::stop_token stop) -> net::Task<json::value> {
    co_return to_json(method::AddSchedule::Result{scheduler.add(co_await scheduler.checked(params, origin, stop))});
  });
}

void list_schedules(Scheduler& scheduler, Peer& /*peer*/, const method::ListSchedules& /*params*/, const Reply& reply) {
  reply.ok(to_json(method::ListSchedules::Result{scheduler.list()}));
}

void remove_schedule(Scheduler& scheduler, Peer& /*peer*/, const method::RemoveSchedule& params, const Reply& reply) {
  scheduler.remove(params.id);
  reply.ok();
}

void pause_schedule(Scheduler& scheduler, Peer& /*peer*/, const method::PauseSchedule& params, const Reply& reply) {
  scheduler.pause(params.id, params.paused);
  reply.ok();
}

void run_schedule(Scheduler& scheduler, Peer& /*peer*/, const method::RunSchedule& params, const Reply& reply) {
  answer_later(reply, [&scheduler, params](std::stop_token /*stop*/) -> net::Task<json::value> {
    std::string session = co_await scheduler.run_now(params.id);
    co_return to_json(method::RunSchedule::Result{std::move(session)});
  });
}

void list_runs(Scheduler& scheduler, Peer& /*peer*/, const method::ListScheduleRuns& params, const Reply& reply) {
  reply.ok(to_json(method::ListScheduleRuns::Result{scheduler.history(params.id)}));
}

// A word, or several in quotes.
std::string take_argument(std::string_view& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) return std::string(agent::take_word(text));
  const std::size_t end = text.find(text.front(), 1);
  if (end == npos) throw BadInput("a quote is not closed");
  const std::string_view quoted = text.substr(1, end - 1);
  text = trim(text.substr(end + 1));
  return std::string(quoted);
}

// Other schedulers put the seconds first. Of such an expression, the last field would start the prompt.
bool may_have_six_fields(std::string_view when, std::string_view rest) try {
  agent::take_word(when);
  const std::string_view sixth = agent::take_word(rest);
  if (sixth != "?") std::ignore = Cron(fmt::format("{} {}", when, sixth), "UTC");
  return true;
} catch (const BadInput&) {
  return false;
}

method::AddSchedule typed_schedule(std::string_view text, const session::Session& session) {
  method::AddSchedule request{.cwd = session.cwd(), .settings = inherited_from(session)};
  const auto take_options = [&] {
    while (text.starts_with("--")) {
      const std::string option = lowercase(agent::take_word(text).substr(2));
      if (option == "zone") {
        request.zone = take_argument(text);
      } else if (option == "allow" || option == "deny") {
        request.settings[option] += '\n' + take_argument(text);
      } else if (is_one_of(option, "mode model effort agent worktree")) {
        request.settings[option] = option == "worktree" ? "new" : take_argument(text);
      } else {
        throw BadInput(fmt::format(
            "there is no option --{}, only --mode, --allow, --deny, --model, --effort, --agent, --zone and --worktree",
            summary(option, 40)));
      }
    }
  };
  take_options();
  const bool is_one_argument = text.find_first_of("\"'@") == 0;
  request.when = take_argument(text);
  for (int field = 1; field < 5 && !is_one_argument; ++field) request.when.append(" ") += agent::take_word(text);
  if (!is_one_argument && may_have_six_fields(request.when, text))
    throw BadInput("that may be six fields, and there is none for seconds. If five are meant, put them in quotes");
  take_options();
  request.prompt = text;
  return request;
}

std::int64_t schedule_id(std::string_view text) {
  std::int64_t id = 0;
  if (std::from_chars(text.begin(), text.end(), id).ptr != text.end() || id <= 0)
    throw BadInput("expected a schedule's number; /cron lists them");
  return id;
}

std::string as_block(const std::string& text) { return fenced(printable(text)); }

net::Task<std::string> cron_command(Scheduler& scheduler, agent::Invocation call) {
  std::string_view rest = call.argument;
  const std::string verb = lowercase(agent::take_word(rest));
  if (verb.empty() || verb == "list") {
    const std::string text = schedules_text(scheduler.list());
    co_return text.empty() ? "There are no schedules. To add one: `/cron add 30 9 * * mon-fri Sum up the new commits`"
                           : as_block(text);
  }
  if (verb == "history") {
    const std::string text =
        runs_text(scheduler.history(rest.empty() ? std::nullopt : std::optional(schedule_id(rest))));
    co_return text.empty() ? "Nothing has run yet." : as_block(text);
  }
  if (!is_one_of(verb, "add remove run pause resume"))
    throw BadInput("expected list, add, remove, run, pause, resume or history");
  if (call.unattended) throw BadInput(fmt::format("this takes a person; in a script, use `tenon cron {}`", verb));
  if (verb == "add") {
    Schedule schedule = co_await scheduler.checked(typed_schedule(rest, *call.session), call.origin, {});
    co_return "Added.\n\n" + as_block(schedules_text(std::vector{scheduler.add(std::move(schedule))}));
  }
  const std::int64_t id = schedule_id(rest);
  if (verb == "run") {
    const std::string session = co_await scheduler.run_now(id);
    co_return fmt::format("It runs in session {0}. `tenon attach {0}` opens it from a shell.", session);
  }
  verb == "remove" ? scheduler.remove(id) : scheduler.pause(id, verb == "pause");
  co_return verb == "remove" ? "It is removed." : verb == "pause" ? "It is paused." : "It goes on.";
}

}  // namespace

Settings inherited_from(const session::Session& session) {
  Settings settings;
  for (const auto& [name, value] : session.state().settings) {
    if (is_one_of(name, "model effort profile deny") && !value.empty()) settings[name] = value;
  }
  return settings;
}

void add_schedule_methods(server::Router& router, Scheduler& scheduler) {
  router.bind(scheduler, add_schedule);
  router.bind(scheduler, list_schedules);
  router.bind(scheduler, remove_schedule);
  router.bind(scheduler, pause_schedule);
  router.bind(scheduler, run_schedule);
  router.bind(scheduler, list_runs);
  agent::add_command({"cron", "Run a prompt at set times",
                      "[add [--mode MODE] WHEN PROMPT | remove ID | run ID | pause ID | resume ID | history [ID]]",
                      [&scheduler](agent::Invocation call) { return cron_command(scheduler, std::move(call)); }});
}

}  // namespace tenon::automation
