#pragma once

#include "daemon/config/config.hpp"
#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

// Before a turn: asks about the project's settings that wait for trust, and replaces `config` if they get it.
net::Task<> offer_trust(session::Session& session, const Home& home, config::Config& config, bool unattended);

}  // namespace tenon::agent
