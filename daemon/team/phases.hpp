// A team: roles that work one phase after another, each knowing what those before have reported.
#pragma once

#include "daemon/team/errand.hpp"

namespace tenon::team {

inline constexpr std::string_view usual_team = "planner,coder,reviewer+tester,coder";

inline bool is_team(std::string_view roles) { return roles.find_first_of(",+") != std::string_view::npos; }

// In `roles` a comma parts phases, and a plus joins those who work side by side. Blocks. Throws BadInput and Cancelled.
ToolResult run_team(const std::shared_ptr<Errand>& errand, std::string_view roles, const std::string& task);

}  // namespace tenon::team
