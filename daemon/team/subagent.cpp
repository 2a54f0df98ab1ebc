#include "daemon/team/subagent.hpp"

#include <fmt/format.h>

#include "daemon/agent/agent.hpp"
#include "daemon/config/worktrees.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/team/bring_back.hpp"
#include "daemon/team/relay.hpp"
#include "daemon/team/roster.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::team {
namespace {

using session::on_loop, session::Session;

constexpr std::string_view orientation =
    "You are a sub-agent: your prompts come from another agent, which sees nothing of your work but your last reply. "
    "Make that a whole, short report: what you found or changed, with paths, what you checked, and what is left.";

constexpr std::string_view in_a_copy =
    " Your folder is a copy of the project: work there, even where a prompt has the original's path. Your changes are "
    "brought back, but for files that git ignores, which are lost.";

// A model's words are never a slash command.
session::Prompt prompt_saying(std::string text, std::shared_ptr<const session::Origin> origin, bool unattended) {
  if (trim(text).starts_with('/')) text.insert(0, "Task: ");
  session::Prompt prompt{
      .message = {random_id(), {Text{std::move(text)}}}, .unattended = unattended, .origin = std::move(origin)};
  prompt.sender.is_there = [] { return true; };
  return prompt;
}

std::vector<Setting> settings_for(const Session& parent, const extensions::AgentSpec& agent, const Role& role) {
  const session::State& state = parent.state();
  const std::string model =
      extensions::model_for(role.model.empty() ? agent.model : role.model, state.setting("model"));
  std::vector<Setting> settings{{"parent", parent.id()},
                                {"agent", agent.name},
                                {"agent_mode", agent.mode},
                                {"model", model},
                                {"effort", agent.effort.empty() ? state.setting("effort") : agent.effort},
                                {"profile", state.setting("profile")},
                                {"leave", role.leave}};
  std::erase_if(settings, [](const Setting& setting) { return setting.value.empty(); });
  return settings;
}

}  // namespace

std::string Report::text() const {
  if (is_complete()) return reply.empty() ? "It ended without a report." : reply;
  const std::string why = end.stop == Stop::cancelled
                              ? "It was stopped before it had finished."
                              : "It did not finish: " + end.error.value_or(std::string(name_of(end.stop)));
  return reply.empty() ? why : fmt::format("{}\nIts last words: {}", why, reply);
}

Subagent::Subagent(std::shared_ptr<Errand> errand, const Role& role) : errand_(std::move(errand)) {
  Session& parent = *errand_->session;
  const extensions::AgentSpec& agent = errand_->catalogue->agent(role.agent);
  errand_->check_stop();
  if (role.worktree) worktree_ = make_worktree(parent, errand_->rules.home, errand_->config, errand_->stop());
  on_loop([&] {
    const SessionPtr child = staff.sessions->create(worktree_ ? worktree_->folder() : fs::path(parent.cwd()),
                                                    settings_for(parent, agent, role), errand_->origin);
    child->secrets = parent.secrets;
    child->set_title(summary(fmt::format("{}: {}", agent.name, role.title), 80));
    child->inform({"role", fmt::format("{}{}", orientation, worktree_ ? in_a_copy : "")});
    watch(child);
  });
}

Subagent::Subagent(std::shared_ptr<Errand> errand, const std::string& id) : errand_(std::move(errand)) {
  const fs::path folder = on_loop([&] {
    watch(staff.sessions->get(id));
    if (!session_->state().setting("leave").empty()) session_->append(Setting{"leave", ""});  // It was for one task.
    return session_->family.parent && session_->cwd() != errand_->session->cwd() ? session_->cwd() : "";
  });
  const Home& home = errand_->rules.home;
  const std::string own = config::worktree_around(home, folder);
  if (own.empty()) return;
  worktree_ = Worktree::find(home, own);
  if (!worktree_) worktree_ = make_worktree(*errand_->session, home, errand_->config, errand_->stop(), own);
}

void Subagent::watch(const SessionPtr& session) {
  if (std::exchange(session->family.is_watched, true)) throw Error("that sub-agent is about to report: wait for that");
  session_ = session.get();
  label_ = label_of(*session);
  auto relay = std::make_shared<Relay>(session, errand_->session, label_,
                                       [errand = errand_](std::string line) { errand->show(std::move(line)); });
  session->audience.join(*relay);
  relay_ = {
      relay.get(), [relay, session = SessionPtr(session)](void* /*relay*/) mutable {
        net::post([relay = std::move(relay), session = std::move(session)] { session->family.is_watched = false; });
      }};
}

std::function<void()> Subagent::interrupter() const {
  return [id = session_->id()] {
    net::post([id] {
      const auto found = staff.sessions->live().find(id);
      if (found == staff.sessions->live().end()) return;
      found->second->prompts.cancel_all();
      found->second->audience.withdraw_all();
    });
  };
}

Report Subagent::work_on(std::string text, json::value schema) {
  session::Prompt prompt = prompt_saying(std::move(text), errand_->origin, errand_->rules.unattended);
  prompt.output_schema = std::move(schema);
  if (on_loop([&] { return session_->state().turn_seq == 0; }))
    std::ranges::copy(errand_->attachments, std::back_inserter(prompt.message.content));
  return carry_out(std::move(prompt));
}

Report Subagent::carry_out(session::Prompt prompt) {
  const auto refusal = std::make_shared<std::optional<TurnEnd>>();
  prompt.sender.refused = [refusal](const std::exception& error) {
    *refusal = TurnEnd{dynamic_cast<const Cancelled*>(&error) != nullptr ? Stop::cancelled : Stop::error,
                       to_utf8(error.what())};
  };
  const auto idle = std::make_shared<std::promise<void>>();
  const std::future<void> ended = idle->get_future();
  const Usage before = on_loop([&] {
    errand_->check_stop();
    const Usage spent = session_->state().usage;
    if (session_->family.parent) {  // Its own mode only tells the model, and lets the user narrow it.
      for (const char* name : {"mode", "given_mode"})
        prompt.settings.push_back({name, session::mode_for_child(*session_)});
    }
    staff.agent->submit(staff.sessions->get(session_->id()), std::move(prompt));
    session_->prompts.when_idle([idle] { idle->set_value(); });
    return spent;
  });
  const std::stop_callback interrupt(errand_->stop(), interrupter());
  ended.wait();
  const Report report = on_loop([&] { return conclude(before); });
  errand_->check_stop();
  return *refusal ? Report{**refusal} : report;
}

Report Subagent::conclude(const Usage& before) {
  const session::State& state = session_->state();
  const Usage& now = state.usage;
  const Usage spent{now.input - before.input,   now.cached - before.cached, now.cache_write - before.cache_write,
                    now.output - before.output, now.cost - before.cost,     now.unpriced - before.unpriced};
  if (spent.input > 0 || spent.output > 0) errand_->session->append(Setting{"delegated", serialize(to_json(spent))});
  return {state.last_end.value_or(TurnEnd{Stop::error}), last_reply_of(*session_)};
}

ToolResult Subagent::run_command(const std::string& command) {
  const ToolCall call{.name = "bash", .arguments = serialize(json::object{{"command", command}, {"timeout", 1'800}})};
  const std::stop_callback interrupt(errand_->stop(), interrupter());
  return errand_->call(*session_, call, tools::prepare(call));
}

void send_message(const SessionPtr& to, const Session& from, std::string text, bool unattended) {
  session::Prompt prompt = prompt_saying(std::move(text), from.origin, unattended);
  prompt.message.steers = true;
  staff.agent->submit(to, std::move(prompt));
}

}  // namespace tenon::team
