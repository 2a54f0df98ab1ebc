#pragma once

#include "protocol/types/home.hpp"
#include "protocol/types/mcp_methods.hpp"

namespace tenon::mcp {

// Adds a server to a file of settings, or removes it. Blocks, and throws Error with the file left as it was.
method::SetMcpServer::Result save_server(const Home& home, const fs::path& project, const Environment& environment,
                                         const method::SetMcpServer& request);

}  // namespace tenon::mcp
