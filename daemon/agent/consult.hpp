// tenon's own questions to a session's clients. Both throw Cancelled.
#pragma once

#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

// Empty if no answer was given.
net::Task<event::Answer> consult(session::Session& session, event::Question question);

net::Task<bool> confirm(session::Session& session, event::Confirmation question);

}  // namespace tenon::agent
