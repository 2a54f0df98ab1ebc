// The slash commands about a session itself.
#include <charconv>

#include <fmt/format.h>

#include "daemon/agent/agent.hpp"
#include "daemon/agent/commands.hpp"
#include "daemon/agent/queueing.hpp"
#include "daemon/extensions/plans.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/session/branches.hpp"
#include "daemon/session/sizes.hpp"
#include "daemon/session/steering.hpp"
#include "daemon/session/transcript.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {
namespace {

using agent::Invocation, agent::replace_text, agent::take_word;
using session::Prompt, session::Session;

constexpr std::string_view init_prompt =
#include "init.md.inc"
    ;

constexpr std::size_t short_id = 8;

// Takes "--files" off either end.
bool take_files_flag(std::string_view& text) {
  std::string_view rest = text;
  if (take_word(rest) == "--files") {
    text = rest;
  } else if (text.ends_with(" --files")) {
    text = trim(text.substr(0, text.rfind(' ')));
  } else {
    return false;
  }
  return true;
}

// From 0, of a list that the user sees numbered from 1.
std::size_t take_place(std::string_view& text, std::size_t count) {
  const std::string_view word = take_word(text);
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size() || number < 1 || number > count)
    throw BadInput(count == 0 ? "the list is empty" : fmt::format("expected a number from 1 to {}", count));
  return number - 1;
}

net::Task<std::string> help(const Parts& parts, Invocation call) {
  const config::Config config = co_await refresh_commands(parts, *call.session, call.origin->environment);
  std::string text;
  for (const auto& [name, description, hint] :
       agent::all_commands({*call.session, config, call.origin->environment}).all)
    text += fmt::format("- `/{}{}{}`: {}\n", name, hint.empty() ? "" : " ", hint, description);
  co_return text;
}

std::string context(const Parts& /*parts*/, const Invocation& call) {
  const auto sizes = session::sizes_of(*call.session);
  if (sizes.size == 0) return "Nothing has been sent to a model yet.";
  std::string text =
      fmt::format("About {} of {} tokens are in use ({}%).\n\n", sizes.used, sizes.size, 100 * sizes.used / sizes.size);
  for (const auto& [name, tokens] : sizes.parts) text += fmt::format("- {}: {}\n", summary(name, 60), tokens);
  return text;
}

std::string last_summary(const Parts& /*parts*/, const Invocation& call) {
  const auto& compaction = call.session->state().compaction;
  return compaction ? compaction->hand_over : "This branch has not been compacted.";
}

std::string goal(const Parts& /*parts*/, const Invocation& call) {
  if (!call.argument.empty()) session::set_goal(*call.session, call.argument);
  const std::string text = call.session->state().goal();
  return text.empty() ? "There is no goal yet." : "The goal: " + text;
}

net::Task<std::string> todo(const Parts& parts, Invocation call) {
  co_await extensions::keep_plan_in_step(*call.session, parts.home);
  std::vector<Todo> todos = call.session->state().todos;
  std::string_view rest = call.argument;
  const std::string verb = lowercase(take_word(rest));
  if (verb == "add") {
    todos.push_back({std::string(rest)});
  } else if (verb == "done" || verb == "open") {
    todos[take_place(rest, todos.size())].status = verb == "done" ? TodoStatus::completed : TodoStatus::pending;
  } else if (verb == "edit") {
    Todo& item = todos[take_place(rest, todos.size())];
    item.content = rest;
  } else if (verb == "rm") {
    todos.erase(todos.begin() + static_cast<std::ptrdiff_t>(take_place(rest, todos.size())));
  } else if (!verb.empty()) {
    throw BadInput("expected add, done, open, edit or rm");
  }
  if (!verb.empty()) {
    session::set_todos(*call.session, todos);
    co_await extensions::keep_plan_in_step(*call.session, parts.home);
  }
  co_return todos.empty() ? "The to-do list is empty." : session::todo_lines(todos);
}

std::string queue(const Parts& parts, const Invocation& call) {
  session::Prompts& prompts = call.session->prompts;
  std::string_view rest = call.argument;
  const std::string verb = lowercase(take_word(rest));
  if (verb == "send") {
    prompts.release(call.origin, true);
  } else if (verb == "rm" || verb == "edit" || verb == "steer" || verb == "first") {
    method::EditQueued edit{"", prompts.waiting()[take_place(rest, prompts.waiting().size())].message.id};
    if (verb == "edit") edit.text = rest;
    if (verb == "steer") edit.steer = true;
    if (verb == "first") edit.position = 0;
    verb == "rm" ? static_cast<void>(prompts.withdraw(edit.messageId)) : agent::edit_queued(*call.session, edit);
  } else if (!verb.empty()) {
    throw BadInput("expected edit, rm, steer, first or send");
  }
  if (!verb.empty()) parts.agent.wake(call.session);
  std::string text;
  int number = 0;
  for (const method::QueuedMessage& message : prompts.shown().messages) {
    text += fmt::format("{}. {}{}{}\n", ++number, summary(message.text, 200), message.steer ? " (steers)" : "",
                        message.held ? fmt::format(" (held: {})", *message.held) : "");
  }
  return text.empty() ? "The queue is empty." : text;
}

std::string messages(const Parts& /*parts*/, const Invocation& call) {
  const Session& session = *call.session;
  std::string text;
  int left = call.argument == "all" ? std::numeric_limits<int>::max() : 30;
  session.store().read_line_backwards(session.id(), session.state().last + 1, [&](Seq /*seq*/, const Entry& entry) {
    const std::string id(session::id_of(entry));
    const auto* reply = std::get_if<AssistantMessage>(&entry);
    const std::string line =
        reply != nullptr && !trim(reply->text).empty() ? summary(reply->text, 160) : session::last_line_of(entry);
    if (id.empty() || (reply != nullptr && line.empty())) return true;
    text.insert(0, fmt::format("- `{}` {}{}: {}\n", id.substr(0, short_id), reply != nullptr ? "agent" : "you",
                               session.state().omitted.contains(id) ? " (left out)" : "", line));
    return --left > 0;
  });
  return text.empty() ? "There is no message yet." : text;
}

std::string omit_command(const Parts& /*parts*/, const Invocation& call) {
  session::omit(*call.session, call.argument, true);
  return fmt::format("The model no longer gets that message. `/include {}` brings it back.", call.argument);
}

std::string include(const Parts& /*parts*/, const Invocation& call) {
  session::omit(*call.session, call.argument, false);
  return "The model gets that message again.";
}

std::string branches(const Parts& /*parts*/, const Invocation& call) {
  std::string_view rest = call.argument;
  const std::string verb = lowercase(take_word(rest));
  if (verb == "name" || verb == "delete" || verb == "restore") {
    const int id = session::find_branch(*call.session, verb == "name" ? take_word(rest) : rest);
    verb == "name" ? session::label_branch(*call.session, id, std::string(rest), std::nullopt)
                   : session::label_branch(*call.session, id, std::nullopt, verb == "delete");
  } else if (!verb.empty() && verb != "all") {
    throw BadInput("expected all, name, delete or restore");
  }
  std::string text;
  int hidden = 0;
  for (const method::BranchInfo& branch : session::list_branches(*call.session)) {
    hidden += branch.deleted && verb != "all" ? 1 : 0;
    if (branch.deleted && verb != "all") continue;
    text += fmt::format("- {}{}{}: {} ({} messages)\n", branch.id, branch.name.empty() ? "" : " " + branch.name,
                        branch.current   ? " (current)"
                        : branch.deleted ? " (deleted)"
                                         : "",
                        branch.firstLine, branch.messages);
  }
  return hidden == 0 ? text : fmt::format("{}\n`/branches all` also lists the {} deleted.", text, hidden);
}

net::Task<std::string> switch_to(const Parts& parts, Invocation call) {
  std::string_view name = call.argument;
  const bool files = take_files_flag(name);
  const int id = session::find_branch(*call.session, name);
  co_await parts.agent.switch_branch(call.session, id, files);
  co_return fmt::format("This is branch {}.\n\n{}", id, messages(parts, {call.session}));
}

std::string fork_command(const Parts& parts, const Invocation& call) {
  const auto message = call.argument.empty() ? std::nullopt : std::optional(call.argument);
  const auto copy = parts.sessions.fork(*call.session, message, call.origin);
  return fmt::format("The fork is session {}, now the last in this folder.\n\n{}", copy->id(), messages(parts, {copy}));
}

void compact(Prompt& prompt, std::string_view focus) { prompt.compacts = focus; }

void init(Prompt& prompt, std::string_view wishes) {
  replace_text(prompt, trim(fmt::format("{}\n{}", init_prompt, wishes)));
}

void retry(Prompt& prompt, std::string_view argument) {
  prompt.restore_files = take_files_flag(argument);
  prompt.replaces = argument;
  prompt.message.content.clear();
}

void edit_command(Prompt& prompt, std::string_view argument) {
  std::string_view id = take_word(argument);
  prompt.restore_files = id == "--files";
  if (prompt.restore_files) id = take_word(argument);
  if (argument.empty())
    throw BadInput("expected a message's id, or \"last\", and its new text; /messages lists the ids");
  prompt.replaces = lowercase(id) == "last" ? "" : id;
  replace_text(prompt, argument);
}

net::Task<std::string> at_once(const Parts& parts, std::string (*answer)(const Parts&, const Invocation&),
                               Invocation call) {
  co_return answer(parts, call);
}

}  // namespace

void add_session_commands(Router& /*router*/, const Parts& parts) {
  const auto add = [&](const char* name, const char* hint, const char* description,
                       std::string (*answer)(const Parts&, const Invocation&)) {
    agent::add_command({name, description, hint,
                        [&parts, answer](Invocation call) { return at_once(parts, answer, std::move(call)); }});
  };
  agent::add_command(
      {"help", "List the commands", "", [&parts](Invocation call) { return help(parts, std::move(call)); }});
  add("context", "", "Show what fills the model's window", context);
  add("summary", "", "Show what the last compaction handed over", last_summary);
  add("goal", "[TEXT]", "Show or set the session's goal", goal);
  agent::add_command({"todo", "Show or edit the to-do list", "[add TEXT | done N | open N | edit N TEXT | rm N]",
                      [&parts](Invocation call) { return todo(parts, std::move(call)); }});
  add("queue", "[edit N TEXT | rm N | steer N | first N | send]", "Show or edit the messages that wait", queue);
  add("messages", "[all]", "List the latest messages with their ids", messages);
  add("omit", "ID", "Leave a message out of what the model is sent", omit_command);
  add("include", "ID", "Send a message that was left out again", include);
  add("branches", "[all | name N NAME | delete N | restore N]", "List, name or delete branches", branches);
  add("fork", "[ID]", "Copy this branch, up to a message, into a new session", fork_command);
  agent::add_command({"switch", "Go to another branch", "N|NAME [--files]",
                      [&parts](Invocation call) { return switch_to(parts, std::move(call)); }});
  agent::add_command({"compact", "Replace the earlier messages by a summary", "[FOCUS]", {}, compact});
  agent::add_command({"init", "Write or update AGENTS.md", "[WISHES]", {}, init});
  agent::add_command({"retry", "Get another reply, on a new branch", "[ID] [--files]", {}, retry});
  agent::add_command(
      {"edit", "Change an earlier message, on a new branch", "[--files] ID|last TEXT", {}, edit_command});
}

}  // namespace tenon::server
