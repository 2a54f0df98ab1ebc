#include "daemon/server/undo_methods.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/session/typed.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "daemon/undo/telling.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::server {
namespace {

using method::Revert;
using net::Task;
using undo::History;
using SessionPtr = std::shared_ptr<session::Session>;

Task<> with_history(const Parts& parts, SessionPtr session, std::function<void(History&)> work) {
  const undo::Subject subject = undo::subject_of(*session);
  co_await net::offload([&] { parts.checkpoints.with_history(subject, work); });
}

// A link that is named is meant itself, so only the folders above it are resolved. Blocks.
template <class Request>
Request resolved(Request request, const std::string& cwd) {
  for (std::string& named : request.paths) {
    fs::path path = (fs::path(cwd) / named).lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    std::error_code error;
    const fs::path folder = fs::weakly_canonical(path.parent_path(), error);
    named = error ? path : folder / path.filename();
  }
  return request;
}

std::string prompt_of(const session::Session& session, Seq turn) {
  std::string prompt;
  session.store().read(session.id(), {turn, turn}, [&](Seq /*seq*/, const Entry& entry) {
    if (const auto* message = std::get_if<UserMessage>(&entry)) prompt = summary(session::typed_text(*message), 60);
  });
  return prompt;
}

// For a selection that has found nothing: a turn may have changed no file, but a wrong number is an error.
void check_turn(const session::Session& session, const method::ChangeSelection& selection) {
  if (!selection.turn) return;
  const Seq turn = *selection.turn;
  bool exists = false;
  session.store().read(session.id(), {turn, turn}, [&](Seq /*seq*/, const Entry& entry) {
    const auto* message = std::get_if<UserMessage>(&entry);
    exists = message != nullptr && !message->steers;
  });
  if (!exists)
    throw NotFound(
        fmt::format("this session has no turn {}; `tenon diff --list` numbers those that changed files", turn));
}

Task<method::FindChanges::Result> find_changes(const Parts& parts, method::FindChanges request) {
  constexpr std::int64_t most_sessions = 500, hour = 3'600'000'000;
  method::FindChanges::Result result;
  for (fs::path folder = real_folder(request.cwd);; folder = folder.parent_path()) {
    const auto rows = parts.store.list(folder.native(), INT64_MAX, most_sessions);
    std::vector<std::string> ids(rows.size());
    std::ranges::transform(rows, ids.begin(), &storage::SessionRow::id);
    const auto times = co_await net::offload([&] { return parts.checkpoints.latest(folder, ids, request.undone); });
    std::multimap<std::int64_t, std::size_t, std::greater<>> newest;
    for (std::size_t n = 0; n < times.size(); ++n) newest.emplace(times[n], n);
    // A time in the future, from before the clock was set back, does not show which came last.
    const auto latest = newest.lower_bound(storage::now());
    for (const auto& [time, n] : newest) {
      if (time == 0 || (latest != newest.end() && latest->first - time > (request.undone ? 0 : hour))) break;
      result.sessions.push_back({rows[n].id, rows[n].title});
    }
    if (!rows.empty() || !folder.has_relative_path()) co_return result;
  }
}

template <class Request>
Task<Revert::Result> revert(const Parts& parts, Request request) {
  constexpr bool redo = std::is_same_v<Request, method::RedoChanges>;
  const SessionPtr session = parts.sessions.get(request.sessionId);
  const bool whole = request.paths.empty() && request.ids.empty();
  if (request.all && !whole) throw BadInput("ask for all changes or name some, not both");
  if (whole && !request.dryRun && session->activity() != event::Activity::idle) {
    throw Error("this session's turn is still running. Interrupt it first, or name files or hunks.");
  }
  const std::string cwd = session->cwd();
  Revert::Result result;
  std::vector<undo::Outcome> outcomes;
  co_await with_history(parts, session, [&](History& history) {
    result = history.revert(resolved(request, cwd), redo);
    outcomes = std::move(history.outcomes);
    for (const auto& [move, lines] : outcomes) {
      if (const auto seen = session->workspace().seen_fingerprint(move.path)) {
        parts.checkpoints.told(request.sessionId, {move.path, *seen}, move.to.hash);
      }
    }
  });
  if (!result.found) check_turn(*session, request);
  if (result.applied) undo::tell_of_revert(*session, outcomes, redo);
  if (const auto turn = result.turn) result.prompt = prompt_of(*session, *turn);
  co_return result;
}

template <auto Answer, class Method>
void later(const Parts& parts, Peer& /*peer*/, const Method& params, const Reply& reply) {
  answer_later(reply, [&parts, params](std::stop_token /*stop*/) -> Task<json::value> {
    co_return to_json(co_await Answer(parts, params));
  });
}

}  // namespace

Task<method::ListChanges::Result> list_changes(const Parts& parts, method::ListChanges request) {
  const SessionPtr session = parts.sessions.get(request.sessionId);
  method::ListChanges::Result result;
  co_await with_history(parts, session, [&](History& history) { result = history.list(); });
  for (method::ChangedTurn& turn : result.turns) turn.prompt = prompt_of(*session, turn.turn);
  co_return result;
}

Task<method::ReviewChanges::Result> review_changes(const Parts& parts, method::ReviewChanges request) {
  const SessionPtr session = parts.sessions.get(request.sessionId);
  const std::string cwd = session->cwd();
  method::ReviewChanges::Result result;
  co_await with_history(parts, session, [&](History& history) { result = history.review(resolved(request, cwd)); });
  if (result.files.empty()) check_turn(*session, request);
  for (method::ChangedFile& file : result.files) {
    for (method::ChangedHunk& hunk : file.hunks) hunk.text = session->secrets.hidden(std::move(hunk.text));
  }
  co_return result;
}

Task<method::KeepChanges::Result> keep_changes(const Parts& parts, method::KeepChanges request) {
  const SessionPtr session = parts.sessions.get(request.sessionId);
  const std::string cwd = session->cwd();
  method::KeepChanges::Result result;
  co_await with_history(parts, session, [&](History& history) { result.files = history.keep(resolved(request, cwd)); });
  if (result.files == 0) check_turn(*session, request);
  session->tell_all(event::extension(method::ChangesUpdated{}));
  co_return result;
}

Task<Revert::Result> revert_changes(const Parts& parts, method::UndoChanges request) {
  return revert(parts, std::move(request));
}

Task<Revert::Result> revert_changes(const Parts& parts, method::RedoChanges request) {
  return revert(parts, std::move(request));
}

void add_undo_methods(Router& router, const Parts& parts) {
  using method::RedoChanges, method::UndoChanges;
  router.bind(parts, later<find_changes, method::FindChanges>);
  router.bind(parts, later<list_changes, method::ListChanges>);
  router.bind(parts, later<review_changes, method::ReviewChanges>);
  router.bind(parts, later<keep_changes, method::KeepChanges>);
  router.bind(parts, later<revert<UndoChanges>, UndoChanges>);
  router.bind(parts, later<revert<RedoChanges>, RedoChanges>);
  add_undo_commands(parts);
}

}  // namespace tenon::server
