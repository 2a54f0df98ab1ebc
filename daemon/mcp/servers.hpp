#pragma once

#include "daemon/mcp/server.hpp"

namespace tenon::session {
class Sessions;
}

namespace tenon::mcp {

// A server under the name that a session or a folder has for it.
struct Named {
  std::string name;
  config::McpServer settings;
  std::shared_ptr<Server> server;  // Null if it is disabled, or has a problem.
  std::string problem;

  Server& usable() const;  // Throws Error.
};

// All servers of the daemon. Looking one up starts nothing.
class Servers {
 public:
  Servers(const Home& home, net::HttpClient& http, session::Sessions& sessions)
      : home_(home), sessions_(sessions), grants_(home, http) {}

  // Those of the settings, and those that its client passed. A sub-agent has its parent's.
  Declared declared(const session::Session& session, const config::Config& config) const;

  std::vector<Named> of(const Declared& declared, const fs::path& folder, const session::Origin& origin,
                        const config::Config& config);
  std::vector<Named> of(const session::Session& session, const config::Config& config);

  void stop(const std::string& name, const fs::path& folder);  // In any folder, if that is empty.
  void stop_plugin(const std::string& name);                   // Its programs, when their files are replaced or gone.
  bool has_prompts() const;
  bool is_calling() const;

  // ACP's `mcpServers`, by session. They hold keys, so they are never stored.
  std::map<std::string, json::value> from_clients;

 private:
  void announce_prompts(const std::string& folder) const;

  const Home& home_;
  session::Sessions& sessions_;
  Grants grants_;
  std::map<std::string, std::shared_ptr<Server>> all_;  // By their launch.
};

// Each offers the servers to sessions in one way, and has a file of its own.
void add_tools(Servers& servers);
void add_prompts(Servers& servers);

}  // namespace tenon::mcp
