#include "clients/cli/finding.hpp"

#include <algorithm>

#include "clients/cli/place.hpp"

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
  for_each_session(client, working_folder(), [&](const method::SessionInfo& session) {
    if (session.title) found = session.sessionId;
    return found.empty();
  });
  if (found.empty())
    throw Error("there is no session in " + working_folder().string() +
                ". If the folder was renamed, run `tenon move` in it.");
  return found;
}

bool is_at_work(const method::SessionInfo& session) {
  return ours(session._meta).state == "running" || ours(session._meta).state == "needs_you";
}

std::string session_at_work(Client& client, const std::optional<std::string>& named) {
  if (named) return *named;
  std::vector<method::SessionInfo> found = client.call(method::ListSessions{working_folder()}).sessions;
  std::erase_if(found, std::not_fn(is_at_work));
  if (found.size() <= 1) return found.empty() ? session_meant(client, std::nullopt) : found[0].sessionId;
  std::string problem = "several sessions are at work in this folder; name one:";
  for (const method::SessionInfo& session : found)
    problem += "\n  " + session.sessionId + "  " + session.title.value_or("");
  throw BadInput(problem);
}

}  // namespace tenon::cli
