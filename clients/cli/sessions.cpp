#include <fmt/chrono.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/finding.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

std::string local_time(const std::string& utc) {
  std::tm time{};
  ::strptime(utc.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  return fmt::format("{:%Y-%m-%d %H:%M}", fmt::localtime(::timegm(&time)));
}

int list_sessions(const Home& home, const Given& given) {
  const bool as_json = given.has("--json");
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

}  // namespace

Commands session_commands() {
  return {
      {"sessions", "List sessions, newest first", list_sessions, {json_flag()}},
  };
}

}  // namespace tenon::cli
