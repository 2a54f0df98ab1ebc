#include "daemon/server/listing.hpp"

#include <charconv>

#include <fmt/chrono.h>

#include "daemon/server/folders.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/session_methods.hpp"

namespace tenon::server {
namespace {

constexpr std::int64_t page_size = 200;
constexpr std::int64_t second = 1'000'000;

void list_sessions(const Parts& parts, Peer& /*peer*/, const method::ListSessions& params, const Reply& reply) {
  std::int64_t before = std::numeric_limits<std::int64_t>::max();
  if (const auto& cursor = params.cursor;
      cursor && std::from_chars(cursor->data(), cursor->data() + cursor->size(), before).ec != std::errc()) {
    throw BadInput("cursor is not one that session/list returned");
  }
  const auto rows = parts.store.list(params.cwd ? real_folder(*params.cwd).native() : "", before, page_size);

  method::ListSessions::Result result;
  if (std::ssize(rows) == page_size) result.nextCursor = std::to_string(rows.back().updated);
  for (const storage::SessionRow& row : rows) {
    const auto live = parts.sessions.live().find(row.id);
    const session::Session* session = live == parts.sessions.live().end() ? nullptr : live->second.get();
    method::SessionInfo info = session_info(session != nullptr ? session->row() : row, session);
    // Else it has had no prompt, like a blank tab.
    if (info.title || (session != nullptr && session->prompts.busy())) result.sessions.push_back(std::move(info));
  }
  reply.ok(to_json(result));
}

void watch(const Parts& /*parts*/, Peer& peer, const method::WatchSessions& /*params*/, const Reply& reply) {
  peer.watches = true;
  reply.ok();
}

}  // namespace

method::SessionInfo session_info(const storage::SessionRow& row, const session::Session* live) {
  const event::Activity activity = live != nullptr ? live->activity() : event::Activity::idle;
  const bool works = activity != event::Activity::idle;
  method::SessionStatus status{row.outcome, 0, row.last_line, live != nullptr ? live->audience.size() : 0};
  if (works) status.state = activity == event::Activity::running ? "running" : "needs_you";
  if (row.started > 0)
    status.seconds = std::max<std::int64_t>((works ? storage::now() : row.updated) - row.started, 0) / second;
  return {row.id, row.cwd, row.title.empty() ? std::nullopt : std::optional(row.title),
          fmt::format("{:%FT%TZ}", fmt::gmtime(row.updated / second)), method::Meta<method::SessionStatus>{status}};
}

void add_listing_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_sessions);
  router.bind(parts, watch);
}

}  // namespace tenon::server
