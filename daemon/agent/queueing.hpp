// What may wait in a session's queue, or steer its turn. That depends on the command that a message is.
#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/session_methods.hpp"

namespace tenon::agent {

bool may_steer(const session::Prompt& prompt);

// Throws BadInput or NotFound, with nothing changed.
void edit_queued(session::Session& session, const method::EditQueued& edit);

}  // namespace tenon::agent
