#pragma once

#include "daemon/config/config.hpp"
#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

// Before a turn: asks about the project's settings that wait for trust. If they get it, it replaces `config`, and
// returns those of them that a new session would have started with.
net::Task<std::map<std::string, std::string>> offer_trust(session::Session& session, const Home& home,
                                                          const Environment& environment, config::Config& config);

}  // namespace tenon::agent
