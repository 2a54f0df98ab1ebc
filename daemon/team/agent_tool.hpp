#pragma once

#include "tools/tool.hpp"

namespace tenon::team {

struct AgentTool {
  static constexpr std::string_view name = "agent";
  static constexpr std::string_view description =
      "Have a sub-agent, which knows only your prompt, do a large task. Calls run in parallel.";

  std::optional<std::string> prompt;
  Arg<std::optional<std::string>, "coder, researcher, reviewer, tester; a,b+c is a team"> role;
  Arg<std::optional<std::string>, "Of an earlier one, or parent"> id;
  std::optional<bool> background;
  std::optional<bool> worktree;
  std::optional<bool> stop;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(AgentTool, (), (prompt, role, id, background, worktree, stop))

}  // namespace tenon::team
