#include "daemon/team/agent_tool.hpp"

#include <fmt/format.h>

#include "daemon/extensions/catalogue.hpp"
#include "daemon/log.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/team/bring_back.hpp"
#include "daemon/team/phases.hpp"
#include "daemon/team/roster.hpp"
#include "daemon/team/subagent.hpp"
#include "protocol/net/workers.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::team {
namespace {

constexpr std::size_t max_errands = 16;

// What needs no new work: a list, a message or a stop. Nothing if `resumed` is to be given the prompt. On the loop.
std::optional<std::string> answer_at_once(const AgentTool& call, const agent::CallHost& host, std::string& resumed) {
  session::Session& session = host.session;
  const std::string id = call.id->value_or(""), prompt = call.prompt.value_or("");
  if (id == "parent") {
    if (!session.family.parent) throw BadInput("you have no parent: talk to the user");
    session.family.parent->inform(
        {std::string(session::report_topic), fmt::format("Sub-agent {} says: {}", label_of(session), prompt)});
    return "Sent. An answer, if there is one, comes as a message: go on meanwhile.";
  }
  if (id.empty()) return prompt.empty() ? std::optional("Sub-agents:\n" + list_subagents(session)) : std::nullopt;
  const SessionPtr child = find_subagent(session, id, false);
  if (call.stop.value_or(false)) {
    child->stop_work([] {});
    return "It is being stopped.";
  }
  if (prompt.empty())
    return child->prompts.busy() ? "It is still at work." : "Its last reply: " + last_reply_of(*child);
  if (child->prompts.busy()) {
    send_message(child, session, prompt, host.rules.unattended);
    return "Sent. It reads that after its current step.";
  }
  resumed = child->id();
  return std::nullopt;
}

ToolResult see_through(const Errand& errand, Subagent& subagent, const std::string& prompt) {
  const Report report = subagent.work_on(prompt);
  std::string text = shortened(report.text(), errand.rules.output_limit);
  bool is_complete = report.is_complete();
  if (const auto& worktree = subagent.worktree(); worktree && is_complete) {
    const BroughtBack brought = bring_back(errand, *worktree);
    if (brought.is_all) worktree->remove(errand.session->runner());
    text += "\n\n" + brought.words;
    is_complete = brought.is_all;
  } else if (worktree) {
    text += fmt::format("\n\nIts work so far is kept in {}.", to_utf8(worktree->folder()));
  }
  text += fmt::format("\n[Sub-agent {}]", subagent.label());
  return (is_complete ? ToolResult::ok : ToolResult::failure)(std::move(text));
}

void report_later(std::shared_ptr<Errand> errand, std::function<ToolResult()> work) {
  net::run_on_worker([errand = std::move(errand), work = std::move(work)] {
    std::string text;
    try {
      text = "A sub-agent in the background has ended:\n" + text_of(work().content);
    } catch (const Cancelled&) {
      text = "A sub-agent in the background was stopped. `agent` with no arguments lists them.";
    } catch (const std::exception& error) {
      text = "A sub-agent in the background failed: " + to_utf8(error.what());
    }
    session::on_loop([&] {
      try {
        if (errand->session->store().find(errand->session->id()))
          errand->session->inform({std::string(session::report_topic), text});
      } catch (const Error& error) {
        log::warn("session {}: a sub-agent's report is not stored yet: {}", errand->session->id(), error.what());
      }
    });
  });
}

}  // namespace

tools::Intent AgentTool::intent() const {
  if (id->value_or("") == "parent" && !prompt) throw BadInput("prompt is missing");
  if (is_team(role->value_or("")) && worktree.value_or(false)) throw BadInput("a team cannot have a worktree");
  const std::string who = id->has_value() ? "To " + **id : role->value_or("Sub-agent");
  if (stop.value_or(false)) return {ToolKind::other, "Stop sub-agent " + id->value_or("")};
  return {ToolKind::other, prompt ? summary(who, 60) + ": " + summary(*prompt, 100) : "Look at the sub-agents"};
}

ToolResult AgentTool::run(tools::Context& context) const {
  const agent::CallHost& host = agent::CallHost::of(context);
  std::string resumed;
  if (auto answer = session::on_loop([&] { return answer_at_once(*this, host, resumed); }))
    return ToolResult::ok(*answer);

  const std::string roles = role->value_or(""), task = prompt.value_or("");
  const bool as_team = resumed.empty() && is_team(roles);
  const extensions::AgentSpec& spec = host.rules.catalogue->agent(as_team || !resumed.empty() ? "" : roles);
  const bool detached = background.value_or(spec.background);
  const std::shared_ptr<Errand> errand = session::on_loop([&] {
    if (session::depth_of(host.session) >= max_depth)
      throw Error("Refused: sub-agents go only two levels deep. Do it yourself.");
    if (host.session.family.errands.size() >= max_errands)
      throw Error(fmt::format("Refused: {} sub-agents are at work already.", max_errands));
    return Errand::start(host.session, host.rules, detached ? "" : host.call.id);
  });

  std::function<ToolResult()> work = [=] { return run_team(errand, roles, task); };
  std::string started = "The team";
  if (!as_team) {
    const auto subagent =
        resumed.empty() ? std::make_shared<Subagent>(errand, Role{roles, task, "", worktree.value_or(spec.worktree)})
                        : std::make_shared<Subagent>(errand, resumed);
    work = [=] { return see_through(*errand, *subagent, task); };
    started = "Sub-agent " + subagent->label();
  }
  if (!detached) return work();
  report_later(errand, std::move(work));
  return ToolResult::ok(started + " is at work. Its report will come to you. With nothing else to do, end your reply.");
}

}  // namespace tenon::team
