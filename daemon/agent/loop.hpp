// The loop: take steering input, stream a reply, run its calls, repeat.
#pragma once

#include "daemon/agent/turn.hpp"

namespace tenon::agent {

// For a turn whose message is in the log. Gives its end, for the caller to log. Throws Cancelled or Error.
net::Task<TurnEnd> run_steps(Turn& turn);

}  // namespace tenon::agent
