#include "tools/session/todo.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::tools {

Intent WriteTodos::intent() const { return {ToolKind::think, "Update the to-do list"}; }

ToolResult WriteTodos::run(Context& /*context*/) const {
  if (std::ranges::any_of(todos, [](const Todo& todo) { return trim(todo.content).empty(); })) {
    throw BadInput("Every to-do needs a content that says what is to be done. The list is unchanged.");
  }
  const auto done = std::ranges::count(todos, TodoStatus::completed, &Todo::status);
  ToolResult result = ToolResult::ok(fmt::format("To-do list updated: {} of {} completed.", done, todos.size()));
  result.todos = todos;
  return result;
}

}  // namespace tenon::tools
