#include <fmt/format.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/launch.hpp"
#include "clients/cli/place.hpp"
#include "clients/cli/service.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::cli {
namespace {

std::string describe(const method::DaemonStatus::Result& status) {
  return fmt::format("tenond {} runs as process {}", status.version, status.pid);
}

int start(const Home& home, const Given& /*given*/) {
  print(describe(Client::open(home).call(method::DaemonStatus{})) + '\n');
  return 0;
}

int stop_daemon(const Home& home, const Given& /*given*/) {
  Fd socket = rpc::connect_local(home.socket());
  if (!socket) {
    print_error("The daemon is not running.\n");
    return 0;
  }
  Client client(std::move(socket));
  client.request(method::StopDaemon{});
  while (client.receive()) {
  }
  return 0;
}

int daemon_status(const Home& home, const Given& given) {
  const bool as_json = given.has("--json");
  Fd socket = rpc::connect_local(home.socket());
  if (!socket) {
    print(as_json ? "{\"pid\":null,\"version\":null}\n" : "The daemon is not running. It starts when it is needed.\n");
    return 1;
  }
  const auto status = Client(std::move(socket)).call(method::DaemonStatus{});
  print(as_json ? serialize(to_json(status)) + '\n'
                : fmt::format("{}\nsocket: {}\nrunning turns: {}\n", describe(status), printable(status.socket),
                              status.running));
  return 0;
}

int relay_acp(const Home& home, const Given& /*given*/) {
  if (const std::shared_ptr<Tunnel> tunnel = open_tunnel()) {
    print(tunnel->greeting);
    if (!rpc::relay_stdio(tunnel->socket, "")) throw Error("the connection was lost");
    return 0;
  }
  if (!rpc::relay_stdio(connect_or_start(home), hello())) throw Error("the daemon stopped");
  return 0;
}

int doctor(const Home& home, const Given& /*given*/) {
  std::vector<method::Check> checks;
  try {
    Client client = Client::open(home);
    const auto status = client.call(method::DaemonStatus{});
    const bool same = status.version == version();
    checks.push_back({"daemon", same,
                      describe(status) + (same ? ""
                                          : is_newer(version(), status.version)
                                              ? "; it hands over to this version once no command runs"
                                              : "; upgrade this tenon")});
    for (method::Check& check : client.call(method::Doctor{fs::current_path()}).checks)
      checks.push_back(std::move(check));
  } catch (const Error& error) {
    checks.push_back({"daemon", false, error.what()});
  }
  for (const auto& [name, ok, detail] : checks) {
    print(fmt::format("{:<4} {:<8} {}\n", ok ? "ok" : "FAIL", name, printable(detail)));
  }
  return std::ranges::all_of(checks, &method::Check::ok) ? 0 : 1;
}

}  // namespace

Commands daemon_commands() {
  return {
      {"daemon", "Start, stop or look at the daemon"},
      {"daemon start", "Start it, unless it runs", start},
      {"daemon stop", "Interrupt its turns and stop it; sessions are kept", stop_daemon},
      {"daemon status", "Say whether it runs", daemon_status, {json_flag()}},
      {"daemon install",
       "Write a systemd user unit that keeps it running, for schedules",
       install_service,
       {{"--print", "Print the unit and write nothing"}}},
      {"acp", "Speak the Agent Client Protocol on standard input and output, for editors", relay_acp},
      {"doctor", "Check the set-up", doctor},
  };
}

}  // namespace tenon::cli
