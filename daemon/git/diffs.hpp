// Diffs without the files that are secret or that rules keep from being read. The sandbox hides most of those, but not
// every command runs in it. Each function runs a command that has been allowed, and blocks.
#pragma once

#include "tools/tool.hpp"

namespace tenon::git {

// For `git diff` or `git show`, which is told what to leave out.
ToolResult local_diff(const std::string& command, tools::Context& context);

// For a command that prints a whole diff, as `gh pr diff` does.
ToolResult fetched_diff(const std::string& command, tools::Context& context);

}  // namespace tenon::git
