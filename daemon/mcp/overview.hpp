#pragma once

#include "daemon/mcp/servers.hpp"
#include "protocol/types/mcp_methods.hpp"

namespace tenon::mcp {

// Throws BadInput, saying which there are.
const Named& one_of(const std::vector<Named>& all, const std::string& name);

// Starts them, and waits a while. With a name it is about that one, and its text lists all that it has.
net::Task<method::ListMcpServers::Result> overview(std::vector<Named> all, std::string name,
                                                   const config::Config& config, std::stop_token stop);

}  // namespace tenon::mcp
