#include "clients/cli/commands.hpp"

#include <fmt/chrono.h>

#include "clients/cli/console.hpp"
#include "clients/cli/launch.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::cli {
namespace {

std::string local_time(const std::string& utc) {
  std::tm time{};
  ::strptime(utc.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  return fmt::format("{:%Y-%m-%d %H:%M}", fmt::localtime(::timegm(&time)));
}

std::string describe(const method::DaemonStatus::Result& status) {
  return fmt::format("tenond {} runs as process {}", status.version, status.pid);
}

}  // namespace

void for_each_session(Client& client, const std::optional<std::string>& cwd,
                      const std::function<bool(const method::SessionInfo&)>& visit) {
  method::ListSessions request{cwd};
  do {
    const auto page = client.call(request);
    if (!std::ranges::all_of(page.sessions, visit)) return;
    request.cursor = page.nextCursor;
  } while (request.cursor);
}

int list_sessions(const Home& home, bool as_json) {
  Client client = Client::open(home);
  json::array objects;
  std::string lines;
  for_each_session(client, std::nullopt, [&](const method::SessionInfo& session) {
    const std::string state = ours(session._meta).state;
    const std::string title = session.title.value_or("");
    if (as_json) {
      objects.push_back({{"session_id", session.sessionId},
                         {"title", title},
                         {"cwd", session.cwd},
                         {"state", state},
                         {"updated", session.updatedAt}});
    } else {
      lines += fmt::format("{}  {}  {:<9}  {}  {}\n", session.sessionId, local_time(session.updatedAt), state,
                           summary(session.cwd, 4096), title);
    }
    return true;
  });
  if (!as_json && lines.empty()) print_error("There are no sessions yet. `tenon run PROMPT` starts one.\n");
  print(as_json ? serialize(objects) + '\n' : printable(lines));
  return 0;
}

int list_jobs(const Home& home, bool as_json) {
  json::array objects;
  std::string lines;
  for (const method::JobInfo& job : Client::open(home).call(method::ListJobs{}).jobs) {
    objects.push_back({{"session_id", job.sessionId}, {"id", job.id}, {"command", job.command}});
    lines += fmt::format("{}  {}  {}\n", job.sessionId, job.id, summary(job.command, 200));
  }
  if (!as_json && lines.empty()) print_error("No command has left anything running.\n");
  print(as_json ? serialize(objects) + '\n' : lines);
  return 0;
}

int stop_job(const Home& home, const method::StopJob& job) {
  Client::open(home).call(job);
  return 0;
}

int start_daemon(const Home& home) {
  print(describe(Client(connect_or_start(home)).call(method::DaemonStatus{})) + '\n');
  return 0;
}

int stop_daemon(const Home& home) {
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

int daemon_status(const Home& home, bool as_json) {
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

int relay_acp(const Home& home) {
  if (!rpc::relay_stdio(connect_or_start(home), hello())) throw Error("the daemon stopped");
  return 0;
}

int doctor(const Home& home) {
  std::vector<method::Check> checks;
  try {
    Client client = Client::open(home);
    const auto status = client.call(method::DaemonStatus{});
    const bool same = status.version == version();
    checks.push_back({"daemon", same, describe(status) + (same ? "" : "; `tenon daemon stop` lets this version run")});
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

}  // namespace tenon::cli
