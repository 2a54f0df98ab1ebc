// OAuth's authorization code flow, with PKCE, as MCP has it.
#pragma once

#include "daemon/mcp/grants.hpp"

namespace tenon::mcp {

// Who grants access to a server.
struct Authority {
  std::string resource;  // The server, as it names itself.
  std::string scope;     // All that it has.
  json::value issuer;    // Its metadata, whose name and addresses have been checked.
};

// Both throw Error or Cancelled.
net::Task<Authority> find_authority(net::HttpClient& http, const Launch& launch, std::string challenge,
                                    std::stop_token stop);

// `show` takes the user to the issuer's page, or throws. It ends when they have come back, and the grant is stored.
using ShowPage = std::function<net::Task<>(std::string url)>;
net::Task<> sign_in(Grants& grants, const Launch& launch, ShowPage show, std::stop_token stop);

}  // namespace tenon::mcp
