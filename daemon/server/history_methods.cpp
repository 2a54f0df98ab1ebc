// Reading a session's line, and moving between its branches.
#include <algorithm>

#include "daemon/agent/agent.hpp"
#include "daemon/server/known_keys.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/branches.hpp"
#include "daemon/session/sizes.hpp"
#include "daemon/session/transcript.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::server {
namespace {

constexpr int max_page_size = 1'000;

// Straight from the store, so that it costs the page and not the session.
void history(const Parts& parts, Peer& peer, const method::History& params, const Reply& reply) {
  if (params.limit < 1 || params.limit > max_page_size) throw BadInput("limit must be from 1 to 1,000");
  const tools::Workspace workspace({.root = parts.sessions.row(params.sessionId).cwd});
  method::History::Result result{.last = parts.store.last(params.sessionId)};
  std::vector<json::value> later;  // What follows the message that comes next.
  std::optional<TurnEnd> ended;
  const auto add = [&](Seq seq, const Entry& entry) {
    if (params.onlyPrompts && !std::holds_alternative<UserMessage>(entry)) return true;
    if (const auto* end = std::get_if<TurnEnd>(&entry); end != nullptr && end->stop != Stop::end) ended = *end;
    const bool is_message = std::holds_alternative<UserMessage>(entry) ||
                            std::holds_alternative<AssistantMessage>(entry) ||
                            std::holds_alternative<Compaction>(entry);
    const auto* failed = std::get_if<AssistantMessage>(&entry);
    if (failed != nullptr && failed->text.empty() && failed->reasoning.empty() && failed->calls.empty()) return true;
    if (is_message && std::ssize(result.messages) == params.limit) {
      result.before = result.messages.back().seq;
      return false;
    }
    std::vector<json::value> updates;
    session::events_of(entry, false, workspace, [&](const event::Event& event) {
      for (json::object& update : acp::updates(peer.dialect, event)) updates.emplace_back(std::move(update));
    });
    later.insert(later.begin(), std::move_iterator(updates.begin()), std::move_iterator(updates.end()));
    if (is_message) result.messages.push_back({seq, std::exchange(later, {}), std::exchange(ended, {})});
    return true;
  };
  parts.store.read_line_backwards(params.sessionId, params.before.value_or(result.last + 1), add);
  reply.ok(to_json(result));
}

void list_branches(const Parts& parts, Peer& /*peer*/, const method::ListBranches& params, const Reply& reply) {
  reply.ok(to_json(method::ListBranches::Result{session::list_branches(*parts.sessions.get(params.sessionId))}));
}

void switch_branch(const Parts& parts, Peer& /*peer*/, const method::SwitchBranch& params, const Reply& reply) {
  answer_later(reply, [&parts, params](auto /*stop*/) -> net::Task<json::value> {
    co_await parts.agent.switch_branch(parts.sessions.get(params.sessionId), params.id, params.restoreFiles);
    co_return json::object();
  });
}

void edit_branch(const Parts& parts, Peer& peer, const method::EditBranch& params, const Reply& reply) {
  session::label_branch(*session_to_change(parts, peer, params.sessionId), params.id, params.label, params.deleted);
  reply.ok();
}

void omit(const Parts& parts, Peer& /*peer*/, const method::Omit& params, const Reply& reply) {
  session::omit(*parts.sessions.get(params.sessionId), params.messageId, params.leftOut);
  reply.ok();
}

void show_context(const Parts& parts, Peer& /*peer*/, const method::ShowContext& params, const Reply& reply) {
  reply.ok(to_json(session::sizes_of(*parts.sessions.get(params.sessionId))));
}

}  // namespace

void add_history_methods(Router& router, const Parts& parts) {
  router.bind(parts, history);
  router.bind(parts, list_branches);
  router.bind(parts, switch_branch);
  router.bind(parts, edit_branch);
  router.bind(parts, omit);
  router.bind(parts, show_context);
}

}  // namespace tenon::server
