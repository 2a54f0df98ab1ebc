#include "daemon/library/history_tool.hpp"

#include <algorithm>

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/library/project.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/library_methods.hpp"
#include "protocol/types/local_time.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "storage/search.hpp"
#include "storage/search_index.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::library {
namespace {

constexpr Seq entries_before = 3;
constexpr Seq entries_after = 6;

std::string listed(const std::vector<method::Hit>& hits, std::size_t limit) {
  if (hits.empty()) return "Nothing was found. Every word must be in one message, so try fewer.";
  std::string text;
  std::string_view last_session;
  for (const method::Hit& hit : hits) {
    if (text.size() > limit) break;
    if (std::exchange(last_session, hit.sessionId) != hit.sessionId) {
      text += fmt::format("session {} ({:%F}): {}\n", hit.sessionId, local_time(hit.time), hit.title);
    }
    text += fmt::format("  entry {}, {}: {}\n", hit.seq, name_of(hit.kind), fmt::join(hit.snippet, ""));
  }
  return text;
}

// The entry gets half the room, and its neighbours share the rest.
std::string around(storage::Database& store, const std::string& session, Seq middle, std::size_t limit) {
  middle = std::clamp<Seq>(middle, 0, std::numeric_limits<int>::max());
  storage::Rows rows = store.query(
      "SELECT seq, kind, body FROM entries WHERE session = ? AND seq >= ? "
      "AND kind IN ('user', 'assistant', 'result', 'compaction', 'branch') ORDER BY seq LIMIT ?",
      session, middle - entries_before, entries_before + 1 + entries_after);
  std::string text;
  while (rows.next()) {
    if (rows.view(1) == "branch") {
      text += "[What follows is on another branch of the conversation.]\n";
      continue;
    }
    const std::string whole = storage::searchable_text(store, rows.view(2));
    const std::string_view shown = head(whole, limit / 2 / (rows.integer(0) == middle ? 1 : 12));
    text += fmt::format("[entry {}, {}]\n{}{}\n", rows.integer(0), rows.view(1), shown,
                        shown.size() < whole.size() ? "…" : "");
  }
  return text.empty() ? "The session ends before that entry." : text;
}

}  // namespace

tools::Intent HistoryTool::intent() const {
  const std::string words = query.value_or("");
  tools::Intent intent{ToolKind::search,
                       words.empty() ? "Read session " + session.value_or("") : "Search sessions for " + words};
  if (const std::string other = folder->value_or(""); !other.empty()) intent.paths = {other};  // As if it read there.
  return intent;
}

ToolResult HistoryTool::run(tools::Context& context) const {
  const agent::CallHost& host = agent::CallHost::of(context);
  const std::string other = folder->value_or("");
  const fs::path root = other.empty() ? project_of(host.session.cwd()) : context.workspace.resolve(other);
  const storage::SearchScope scope{.takes_folder =
                                       [&](const std::string& cwd) {
                                         return other.empty() ? project_of(cwd) == root
                                                              : is_inside(cwd, root) && host.may_read(cwd);
                                       },
                                   .session = session.value_or(""),
                                   .asker = host.session.id(),
                                   .asked_at = session::on_loop([&] { return host.session.state().turn_seq; })};
  const fs::path store = host.rules.home.store();
  const std::size_t limit = std::min<std::size_t>(context.output_limit, 16'000);
  if (query && !trim(*query).empty()) {
    return ToolResult::ok(listed(storage::search(store, *query, scope, context.stop), limit));
  }
  if (scope.session.empty()) throw BadInput("Give a query, or the session and entry of a hit.");

  storage::Database database(store);
  storage::Rows row = database.query("SELECT cwd FROM sessions WHERE id = ?", scope.session);
  if (!row.next() || !scope.takes_folder(row.text(0))) {
    throw NotFound(fmt::format("There is no session {} in {}.", summary(scope.session, 80), root.native()));
  }
  return ToolResult::ok(around(database, scope.session, entry.value_or(0), limit));
}

}  // namespace tenon::library
