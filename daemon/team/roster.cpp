#include "daemon/team/roster.hpp"

#include <fmt/format.h>

#include "daemon/session/sessions.hpp"
#include "protocol/types/text.hpp"

namespace tenon::team {
namespace {

constexpr std::size_t short_id = 8;

void gather_family(storage::Store& store, const std::string& id, bool at_any_depth,
                   std::vector<storage::SessionRow>& rows) {
  for (const storage::SessionRow& row : store.children(id)) {
    rows.push_back(staff.sessions->row(row.id));
    if (at_any_depth) gather_family(store, row.id, true, rows);
  }
}

std::string state_of(const storage::SessionRow& row) {
  const auto live = staff.sessions->live().find(row.id);
  if (live == staff.sessions->live().end() || live->second->activity() == event::Activity::idle)
    return row.outcome == "idle" ? "stopped" : row.outcome;
  if (live->second->activity() == event::Activity::requires_action) return "needs you";
  return live->second->family.paused ? "paused" : "running";
}

}  // namespace

std::string label_of(const session::Session& child) {
  if (!child.family.parent) return "the merge";
  return fmt::format("{} {}", child.state().setting("agent"), child.id().substr(0, short_id));
}

std::string last_reply_of(const session::Session& session) {
  const session::State& state = session.state();
  std::string text;
  session.store().read_line_backwards(session.id(), state.last + 1, [&](Seq seq, const Entry& entry) {
    if (const auto* reply = std::get_if<AssistantMessage>(&entry)) text = trim(reply->text);
    return text.empty() && seq > state.turn_seq;
  });
  return text;
}

std::string list_subagents(const session::Session& parent) {
  std::vector<storage::SessionRow> rows;
  gather_family(parent.store(), parent.id(), true, rows);
  std::string text;
  for (const storage::SessionRow& row : rows) {
    text += fmt::format("{}- `{}` {}, {}{}\n", row.parent == parent.id() ? "" : "  ", row.id.substr(0, short_id),
                        state_of(row), row.title, row.last_line.empty() ? "" : " → " + summary(row.last_line, 80));
  }
  return text;
}

SessionPtr find_subagent(const session::Session& parent, std::string_view id, bool at_any_depth) {
  std::vector<storage::SessionRow> rows;
  gather_family(parent.store(), parent.id(), at_any_depth, rows);
  std::erase_if(rows, [&](const storage::SessionRow& row) { return !row.id.starts_with(lowercase(id)); });
  if (rows.size() == 1) return staff.sessions->get(rows[0].id);
  const std::string all = list_subagents(parent);
  if (all.empty()) throw BadInput("this session has no sub-agents");
  throw BadInput(fmt::format("\"{}\" is not the id of one of these:\n{}", summary(id, 40), trim(all)));
}

}  // namespace tenon::team
