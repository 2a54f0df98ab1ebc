#include "clients/cli/place.hpp"

#include <optional>
#include <utility>

namespace tenon::cli {
namespace {

struct Elsewhere {
  Host host;
  std::string as_given;
  std::string folder;
  std::shared_ptr<Tunnel> unused;  // Opened to learn the folder.
};

std::optional<Elsewhere> elsewhere;

}  // namespace

void work_on(std::string_view host) { elsewhere = Elsewhere{Host(host), std::string(host)}; }

const Host* remote_host() { return elsewhere ? &elsewhere->host : nullptr; }

fs::path working_folder() {
  if (!elsewhere) return fs::current_path();
  Elsewhere& there = *elsewhere;
  if (there.folder.empty()) there.unused = open_tunnel();
  return there.folder;
}

std::shared_ptr<Tunnel> open_tunnel() {
  if (!elsewhere) return nullptr;
  Elsewhere& there = *elsewhere;
  if (there.unused) return std::exchange(there.unused, nullptr);
  auto tunnel = std::make_shared<Tunnel>(there.host);
  tunnel->await_greeting();
  there.folder = tunnel->folder;
  return tunnel;
}

std::string command_name() { return elsewhere ? "tenon --host " + elsewhere->as_given : "tenon"; }

}  // namespace tenon::cli
