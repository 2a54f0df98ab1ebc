// Where a turn waits for its sub-agents, or for the user who has paused it.
#pragma once

#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

// When the model has nothing more to do. True once a sub-agent has something to tell it. False if none is at work, or
// the user has sent a message, whose turn then takes them over. Throws Cancelled.
net::Task<bool> await_reports(session::Session& session);

net::Task<> wait_while_paused(session::Session& session);  // Throws Cancelled.

// Interrupts its sub-agents, and returns when they have stopped.
net::Task<> call_off_errands(session::Session& session);

}  // namespace tenon::agent
