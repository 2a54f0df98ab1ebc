#pragma once

#include "daemon/server/router.hpp"

namespace tenon::server {

// Keeps a session/prompt request open, and returns what answers it.
session::Sender await_prompt(Peer& peer, const Reply& reply, const std::shared_ptr<session::Session>& session,
                             const std::string& message_id);

}  // namespace tenon::server
