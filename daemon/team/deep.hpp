// For a hard task: several attempts in worktrees, scored by the project's checks, of which only the best is applied.
#pragma once

#include "daemon/team/errand.hpp"

namespace tenon::team {

// Blocks. Throws Error and Cancelled.
ToolResult run_deep(const std::shared_ptr<Errand>& errand, const std::string& task);

}  // namespace tenon::team
