#include "daemon/mcp/servers.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/config/guarded.hpp"
#include "daemon/config/plugin.hpp"
#include "daemon/log.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/names.hpp"

namespace tenon::mcp {
namespace {

constexpr std::size_t max_servers = 100;

// One that a folder above declares runs there, where its relative paths start.
fs::path folder_for(const config::McpServer& server, fs::path folder, const config::Config& config) {
  for (int up = config.sources ? config::height_of(server.file, *config.sources) : 0; up > 0; --up)
    folder = folder.parent_path();
  return folder;
}

// It does not keep the session in memory.
net::Task<> announce_to(std::weak_ptr<session::Session> weak, std::shared_ptr<const session::Origin> origin,
                        std::function<config::Config()> load) try {
  const config::Config config = co_await net::offload(std::move(load));
  if (const auto session = weak.lock()) agent::announce_commands({*session, config, origin->environment});
} catch (const Error& error) {
  log::info("a session's commands went untold: {}", error.what());
}

}  // namespace

Server& Named::usable() const {
  if (server) return *server;
  throw Error(fmt::format("The MCP server {} cannot be used: {}", name, problem));
}

Declared Servers::declared(const session::Session& session, const config::Config& config) const {
  Declared all;
  for (const session::Session* each = &session; each != nullptr;) {
    if (const auto passed = from_clients.find(each->id()); passed != from_clients.end())
      all.merge(declared_by_client(passed->second));
    const auto parent = sessions_.live().find(each->state().setting("parent"));
    each = parent == sessions_.live().end() ? nullptr : parent->second.get();
  }
  all.insert(config.mcp_servers.begin(), config.mcp_servers.end());
  return all;
}

std::vector<Named> Servers::of(const Declared& declared, const fs::path& folder, const session::Origin& origin,
                               const config::Config& config) {
  constexpr std::size_t remembered = 256;
  if (all_.size() > remembered)
    std::erase_if(all_, [](const auto& each) { return each.second.use_count() == 1 && !each.second->is_running(); });

  std::vector<Named> named;
  std::set<std::string> prefixes;
  for (const auto& [name, settings] : declared) {
    Named& one = named.emplace_back(Named{name, settings});
    try {
      if (settings.disabled) throw BadInput("it is disabled");
      if (prefixes.size() == max_servers) throw BadInput(fmt::format("a session may have {} servers", max_servers));
      if (!prefixes.insert(lowercase(tools::mcp::prefix_of(name))).second)
        throw BadInput("its name is too like another's");
      Launch launch = launch_of(name, settings, folder_for(settings, folder, config), origin, config);
      std::shared_ptr<Server>& shared = all_[serialize(to_json(launch))];
      if (!shared) {
        shared = std::make_shared<Server>(std::move(launch), grants_);
        shared->on_new_prompts = [this, top = shared->launch.folder] { announce_prompts(top); };
      }
      one.server = shared;
    } catch (const BadInput& error) {
      one.problem = error.what();
    }
  }
  return named;
}

std::vector<Named> Servers::of(const session::Session& session, const config::Config& config) {
  if (!session.origin) return {};
  return of(declared(session, config), session.cwd(), *session.origin, config);
}

void Servers::stop(const std::string& name, const fs::path& folder) {
  for (const auto& [key, server] : all_) {
    if (server->launch.name == name && (folder.empty() || server->launch.folder == folder)) server->stop();
  }
}

void Servers::stop_plugin(const std::string& name) {
  const fs::path root = config::plugins_folder(home_) / name;
  for (const auto& [key, server] : all_) {
    if (variable(server->launch.variables, "CLAUDE_PLUGIN_ROOT") == root) server->stop();
  }
}

bool Servers::has_prompts() const {
  return std::ranges::any_of(all_, [](const auto& each) { return !each.second->known_wares()->prompts.empty(); });
}

bool Servers::is_calling() const {
  return std::ranges::any_of(all_, [](const auto& each) { return each.second->is_calling(); });
}

void Servers::announce_prompts(const std::string& folder) const {
  for (const auto& [id, session] : sessions_.live()) {
    if (!is_inside(session->cwd(), folder) || !session->origin) continue;
    const auto load = [home = home_, cwd = session->cwd(), profile = session->state().setting("profile"),
                       origin = session->origin] { return config::load(home, cwd, profile, origin->environment); };
    net::spawn(announce_to(session, session->origin, load));
  }
}

}  // namespace tenon::mcp
