#include "daemon/session/steering.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/text.hpp"

namespace tenon::session {
namespace {

constexpr std::size_t max_text_size = 8'000;  // These go into every compaction's hand-over.

}  // namespace

bool may_steer(const Prompt& prompt) {
  const agent::Invoked invoked = agent::command_in(prompt.message);
  const bool is_plain =
      invoked.command == nullptr && (invoked.name.empty() || policy::disk::exists('/' + invoked.name));
  return prompt.output_schema.is_null() && !prompt.replaces && is_plain;
}

void edit_queued(Session& session, const method::EditQueued& edit) {
  if (edit.text && trim(*edit.text).empty()) throw BadInput("the text is empty; remove the message instead");
  const auto change = [&](Prompt& prompt) {
    std::vector<Content>& content = prompt.message.content;
    if (edit.text) {
      std::erase_if(content, [](const Content& part) { return std::holds_alternative<Text>(part); });
      content.emplace_back(Text{session.secrets.hidden(*edit.text)});
      prompt.problem.reset();
      if (const agent::Invoked is = agent::command_in(prompt.message);
          is.command != nullptr && is.command->answers(is.argument))
        throw BadInput("that command is answered at once, so it cannot wait in the queue");
    }
    prompt.message.steers = edit.steer.value_or(prompt.message.steers) && may_steer(prompt);
  };
  session.prompts.edit(edit.messageId, change, edit.position);
}

std::string todo_lines(const std::vector<Todo>& todos) {
  std::string lines;
  for (std::size_t n = 0; n < todos.size(); ++n)
    lines += fmt::format("{}. [{}] {}\n", n + 1, name_of(todos[n].status), todos[n].content);
  return lines;
}

void set_todos(Session& session, const std::vector<Todo>& todos) {
  if (std::ranges::any_of(todos, [](const Todo& todo) { return trim(todo.content).empty(); }))
    throw BadInput("a to-do is empty");
  const std::string lines = todo_lines(todos);
  if (lines.size() > max_text_size * 4) throw BadInput("the to-do list may be at most 32,000 bytes");
  session.append(TodoList{todos});
  session.inform(Note{"todos", "The user has edited the to-do list. It is now:\n" + (todos.empty() ? "empty" : lines)});
}

void set_goal(Session& session, std::string_view text) {
  if (text.size() > max_text_size) throw BadInput("a goal may be at most 8,000 bytes");
  session.append(Setting{"goal", std::string(trim(text))});
  const std::string goal = session.state().goal();
  if (!goal.empty()) session.inform(goal_note(goal));
  session.audience.tell(event::extension(method::GoalChanged{goal}), session.state().last);
}

}  // namespace tenon::session
