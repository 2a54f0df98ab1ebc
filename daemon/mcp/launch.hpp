// A server's settings, made definite for one folder and one client's environment. No I/O.
#pragma once

#include <chrono>

#include "daemon/config/config.hpp"
#include "daemon/session/client.hpp"

namespace tenon::mcp {

using Declared = std::map<std::string, config::McpServer>;

BOOST_DEFINE_ENUM_CLASS(Kind, stdio, http, sse)

// All that a server gets. Sessions share a server only if all of it is the same.
struct Launch {
  std::string name;
  Kind kind = Kind::stdio;
  std::string folder;
  Environment plain;  // The few of the client's variables that any program needs.
  unsigned umask = 0;

  std::vector<std::string> command;
  Environment variables;

  std::string url;
  std::map<std::string, std::string> headers;
  json::value oauth;

  int start_ms = 0;
  int call_ms = 0;
  int idle_seconds = 0;

  std::vector<std::string> secrets;  // Which the model must not see.
};
BOOST_DESCRIBE_STRUCT(Launch, (),
                      (name, kind, folder, plain, umask, command, variables, url, headers, oauth, start_ms, call_ms,
                       idle_seconds, secrets))

// Whether any program may need a variable of this name.
bool is_plain(std::string_view name);

// The values whose names speak of a key.
std::vector<std::string> secrets_among(const std::map<std::string, std::string>& values);

// These throw BadInput.
void check_url(const std::string& url);
Kind kind_of(const config::McpServer& server);
Launch launch_of(const std::string& name, const config::McpServer& server, const fs::path& folder,
                 const session::Origin& origin, const config::Config& config);

// From ACP's `mcpServers`. Entries of other types are left out.
Declared declared_by_client(const json::value& list);

}  // namespace tenon::mcp
