// What the user can change in a session beside sending messages. What throws here has changed nothing.
#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/session_methods.hpp"

namespace tenon::session {

void set_todos(Session& session, const std::vector<Todo>& todos);
void set_goal(Session& session, std::string_view text);

// A line for each, numbered from 1.
std::string todo_lines(const std::vector<Todo>& todos);

}  // namespace tenon::session
