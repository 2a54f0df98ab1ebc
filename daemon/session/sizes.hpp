#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/session_methods.hpp"

namespace tenon::session {

// What fills the model's window.
method::ShowContext::Result sizes_of(const Session& session);

}  // namespace tenon::session
