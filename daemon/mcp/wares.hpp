#pragma once

#include "daemon/mcp/connection.hpp"
#include "daemon/session/secrets.hpp"

namespace tenon::mcp {

// What a server has, each under its name in tenon and as the server described it.
struct Wares {
  using List = std::map<std::string, json::value>;

  // In all of its prose, before anything cuts that short and leaves a part of a key.
  void hide(const session::Secrets& secrets);

  List tools;
  List prompts;
  bool has_resources = false;
  std::string instructions;
  std::vector<std::string> problems;  // With what was left out.
  net::Deadline fresh_until = net::Deadline::max();
};

net::Task<Wares> fetch_wares(Connection& connection, const Launch& launch);

struct Listing {
  json::array items;
  std::string cut;  // Says so, if there were too many.
  std::int64_t ttl_ms = 86'400'000;
};

// The array `key` of each page, as one.
net::Task<Listing> fetch_list(Connection& connection, std::string method, std::string key, const Caller& caller);

}  // namespace tenon::mcp
