#pragma once

#include "tools/tool.hpp"

namespace tenon::team {

struct AgentTool {
  static constexpr std::string_view name = "agent";
  static constexpr std::string_view description =
      "Give a large task or search to a sub-agent, which knows only your prompt, and get its report. Several calls run "
      "side by side.";

  std::optional<std::string> prompt;
  Arg<std::optional<std::string>, "coder, researcher, reviewer, tester or planner; a,b+c is a team in phases"> role;
  Arg<std::optional<std::string>, "Write to an earlier one, or to parent"> id;
  std::optional<bool> background;
  Arg<std::optional<bool>, "Work in a copy, merged at the end"> worktree;
  std::optional<bool> stop;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(AgentTool, (), (prompt, role, id, background, worktree, stop))

}  // namespace tenon::team
