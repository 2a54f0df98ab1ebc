#include "storage/upkeep.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <sqlite3.h>

#include "protocol/types/error.hpp"
#include "storage/store.hpp"

namespace tenon::storage {
namespace {

constexpr std::int64_t day = 86'400'000'000;

std::int64_t number(Database& database, const char* sql) {
  Rows rows = database.query(sql);
  rows.next();
  return rows.integer(0);
}

std::int64_t free_bytes(Database& database) {
  return number(database, "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size");
}

}  // namespace

void on_commit(Database& database, void (*hook)()) {
  const auto call = [](void* function) {
    reinterpret_cast<void (*)()>(function)();
    return 0;
  };
  sqlite3_commit_hook(database.handle(), call, reinterpret_cast<void*>(hook));
}

bool empty_journal(Database& database) {
  const auto patience = static_cast<int>(number(database, "SELECT timeout FROM pragma_busy_timeout"));
  sqlite3_busy_timeout(database.handle(), 0);
  const int status =
      sqlite3_wal_checkpoint_v2(database.handle(), nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_timeout(database.handle(), patience);
  if (status == SQLITE_BUSY) return false;
  database.check(status);
  sqlite3_db_release_memory(
      database.handle());  // A cached page would bring back what was wiped on its way to the file.
  return true;
}

std::int64_t shrink_a_little(Database& database) {
  const std::int64_t before = free_bytes(database);
  database.run_script("PRAGMA incremental_vacuum(256)");
  return before - free_bytes(database);
}

void remove_unused_blobs(Database& database) {
  database.transaction([&] {
    database.run("DELETE FROM blob_users WHERE session NOT IN (SELECT id FROM sessions)");
    database.run("DELETE FROM blobs WHERE hash NOT IN (SELECT hash FROM blob_users)");
  });
}

Garbage find_garbage(Database& database, int keep_days) {
  Garbage garbage;
  const std::int64_t expiry = keep_days > 0 ? now() - std::min(keep_days, 100'000) * day : 0;
  Rows sessions = database.query(
      "SELECT id, title, updated, (SELECT sum(length(body)) FROM entries WHERE session = sessions.id) FROM sessions "
      "WHERE updated < iif(title = '', ?, ?) "
      "AND id NOT IN (SELECT session FROM stars UNION SELECT session FROM queue) ORDER BY updated",
      now() - day, expiry);
  while (sessions.next()) {
    garbage.sessions.push_back({sessions.text(0), sessions.text(1), sessions.integer(2), sessions.integer(3)});
  }
  Rows blobs = database.query(
      "SELECT count(*), sum(length(zstd)) FROM blobs "
      "WHERE hash NOT IN (SELECT hash FROM blob_users JOIN sessions ON sessions.id = session)");
  blobs.next();
  garbage.blobs = blobs.integer(0);
  garbage.bytes = blobs.integer(1) + free_bytes(database);
  return garbage;
}

void copy_store(Database& database, const fs::path& file) {
  try {
    database.run("VACUUM INTO ?", file.native());
  } catch (const Error&) {
    if (sqlite3_errcode(database.handle()) == SQLITE_CORRUPT) throw;
    throw Error(fmt::format("cannot write the backup: {}", sqlite3_errmsg(database.handle())));
  }
}

}  // namespace tenon::storage
