#include "daemon/team/lead.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/session/typed.hpp"
#include "daemon/team/bring_back.hpp"
#include "daemon/team/deep.hpp"
#include "daemon/team/difficulty.hpp"
#include "daemon/team/phases.hpp"
#include "daemon/team/subagent.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/shell/exposure.hpp"

namespace tenon::team {
namespace {

bool may_only_read(const session::Session& session) {
  return session.state().setting("mode") == "plan" || session.state().setting("agent_mode") == "plan";
}

// Empty for an ordinary turn.
std::string crew_for(const session::Session& session, const session::Prompt& prompt, const config::Config& config) {
  if (prompt.pace) return "";  // Another daemon began it.
  if (prompt.crew) return *prompt.crew;
  const std::string mode = deep_mode(session, config);
  if (mode == "off" || session.family.parent || may_only_read(session)) return "";
  Difficulty guess =
      mode == "on" ? Difficulty{true, "/deep is on"} : difficulty_of(session::typed_text(prompt.message));
  if (guess.is_hard && tools::work_tree_of(session.cwd()).empty())
    guess = {false, "this folder is in no git repository"};
  session.notify(fmt::format("{}: {}.", guess.is_hard ? "Making several attempts" : "Making one attempt", guess.why));
  return guess.is_hard ? "deep" : "";
}

// The task, and what "it" or "that" in it may mean.
std::string task_in(const session::Session& session, const session::Prompt& prompt) {
  constexpr std::size_t room = 6'000;
  std::string earlier;
  session.store().read_line_backwards(session.id(), session.state().turn_seq, [&](Seq /*seq*/, const Entry& entry) {
    const auto* reply = std::get_if<AssistantMessage>(&entry);
    const auto* message = std::get_if<UserMessage>(&entry);
    if (reply != nullptr && reply->calls.empty()) earlier.insert(0, "\nAgent: " + shortened(reply->text, room / 2));
    if (message != nullptr) earlier.insert(0, "\nUser: " + shortened(session::typed_text(*message), room / 2));
    return earlier.size() < room;
  });
  return session.secrets.hidden(text_of(prompt.message.content)) +
         (earlier.empty() ? "" : "\n\nFor background, the conversation before this:" + earlier);
}

// A change belongs to a session in the folder where it is made, so that `tenon undo` finds it there.
ToolResult merge_by_another_session(const std::shared_ptr<Errand>& errand, const Worktree& worktree) {
  session::Prompt prompt{.message = {random_id()},
                         .unattended = errand->rules.unattended,
                         .origin = errand->origin,
                         .crew = "merge " + worktree.id()};
  const std::string id = session::on_loop([&] {
    const session::Session& here = *errand->session;
    prompt.message.content.emplace_back(Text{"Bring back the work of: " + here.row().title});
    return staff.sessions->create(worktree.project(), settings_to_carry(here), errand->origin)->id();
  });
  const Report report = Subagent(errand, id).carry_out(std::move(prompt));
  if (!report.is_complete()) return ToolResult::failure(report.end.error.value_or("It was interrupted."));
  return ToolResult::ok(fmt::format("{}\n`tenon undo` in {} takes it back.", report.end.output.value_or(""),
                                    to_utf8(worktree.project())));
}

ToolResult merge_worktree(const std::shared_ptr<Errand>& errand, const std::string& id, const fs::path& cwd) {
  const Home& home = errand->rules.home;
  const std::optional<Worktree> worktree = id.empty() ? Worktree::around(home, cwd) : Worktree::find(home, id);
  if (!worktree || (worktree->project() != cwd && worktree->folder() != cwd))
    throw BadInput("that is no worktree of this project; /worktree lists them");
  if (worktree->project() != cwd) return merge_by_another_session(errand, *worktree);
  const BroughtBack brought = bring_back(*errand, *worktree);
  const bool is_needed = session::on_loop([&] {
    const fs::path folder = worktree->folder();
    return is_worked_in(folder) || !errand->session->store().list(folder.native(), INT64_MAX, 1).empty();
  });
  if (brought.is_all && !is_needed) worktree->remove(errand->session->runner());
  return (brought.is_all ? ToolResult::ok : ToolResult::failure)(brought.words);
}

}  // namespace

net::Task<std::optional<TurnEnd>> lead(session::Session& session, const session::Prompt& prompt,
                                       agent::CallRules rules) {
  const std::string crew = crew_for(session, prompt, rules.config);
  if (crew.empty()) co_return std::nullopt;
  std::string_view detail = crew;
  const std::string_view kind = agent::take_word(detail);
  if (kind != "merge" && session::depth_of(session) >= max_depth) throw Error("sub-agents go only two levels deep");
  if (kind == "deep" && may_only_read(session))
    throw Error("/deep changes files, and this session's mode or agent may only read");

  const std::string card = "call_" + random_id(), task = task_in(session, prompt), cwd = session.cwd();
  const std::string title = kind == "deep"   ? "Make several attempts"
                            : kind == "team" ? "Team: " + std::string(detail)
                                             : "Bring the worktree back";
  session.audience.tell(event::CallMade{card, "agent", summary(title, 200), ToolKind::other, {}, "{}"});
  session.audience.tell(event::CallStarted{card});
  std::shared_ptr<Errand> errand = Errand::start(session, rules, card);
  std::ranges::copy_if(prompt.message.content, std::back_inserter(errand->attachments),
                       [](const Content& part) { return std::holds_alternative<Media>(part); });

  ToolResult result;
  std::exception_ptr failure;
  try {
    result = co_await net::offload([&] {
      const std::shared_ptr<Errand> own = std::move(errand);
      if (kind == "merge") return merge_worktree(own, std::string(detail), cwd);
      return kind == "deep" ? run_deep(own, task) : run_team(own, detail, task);
    });
  } catch (const std::exception& error) {
    failure = std::current_exception();
    result = (dynamic_cast<const Cancelled*>(&error) != nullptr ? ToolResult::interrupted
                                                                : ToolResult::failure)(error.what());
  }
  result.call = card;
  session.audience.tell(std::get<ToolResult>(session.secrets.hidden(Entry(result))));
  if (failure) std::rethrow_exception(failure);

  const std::string words = text_of(result.content);
  if (kind == "merge") {
    session.append(Note{"crew", "tenon has seen to that: " + words});
    co_return result.status == ToolStatus::completed ? TurnEnd{.output = words} : TurnEnd{Stop::error, words};
  }
  session.append(
      Note{"crew",
           "Sub-agents have worked on that message. Do not repeat their work. Tell the user what came of it, "
           "and what is left.\n" +
               words});
  co_return std::nullopt;
}

std::string deep_mode(const session::Session& session, const config::Config& config) {
  const std::string own = session.state().setting("deep");
  return !own.empty() ? own : lowercase(config.deep ? config.deep->mode.value_or("off") : "off");
}

std::vector<Setting> settings_to_carry(const session::Session& session) {
  std::vector<Setting> settings;
  for (const auto& [name, value] : session.state().settings) {
    if (is_one_of(name, "model effort profile agent style")) settings.push_back({name, value});
  }
  for (const auto& [name, value] : session::rights_of(session)) {
    if (is_one_of(name, "mode agent_mode allow deny folders granted")) settings.push_back({name, value});
  }
  return settings;
}

bool is_worked_in(const fs::path& folder) {
  return std::ranges::any_of(staff.sessions->live(), [&](const auto& each) {
    const session::Session& one = *each.second;
    return one.cwd() == folder.native() && (one.prompts.busy() || one.family.is_watched);
  });
}

net::Task<> move_into_worktree(std::shared_ptr<session::Session> session, const Home& home, config::Config config) {
  session->equip(config);
  const fs::path folder = co_await net::offload([&] { return make_worktree(*session, home, config, {}).folder(); });
  session->move_to(folder);
}

}  // namespace tenon::team
