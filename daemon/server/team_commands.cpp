// The slash commands for sub-agents, teams, worktrees and /deep.
#include <fmt/format.h>

#include "daemon/agent/agent.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/team/agent_tool.hpp"
#include "daemon/team/lead.hpp"
#include "daemon/team/phases.hpp"
#include "daemon/team/roster.hpp"
#include "daemon/team/worktree.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/toolbox.hpp"

namespace tenon::server {
namespace {

using agent::Invocation, agent::take_word;
using team::Worktree;

std::string open_in_client(const Invocation& call, const session::Session& target) {
  call.open(target);
  return fmt::format("`tenon attach {}` opens it from a shell.", target.id());
}

net::Task<std::string> subagents(Invocation call) {
  std::string_view id = call.argument;
  const std::string verb = lowercase(take_word(id));
  const session::Session& here = *call.session;
  if (verb.empty()) {
    const std::string list = team::list_subagents(here);
    co_return (list.empty() ? "This session has no sub-agents.\n" : list) +
        (here.family.parent ? "\n`/subagents up` goes to its parent." : "");
  }
  if (verb == "up") {
    if (!here.family.parent) throw BadInput("this session is no sub-agent");
    co_return open_in_client(call, *here.family.parent);
  }
  if (!is_one_of(verb, "open pause resume stop"))
    throw BadInput("expected open, pause, resume or stop and an id, or up");
  const team::SessionPtr child = team::find_subagent(here, id, true);
  if (verb == "open") co_return open_in_client(call, *child);
  if (!child->prompts.busy()) throw BadInput("that sub-agent is not at work; open it to give it more");
  child->family.paused = verb == "pause";
  child->family.stir();
  if (verb == "stop") child->stop_work([] {});
  co_return verb == "stop" ? "It is being stopped."
  : verb == "pause"        ? "It waits after its current step, until `/subagents resume`."
                           : "It goes on.";
}

void give_to_crew(session::Prompt& prompt, std::string crew, std::string_view task) {
  if (task.empty()) throw BadInput("expected a task after the command");
  prompt.crew = std::move(crew);
  agent::replace_text(prompt, task);
}

void team_up(session::Prompt& prompt, std::string_view argument) {
  std::string_view task = argument;
  const auto is_joint = [](char c) { return c == ',' || c == '+'; };
  std::string roles(take_word(task));
  while (!task.empty() && (is_joint(roles.back()) || is_joint(task.front()))) roles += take_word(task);
  const bool names_roles = team::is_team(roles) && !is_joint(roles.back());
  give_to_crew(prompt, fmt::format("team {}", names_roles ? roles : team::usual_team), names_roles ? task : argument);
}

net::Task<std::string> set_deep(const Parts& parts, Invocation call) {
  if (!call.argument.empty()) call.session->append(Setting{"deep", lowercase(call.argument)});
  const config::Config config = co_await config_or_defaults_of(parts.home, *call.session, call.origin->environment);
  const std::string mode = team::deep_mode(*call.session, config);
  co_return mode == "on" ? "On: every message gets several attempts."
  : mode == "auto"       ? "Automatic: a message that looks hard gets several attempts."
                         : "Off: only `/deep TASK` makes several attempts.";
}

std::string list_worktrees(const Home& home, const fs::path& cwd, tools::Runner& runner) {
  std::string text;
  for (const Worktree& each : Worktree::all(home)) {
    if (each.project() != cwd && each.folder() != cwd) continue;
    const Worktree::Changes changes = each.changes(runner);
    text += fmt::format("- `{}`{}: {} changed, in {}\n", each.id(), each.folder() == cwd ? " (this session's)" : "",
                        changes.files.size() + changes.others.size(), each.folder().native());
  }
  return text.empty() ? "This project has no worktrees. `/worktree new` starts a session in one." : text;
}

net::Task<std::string> worktrees(const Parts& parts, Invocation call) {
  std::string_view id = call.argument;
  const std::string verb = lowercase(take_word(id));
  session::Session& here = *call.session;
  const fs::path cwd = here.cwd();
  if (verb == "new") {
    const config::Config config = co_await config_of(parts.home, here, call.origin->environment);
    const auto made = parts.sessions.create(cwd, team::settings_to_carry(here), call.origin);
    co_await team::move_into_worktree(made, parts.home, config);
    co_return fmt::format("A new session works in {}. {}", made->cwd(), open_in_client(call, *made));
  }

  tools::Runner runner;
  runner.configure(call.origin->environment, call.origin->umask);
  if (verb.empty() || verb == "list")
    co_return co_await net::offload([&] { return list_worktrees(parts.home, cwd, runner); });
  if (verb != "diff" && verb != "discard") throw BadInput("expected new, diff, merge or discard");
  if (verb == "discard" && (id.empty() || call.unattended))
    throw BadInput("this cannot be undone, so it takes a person and the worktree's id; /worktree lists them");
  const auto worktree = id.empty() ? Worktree::around(parts.home, cwd) : Worktree::find(parts.home, id);
  if (!worktree) throw BadInput("expected a worktree's id; /worktree lists them");
  if (verb == "diff") {
    const std::string patch = co_await net::offload([&] { return worktree->changes(runner).patch(); });
    co_return patch.empty() ? "No file has changed." : fenced(shortened(patch, 1'000'000), "diff");
  }
  if (team::is_worked_in(worktree->folder())) throw Error("a session is at work in it");
  co_await net::offload([&] { worktree->remove(runner); });
  co_return "It is removed.";
}

void merge_back(session::Prompt& prompt, std::string_view argument) {
  take_word(argument);
  give_to_crew(prompt, fmt::format("merge {}", argument), "Bring the worktree's changes back into the project.");
}

}  // namespace

void add_team_commands(Router& /*router*/, const Parts& parts) {
  team::staff = {&parts.sessions, &parts.agent};
  tools::add_tool(tools::make_tool<team::AgentTool>(), "task subagent spawnagent", tools::Placing::spare);
  agent::add_command({"subagents", "List, open, pause or stop sub-agents",
                      "[open ID | pause ID | resume ID | stop ID | up]", subagents});
  agent::add_command({"team", "Have a team of sub-agents do a task in phases", "[ROLE,ROLE+ROLE] TASK", {}, team_up});
  agent::add_command(
      {.name = "deep",
       .description = "Make several attempts at a hard task, and apply the best",
       .hint = "TASK | off | on | auto",
       .answer = [&parts](Invocation call) { return set_deep(parts, std::move(call)); },
       .rewrite = [](session::Prompt& prompt, std::string_view task) { give_to_crew(prompt, "deep", task); },
       .rewrites = [](std::string_view text) { return !text.empty() && !is_one_of(lowercase(text), "off on auto"); }});
  agent::add_command({.name = "worktree",
                      .description = "Work in a copy of the project, and bring the result back",
                      .hint = "[new | diff [ID] | merge [ID] | discard ID]",
                      .answer = [&parts](Invocation call) { return worktrees(parts, std::move(call)); },
                      .rewrite = merge_back,
                      .rewrites = [](std::string_view text) { return lowercase(take_word(text)) == "merge"; }});
}

}  // namespace tenon::server
