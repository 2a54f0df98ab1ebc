// A session's sub-agents, at work or not. On the loop.
#pragma once

#include "daemon/team/errand.hpp"

namespace tenon::team {

std::string label_of(const session::Session& child);
std::string last_reply_of(const session::Session& session);
std::string list_subagents(const session::Session& parent);  // As Markdown. Empty if there are none.

// By the start of its id. Throws BadInput.
SessionPtr find_subagent(const session::Session& parent, std::string_view id, bool at_any_depth);

}  // namespace tenon::team
