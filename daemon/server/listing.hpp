#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/methods.hpp"

namespace tenon::server {

// A session as lists show it. `live` is null if it is not in memory.
method::SessionInfo session_info(const storage::SessionRow& row, const session::Session* live);

}  // namespace tenon::server
