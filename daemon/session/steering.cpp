#include "daemon/session/steering.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/extension.hpp"
#include "protocol/types/text.hpp"

namespace tenon::session {
namespace {

constexpr std::size_t max_text_size = 8'000;  // These go into every compaction's hand-over.

}  // namespace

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
