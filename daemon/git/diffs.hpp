#pragma once

#include "tools/tool.hpp"

namespace tenon::git {

// Runs a `git diff` or `git show` that has been allowed, without the files that are secret or that rules keep from
// being read. The sandbox hides most of those, but not every command runs in it. Blocks.
ToolResult diff_without_secrets(const std::string& command, tools::Context& context);

}  // namespace tenon::git
