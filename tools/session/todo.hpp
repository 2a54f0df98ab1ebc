#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct WriteTodos {
  static constexpr std::string_view name = "todo";
  static constexpr std::string_view description =
      "Replace the to-do list that the user sees. Use it for work of three or more steps, and keep it current.";

  std::vector<Todo> todos;

  Intent intent() const;
  ToolResult run(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(WriteTodos, (), (todos))

}  // namespace tenon::tools
