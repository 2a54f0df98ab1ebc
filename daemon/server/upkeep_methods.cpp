#include "daemon/server/upkeep_methods.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/config/config.hpp"
#include "daemon/library/files.hpp"
#include "daemon/library/project.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/later.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/types/library_methods.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "storage/search_index.hpp"
#include "storage/upkeep.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::server {
namespace {

using namespace std::chrono_literals;
using net::Task;
using storage::Database;

// Runs `work` on a worker, with a connection of its own.
template <class Work>
auto with_reader(const Parts& parts, Work work) {
  return net::offload([path = parts.home.store(), work = std::move(work)] {
    Database reader(path);
    return work(reader);
  });
}

Task<> let_others_run() { return net::sleep(1ms, {}); }

// Removes the last traces of deleted sessions: in the index, the daemon's logs and the write-ahead log.
Task<> wipe(const Parts& parts, std::vector<std::string> sessions) {
  co_await with_reader(parts, [&](Database& reader) {
    storage::remove_void_parts(reader);
    library::blank_log_lines(parts.home.logs, sessions);
  });
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  do {
    co_await with_reader(parts, [](Database& reader) { reader.run("PRAGMA wal_checkpoint(PASSIVE)"); });
    if (storage::empty_journal(parts.store.database())) co_return;
    co_await net::sleep(20ms, {});
  } while (std::chrono::steady_clock::now() < deadline);
  throw Error("what was deleted is still in the store's journal, as something reads the store. Run `tenon gc` later.");
}

void delete_session(const Parts& parts, Peer& peer, const method::DeleteSession& params, const Reply& reply) {
  parts.sessions.remove(params.sessionId, [&parts, reply, id = params.sessionId](const std::exception* error) {
    if (error != nullptr) return reply.fail(*error);
    answer_later(reply, [&parts, id](std::stop_token) -> Task<json::value> {
      co_await wipe(parts, {id});
      co_await net::offload([&parts] { return parts.checkpoints.collect(false); });
      co_return json::object();
    });
  });
  peer.detach(params.sessionId);
}

// One that is not in memory has no work to stop, so it goes at once.
void remove_idle(const Parts& parts, const std::string& id) {
  const auto failure = std::make_shared<std::string>();
  parts.sessions.remove(id, [failure](const std::exception* error) { *failure = error ? error->what() : ""; });
  if (!failure->empty()) throw Error(*failure);
}

Task<json::value> collect_garbage(const Parts& parts, bool dry_run, std::stop_token stop) {
  const storage::Garbage garbage = co_await with_reader(parts, [&](Database& reader) {
    return storage::find_garbage(reader, config::load(parts.home, "/").keep_sessions_days);
  });
  method::Collect::Result result{.unusedBlobs = garbage.blobs, .storeBytes = garbage.bytes};
  std::vector<std::string> removed;
  parts.sessions.sweep();
  for (const storage::Garbage::Session& session : garbage.sessions) {
    const auto row = parts.store.find(session.id);
    if (!row || row->updated != session.updated || parts.sessions.live().contains(session.id)) continue;
    if (stop.stop_requested()) break;
    if (session.title.empty()) {
      ++result.unusedSessions;
    } else {
      result.expired.push_back({session.id, session.title});
    }
    result.storeBytes += session.bytes;
    if (dry_run) continue;
    remove_idle(parts, removed.emplace_back(session.id));
    co_await let_others_run();
  }
  result.undoBytes = co_await net::offload([&] { return parts.checkpoints.collect(dry_run); });
  if (dry_run) co_return to_json(result);

  storage::remove_unused_blobs(parts.store.database());
  result.storeBytes = 0;
  while (const std::int64_t bytes = storage::shrink_a_little(parts.store.database())) {
    result.storeBytes += bytes;
    co_await let_others_run();
  }
  co_await wipe(parts, std::move(removed));
  co_return to_json(result);
}

void collect(const Parts& parts, Peer& /*peer*/, const method::Collect& params, const Reply& reply) {
  answer_later(
      reply, [&parts, params](std::stop_token stop) { return collect_garbage(parts, params.dryRun, std::move(stop)); });
}

void back_up(const Parts& parts, Peer& /*peer*/, const method::Backup& params, const Reply& reply) {
  answer_later(reply, [&parts, params](const std::stop_token&) {
    return with_reader(parts, [params](Database& reader) {
      const auto fill = [&](const fs::path& draft, int /*fd*/) { storage::copy_store(reader, draft); };
      return to_json(method::Backup::Result{library::make_file(params.path, fill)});
    });
  });
}

std::vector<method::Belongings> all_folders(Database& database) {
  std::vector<method::Belongings> folders;
  storage::Rows rows = database.query(
      "SELECT cwd, sum(used), sum(note) FROM (SELECT cwd, title != '' AS used, 0 AS note FROM sessions "
      "UNION ALL SELECT project, 0, 1 FROM memory WHERE project != '') GROUP BY cwd");
  while (rows.next()) folders.push_back({rows.text(0), rows.integer(1), rows.integer(2)});
  return folders;
}

// A folder that went with the one above it is counted there.
json::value lost_folders(Database& reader) {
  std::map<fs::path, method::Belongings> lost;
  std::error_code error;
  for (const method::Belongings& each : all_folders(reader)) {
    if (each.sessions + each.notes == 0 || fs::is_directory(each.folder, error)) continue;
    fs::path top = each.folder;
    while (top.has_relative_path() && !fs::exists(top.parent_path(), error)) top = top.parent_path();
    method::Belongings& sum = lost.try_emplace(top, method::Belongings{top}).first->second;
    sum.sessions += each.sessions;
    sum.notes += each.notes;
  }
  method::ListLostFolders::Result result;
  for (auto& [top, sum] : lost) result.folders.push_back(std::move(sum));
  return to_json(result);
}

void list_lost(const Parts& parts, Peer& /*peer*/, const method::ListLostFolders& /*params*/, const Reply& reply) {
  answer_later(reply, [&parts](const std::stop_token&) { return with_reader(parts, &lost_folders); });
}

// The name under which a folder was known, although it may now be a link to its new place.
fs::path former_name(const std::string& folder) {
  fs::path path = fs::path(folder).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  return real_folder(path.parent_path()) / path.filename();
}

// If it is cut short, doing it again moves the rest.
Task<json::value> move_belongings(const Parts& parts, fs::path from, fs::path to) {
  const auto moved = [&](const fs::path& folder) { return folder == from ? to : to / folder.lexically_relative(from); };
  const auto stays = [&](const fs::path& folder) {
    return !is_inside(folder, from) || (is_inside(to, from) && is_inside(folder, to));
  };
  method::Belongings result{to};
  Database& database = parts.store.database();
  std::vector<storage::SessionRow> sessions = parts.store.list("", std::numeric_limits<std::int64_t>::max(), -1);
  for (std::size_t n = 0; n < sessions.size(); ++n)
    std::ranges::move(parts.store.children(sessions[n].id), std::back_inserter(sessions));
  std::erase_if(sessions, [&](const storage::SessionRow& row) { return stays(row.cwd); });
  for (const storage::SessionRow& row : sessions) {
    const auto live = parts.sessions.live().find(row.id);
    if (live != parts.sessions.live().end() &&
        (live->second->prompts.busy() || !live->second->runner().jobs().empty())) {
      throw Error(fmt::format("session {0} is at work, so nothing was moved. `tenon stop {0}` stops it.", row.id));
    }
  }
  database.transaction([&] {
    std::vector<std::pair<std::int64_t, std::string>> notes;
    for (storage::Rows rows = database.query("SELECT id, project FROM memory WHERE project != ''"); rows.next();) {
      if (!stays(rows.view(1))) notes.emplace_back(rows.integer(0), rows.text(1));
    }
    std::map<std::string, std::string> projects;
    for (const auto& [id, old] : notes) {
      const auto [project, is_new] = projects.try_emplace(old);
      if (is_new) project->second = library::project_of(moved(old));
      database.run("UPDATE memory SET project = ? WHERE id = ?", project->second, id);
    }
    result.notes = std::ssize(notes);
  });
  if (sessions.empty() && result.notes == 0) {
    throw NotFound(fmt::format("nothing is kept for {}; `tenon move` lists the folders that are gone", from.native()));
  }
  std::string problems;
  for (const storage::SessionRow& row : sessions) {
    try {
      parts.sessions.move(row.id, moved(row.cwd));
      result.sessions += row.title.empty() ? 0 : 1;
    } catch (const Error& error) {
      problems.append("\n").append(error.what());
    }
    co_await let_others_run();
  }
  if (!problems.empty()) throw Error(fmt::format("{} sessions were moved, but not all:{}", result.sessions, problems));
  co_return to_json(result);
}

void move_folder(const Parts& parts, Peer& /*peer*/, const method::MoveFolder& params, const Reply& reply) {
  const fs::path from = former_name(params.from);
  const fs::path to = existing_folder(params.to);
  std::error_code error;
  if (from == to) throw BadInput("the old and the new folder are the same");
  if (!params.force && fs::is_directory(fs::symlink_status(from, error))) {
    throw Error(from.string() + " still exists. To move its sessions and notes all the same, add --force.");
  }
  answer_later(reply, [&parts, from, to](const std::stop_token&) { return move_belongings(parts, from, to); });
}

// A search indexes whatever is new. Doing it once the store has been quiet for a while leaves a search little to do.
struct Indexer {
  fs::path store;
  bool written = false;
  bool waiting = false;
} indexer;

Task<> index_when_quiet() {
  while (std::exchange(indexer.written, false)) co_await net::sleep(15s, {});
  indexer.waiting = false;
  net::run_on_worker([path = indexer.store] {
    try {
      Database reader(path);
      storage::remove_void_parts(reader);
      storage::for_each_part(reader, {}, [](Database&) { return true; });
    } catch (const std::exception& error) {
      std::ignore = error;  // The next search meets it again, and can tell the user.
    }
  });
}

}  // namespace

void add_upkeep_methods(Router& router, const Parts& parts) {
  router.bind(parts, delete_session);
  router.bind(parts, collect);
  router.bind(parts, back_up);
  router.bind(parts, list_lost);
  router.bind(parts, move_folder);

  indexer.store = parts.store.database().path();
  storage::on_commit(parts.store.database(), [] {
    indexer.written = true;
    if (!std::exchange(indexer.waiting, true)) net::post([] { net::spawn(index_when_quiet()); });
  });
}

}  // namespace tenon::server
