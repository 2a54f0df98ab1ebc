#pragma once

#include "daemon/config/config.hpp"
#include "daemon/server/parts.hpp"

namespace tenon::lsp {

// Adds the tools and the command /lsp.
void install(server::Router& router, const server::Parts& parts);

// One line for `tenon doctor`. Blocks. Throws Error if a server of the user's own cannot be started.
std::string describe_servers(const config::Config& config, const fs::path& project, const Environment& environment);

}  // namespace tenon::lsp
