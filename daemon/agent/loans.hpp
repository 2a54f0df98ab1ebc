// Settings that hold for one turn: a command's model, and the rules that it allows.
#pragma once

#include "daemon/session/session.hpp"

namespace tenon::agent {

void lend(session::Session& session, const Setting& setting);

// Restores those that nobody has changed since. False if nothing was lent.
bool end_loans(session::Session& session);

}  // namespace tenon::agent
