#include "daemon/agent/present_plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/extensions/plans.hpp"
#include "daemon/extensions/specs.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/session/transcript.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {

namespace {

std::string saved(const CallHost& host, const std::string& plan, const std::vector<Todo>& steps) {
  try {
    return fmt::format(" It is saved in {}.", extensions::save_plan(host.session, host.rules, plan, steps));
  } catch (const Error& error) {
    return fmt::format(" It could not be saved: {}.", error.what());
  }
}

}  // namespace

tools::Intent PresentPlan::intent() const {
  if (trim(plan).empty()) throw BadInput("plan is empty");
  return {ToolKind::switch_mode, "Carry out this plan"};
}

ToolResult PresentPlan::run(tools::Context& context) const {
  const CallHost& host = CallHost::of(context);
  session::Session& session = host.session;
  const auto setting = [&](const char* name) {
    return session::on_loop([&] { return session.state().setting(name); });
  };
  const bool agent_plans = setting("agent_mode") == "plan";
  if (!agent_plans && setting("mode") != "plan")
    return ToolResult::ok("Plan mode is off, so no approval is needed. Go on.");
  if (!setting("parent").empty())
    return ToolResult::ok("A sub-agent's plan is not approved here. End your turn with the whole plan as your reply.");
  std::vector<Todo> todos;
  std::string text(trim(plan));
  for (const std::string& step : steps->value_or(std::vector<std::string>())) {
    if (trim(step).empty()) continue;
    todos.push_back({std::string(trim(step))});
    text += fmt::format("{}\n{}. {}", todos.size() == 1 ? "\n" : "", todos.size(), trim(step));
  }

  using enum event::OfferKind;
  const std::vector<event::Offer> offers{
      {std::string(event::Answer::allow), "Yes, and edit freely (accept-edits)", allow_once},
      {"auto", "Yes, and also run commands in the sandbox (auto)", allow_once},
      {"ask", "Yes, but ask before each change (ask)", allow_once},
      {std::string(event::Answer::reject), "No, keep planning", reject_once}};
  event::Permission permission{session::describe(host.call, intent(), context.workspace), std::move(text), {}, offers};
  const auto answer =
      host.rules.unattended ? std::nullopt : session::wait_for_answer(session, std::move(permission), context.stop);
  if (!answer) {
    return ToolResult::ok(
        fmt::format("Nobody is there to approve it, so plan mode stays on. End your turn with the whole plan as your "
                    "reply. The user can go on with: tenon run --continue {}--mode accept-edits \"Carry it out\"",
                    agent_plans ? "--agent code " : ""));
  }

  const bool approved =
      answer->choice != event::Answer::reject && std::ranges::count(offers, answer->choice, &event::Offer::id) > 0;
  const std::string mode = answer->choice == event::Answer::allow ? "accept-edits" : answer->choice;
  session::on_loop([&] {
    session.append(Approval{host.call.id, approved});
    if (approved) session.append(Setting{"mode", mode});
    if (!approved || !agent_plans) return;
    session.append(Setting{"approved", host.rules.agent->name});
    session.append(Setting{"agent_mode", ""});
  });
  const std::string words = trim(answer->text).empty() ? "" : fmt::format(" They said: {}", trim(answer->text));
  if (!approved) {
    return ToolResult::failure("The user did not approve the plan, and plan mode stays on." +
                               (words.empty() ? " Ask what should change." : words));
  }
  ToolResult result = ToolResult::ok(fmt::format("The user approved the plan. The mode is now {}: carry it out.{}{}",
                                                 mode, agent_plans ? saved(host, plan, todos) : "", words));
  if (!todos.empty()) result.todos = std::move(todos);
  return result;
}

}  // namespace tenon::agent
