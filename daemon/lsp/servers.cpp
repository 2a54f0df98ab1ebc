#include "daemon/lsp/servers.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "tools/shell/confinement.hpp"

namespace tenon::lsp {
namespace {

constexpr std::ptrdiff_t max_servers = 8;
constexpr std::size_t max_restarts = 2;
constexpr std::chrono::minutes failures_count_for{5};

std::string key_of(const Launch& launch) {
  const Kind& kind = launch.kind;
  const tools::Service& service = launch.service;
  std::string key =
      fmt::format("{}", std::tuple(kind.name, kind.extensions, kind.language.value_or(""), service.command,
                                   service.environment, serialize(kind.options.value_or(json::object())),
                                   serialize(kind.settings.value_or(json::object())), service.folder.native(),
                                   service.umask, launch.files.encoding, launch.idle_seconds));
  if (const auto& sandbox = service.confinement) {
    key += fmt::format("{}", std::tuple(sandbox->rules, sandbox->network, sandbox->variables));
    for (const auto* paths : {&sandbox->folders, &sandbox->writable, &sandbox->hidden}) {
      key += '\n';
      for (const fs::path& path : *paths) key += path.native() + '\0';
    }
  }
  return key;
}

}  // namespace

std::shared_ptr<Server> Servers::get(Launch launch) {
  const std::string key = key_of(launch);
  const std::scoped_lock lock(mutex_);
  Slot slot;
  if (const auto found = slots_.find(key); found != slots_.end()) {
    slot = found->second;
    const std::optional<Connection::End> end = slot.server->connection->end();
    if (!end) return slot.server;
    std::erase_if(slot.restarts, [](Clock::time_point time) { return Clock::now() - time > failures_count_for; });
    if (end->is_failure && slot.restarts.size() >= max_restarts) {
      throw Error(fmt::format("{} keeps failing, and rests until the user runs /lsp restart. The last time, {}",
                              launch.kind.name, end->why));
    }
    if (end->is_failure) slot.restarts.push_back(Clock::now());
  }
  make_room();
  slot.server = Server::start(std::move(launch));
  return (slots_[key] = std::move(slot)).server;
}

void Servers::make_room() {
  std::erase_if(slots_, [](const auto& each) {
    const Connection& connection = *each.second.server->connection;
    const std::optional<Connection::End> end = connection.end();
    return end && (!end->is_failure || Clock::now() - connection.last_used() > failures_count_for);
  });
  std::multimap<Clock::time_point, Connection*> running;
  for (const auto& [key, slot] : slots_) {
    Connection& connection = *slot.server->connection;
    if (!connection.end()) running.emplace(connection.last_used(), &connection);
  }
  if (std::ssize(running) >= max_servers) running.begin()->second->close({"others were needed more"});
}

std::vector<std::shared_ptr<Server>> Servers::in(const fs::path& project) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Server>> found;
  for (const auto& [key, slot] : slots_) {
    if (slot.server->launch.files.root == project) found.push_back(slot.server);
  }
  return found;
}

void Servers::stop_if(const std::function<bool(const Launch&)>& is_meant) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(slots_, [&](const auto& each) {
    const Server& server = *each.second.server;
    if (!is_meant(server.launch)) return false;
    server.connection->close({"it was stopped"});
    return true;
  });
}

Servers& servers() {
  static auto* const all = new Servers;  // Never destroyed: workers use it while the daemon exits.
  return *all;
}

}  // namespace tenon::lsp
