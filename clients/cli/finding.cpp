#include "clients/cli/finding.hpp"

#include <algorithm>

namespace tenon::cli {

void for_each_session(Client& client, const std::optional<std::string>& cwd,
                      const std::function<bool(const method::SessionInfo&)>& visit) {
  method::ListSessions request{cwd};
  do {
    const auto page = client.call(request);
    if (!std::ranges::all_of(page.sessions, visit)) return;
    request.cursor = page.nextCursor;
  } while (request.cursor);
}

std::string session_meant(Client& client, const std::optional<std::string>& named) {
  if (named) return *named;
  std::string found;
  for_each_session(client, fs::current_path(), [&](const method::SessionInfo& session) {
    if (session.title) found = session.sessionId;
    return found.empty();
  });
  if (found.empty()) throw Error("there is no session in " + fs::current_path().string() + ". If the folder was renamed, run `tenon move` in it.");
  return found;
}

}  // namespace tenon::cli
