// A session's settings as the files have them now. They are read on a worker, as a project may have thousands of
// skills, or be on a slow disk.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::server {

// Throws Error while a file is broken.
net::Task<config::Config> config_of(const Home& home, fs::path cwd, std::string profile,
                                    const Environment& environment);
net::Task<config::Config> config_of(const Home& home, const session::Session& session, const Environment& environment);

// The defaults while one is. The next turn reports it.
net::Task<config::Config> config_or_defaults_of(const Home& home, const session::Session& session,
                                                const Environment& environment);

// Announces the session's commands and options, if the files of its commands or agents have changed. Gives the
// settings that it went by.
net::Task<config::Config> refresh_commands(const Parts& parts, session::Session& session,
                                           const Environment& environment);

}  // namespace tenon::server
