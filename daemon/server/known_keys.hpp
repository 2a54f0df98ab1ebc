// The keys to hide in what a client has stored outside a turn. A turn learns them when it finds its model.
#pragma once

#include "daemon/server/parts.hpp"

namespace tenon::server {

session::Secrets known_keys(const Parts& parts, const session::Origin& origin, const fs::path& cwd);

// For a session that may have had no turn from this origin since it was loaded. Those of its own origin count too.
void learn_keys(const Parts& parts, const session::Origin& origin, session::Session& session);
void learn_keys(const Parts& parts, const session::Origin& origin, session::Session& session,
                const config::Config& config);

// The session, once it has learned them.
std::shared_ptr<session::Session> session_to_change(const Parts& parts, const Peer& peer, const std::string& id);

}  // namespace tenon::server
