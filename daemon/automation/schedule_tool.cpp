// Schedules for the model. What it adds or removes outlasts the session, so the user is asked in every mode.
#include <fmt/format.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/agent/consult.hpp"
#include "daemon/automation/scheduler.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::automation {
namespace {

Scheduler* tools_scheduler = nullptr;

BOOST_DEFINE_ENUM_CLASS(ScheduleAction, add, list, remove)

struct ScheduleTool {
  static constexpr std::string_view name = "schedule";
  static constexpr std::string_view description =
      "Cron: have a prompt run at recurring times, each time in a new session in this folder. add and remove ask the "
      "user first.";

  ScheduleAction action = ScheduleAction::list;
  Arg<std::optional<std::string>, "Five cron fields, such as 30 9 * * mon-fri"> when;
  Arg<std::optional<std::string>, "The whole task: the run knows nothing of this conversation"> prompt;
  Arg<std::optional<std::string>, "Such as Europe/Berlin. By default the user's"> zone;
  Arg<std::optional<std::string>, "ask (the default: edits and commands wait for approval), accept-edits or auto"> mode;
  Arg<std::optional<std::vector<std::string>>, "Rules for what else runs unasked, such as Bash(npm test *)"> allow;
  Arg<std::optional<bool>, "Run in a copy of the project"> worktree;
  Arg<std::optional<std::int64_t>, "For remove"> id;

  tools::Intent intent() const {
    if (action == ScheduleAction::list) return {ToolKind::search, "List schedules"};
    if (action == ScheduleAction::remove) return {ToolKind::think, fmt::format("Remove schedule {}", id->value_or(0))};
    return {ToolKind::think, summary(fmt::format("Schedule {}: {}", when->value_or(""), prompt->value_or("")), 200)};
  }

  ToolResult run(tools::Context& context) const {
    const agent::CallHost& host = agent::CallHost::of(context);
    const auto result = std::make_shared<std::promise<ToolResult>>();
    std::future<ToolResult> ended = result->get_future();
    net::post([&, result] { net::spawn(answer(host, result)); });
    return ended.get();
  }

  net::Task<> answer(const agent::CallHost& host, std::shared_ptr<std::promise<ToolResult>> result) const {
    try {
      result->set_value(ToolResult::ok(co_await carry_out(host.session, host.rules.unattended)));
    } catch (const Cancelled&) {
      result->set_value(ToolResult::interrupted("Nothing was changed: the user interrupted the turn."));
    } catch (const std::exception& error) {
      result->set_value(ToolResult::failure(error.what()));
    }
  }

  net::Task<std::string> carry_out(session::Session& session, bool unattended) const {
    Scheduler& scheduler = *tools_scheduler;
    std::vector<method::ScheduleInfo> here = scheduler.list();
    std::erase_if(here, [&](const method::ScheduleInfo& each) { return each.cwd != session.cwd(); });
    if (action == ScheduleAction::list) co_return here.empty() ? "This folder has no schedules." : schedules_text(here);

    const std::string own_mode = session.state().setting("mode");
    if (unattended || session.family.parent || own_mode == "dont-ask")
      throw Error("Refused: this takes the user's yes, and they cannot be asked here. They can use `tenon cron`.");
    if (own_mode == "plan" || session.state().setting("agent_mode") == "plan")
      throw Error("Refused: this session's mode or agent may only read.");
    if (action == ScheduleAction::remove) {
      const auto found = std::ranges::find(here, id->value_or(0), &method::ScheduleInfo::id);
      if (found == here.end()) throw BadInput("this folder has no schedule with that id");
      co_await get_approval(session, "Remove", *found);
      scheduler.remove(found->id);
      co_return "Removed.";
    }
    Schedule schedule = co_await scheduler.checked(request(session), session.origin, session.prompts.stop_token());
    const method::ScheduleInfo proposed = scheduler.shown(schedule);
    if (const std::string text = proposal_text(proposed); printable(text) != text)
      throw BadInput("it holds control characters, which the user could not be shown");
    co_await get_approval(session, "Add", proposed);
    co_return "Added:\n" + schedules_text(std::vector{scheduler.add(std::move(schedule))});
  }

  method::AddSchedule request(const session::Session& session) const {
    if (!*when || !*prompt) throw BadInput("add takes `when` and `prompt`");
    if (trim(**prompt).starts_with('/')) throw BadInput("the prompt must not start with a slash");
    method::AddSchedule made{session.cwd(), **when, **prompt, {}, inherited_from(session)};
    if (!zone->value_or("").empty()) made.zone = *zone;
    if (!mode->value_or("").empty()) made.settings["mode"] = **mode;
    if (lowercase(mode->value_or("")) == "bypass") throw BadInput("only the user can give a schedule the mode bypass");
    for (const std::string& rule : allow->value_or(std::vector<std::string>())) made.settings["allow"] += rule + '\n';
    if (worktree->value_or(false)) made.settings["worktree"] = "new";
    return made;
  }

  static net::Task<> get_approval(session::Session& session, std::string verb, const method::ScheduleInfo& schedule) {
    event::Confirmation question{verb + " this schedule?", printable(proposal_text(schedule))};
    question.offers = {{std::string(event::Answer::allow), verb + " it", event::OfferKind::allow_once},
                       {std::string(event::Answer::reject), "Reject", event::OfferKind::reject_once}};
    const event::Answer given = co_await agent::consult(session, std::move(question));
    if (given.choice == event::Answer::allow) co_return;
    throw Error(given.text.empty() ? "Refused: the user said no. Do not try it in another way."
                                   : "Refused: the user said no, and: " + given.text);
  }
};
BOOST_DESCRIBE_STRUCT(ScheduleTool, (), (action, when, prompt, zone, mode, allow, worktree, id))

}  // namespace

void add_schedule_tool(Scheduler& scheduler) {
  tools_scheduler = &scheduler;
  tools::add_tool(tools::make_tool<ScheduleTool>(), "cron", tools::Placing::shelf);
}

}  // namespace tenon::automation
