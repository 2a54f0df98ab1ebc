// A session can follow a plan's document in .tenon/plans: its steps and the to-do list are then kept alike.
#pragma once

#include "daemon/agent/call_host.hpp"
#include "protocol/net/async.hpp"

namespace tenon::extensions {

// Writes a new document from the template, and follows it. Returns its path in the project. Blocks; throws Error.
std::string save_plan(session::Session& session, const agent::CallRules& rules, std::string_view plan,
                      const std::vector<Todo>& steps);

// Carries over what has changed on either side. If that cannot be done it says why, and follows the plan no longer.
net::Task<> keep_plan_in_step(std::shared_ptr<session::Session> session, const Home& home);
net::Task<> keep_plan_in_step(session::Session& session, const Home& home);

// With no name it lists the plans; "off" follows none. Returns what to tell the user.
net::Task<std::string> choose_plan(session::Session& session, const Home& home, std::string name);

}  // namespace tenon::extensions
