#pragma once

#include <stop_token>

#include "daemon/config/config.hpp"

namespace tenon::models {
class Models;
}

namespace tenon::session {
class Session;
}

namespace tenon::map {

// Adds the tools repo_map and code_search, and the commands /map, /where and /index. Nothing else is done until one
// is used.
void install(const Home& home, models::Models& models);

// The line of `tenon doctor`. Blocks a worker. Throws Error if the chosen model does not answer.
std::string check_search(const fs::path& project, const config::Config& config, const Environment& environment);

// The repository map that the session may see. On a worker, during its turn.
std::string map_for(session::Session& session, std::string_view task, std::size_t tokens, std::stop_token stop);

}  // namespace tenon::map
