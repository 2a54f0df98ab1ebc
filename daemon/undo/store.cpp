#include "daemon/undo/store.hpp"

#include <array>

#include <fmt/format.h>
#include <unistd.h>
#include <zstd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "storage/migrations.hpp"
#include "storage/wal.hpp"

namespace tenon::undo {
namespace {

// Paths are relative to the project where they lie in it, but in `moves`.
constexpr std::array<std::string_view, 1> schema{R"(
CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, size INTEGER NOT NULL, zstd BLOB NOT NULL);

CREATE TABLE projects (id INTEGER PRIMARY KEY, root TEXT NOT NULL UNIQUE, setup TEXT NOT NULL, running TEXT NOT NULL,
                       opened INTEGER NOT NULL);
CREATE TABLE users (session TEXT, root TEXT, PRIMARY KEY (session, root)) WITHOUT ROWID;
CREATE TABLE files (project INTEGER, path TEXT, mode INTEGER, hash TEXT, gap INTEGER, stamp INTEGER, inode INTEGER,
                    size INTEGER, PRIMARY KEY (project, path)) WITHOUT ROWID;

CREATE TABLE changes (id INTEGER PRIMARY KEY, place INTEGER, turn INTEGER, path TEXT, old_mode INTEGER, old_hash TEXT,
                      new_mode INTEGER, new_hash TEXT, doubt INTEGER, standing INTEGER, idle INTEGER, time INTEGER,
                      sharing INTEGER, by_command INTEGER, session TEXT);
CREATE INDEX changes_by_turn ON changes (session, turn);
CREATE TABLE gaps (session TEXT, turn INTEGER, path TEXT, gap INTEGER, time INTEGER, lost INTEGER,
                   PRIMARY KEY (session, turn, path, gap)) WITHOUT ROWID;
CREATE TABLE moves (path TEXT, old_mode INTEGER, old_hash TEXT, new_mode INTEGER, new_hash TEXT, sharing INTEGER);

CREATE TABLE told (session TEXT, path TEXT, change TEXT, PRIMARY KEY (session, path)) WITHOUT ROWID;

CREATE VIEW unused AS SELECT hash FROM blobs EXCEPT SELECT hash FROM files
  EXCEPT SELECT old_hash FROM changes EXCEPT SELECT new_hash FROM changes
  EXCEPT SELECT old_hash FROM moves EXCEPT SELECT new_hash FROM moves
)"};

std::int64_t number(storage::Database& database, const char* sql) {
  storage::Rows rows = database.query(sql);
  return rows.next() ? rows.integer(0) : 0;
}

}  // namespace

Version version_at(const storage::Rows& rows, int column) {
  const Version version{static_cast<mode_t>(rows.integer(column)), rows.text(column + 1)};
  return version.exists() && !version.is_folder() && version.hash.empty() ? Version::unknown(Gap::late) : version;
}

bool Store::exists() const { return ::access(path_.c_str(), F_OK) == 0; }

Store::Access Store::open() {
  std::unique_lock lock(mutex_);
  if (database_) return {std::move(lock), *database_};
  storage::keep_damaged_log(path_);
  storage::Database database(path_);
  database.run_script(
      "PRAGMA journal_mode = WAL;"
      "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304; PRAGMA secure_delete = ON;"
      "PRAGMA cache_size = -1024");
  storage::migrate(database, schema);
  storage::Database& opened = database_.emplace(std::move(database));
  locks_ = storage::LastingLocks(opened);
  measure();
  return {std::move(lock), opened};
}

bool Store::has(const std::string& hash) { return open()->query("SELECT 1 FROM blobs WHERE hash = ?", hash).next(); }

void Store::put(const std::string& hash, std::string_view bytes) {
  constexpr std::int64_t for_its_rows = 400;
  const Access database = open();
  used_ += for_its_rows;
  if (hash.empty() || has(hash)) return;
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
  database->run("INSERT INTO blobs VALUES (?, ?, ?)", hash, std::ssize(bytes), storage::Bytes{{packed.data(), size}});
  used_ += static_cast<std::int64_t>(std::min(2 * size, size + 4096));  // Pages are seldom full.
}

std::optional<std::string> Store::get(const std::string& hash) {
  const Access database = open();
  storage::Rows rows = database->query("SELECT size, zstd FROM blobs WHERE hash = ?", hash);
  if (!rows.next() || rows.integer(0) < 0 || rows.integer(0) > largest_file) return std::nullopt;
  std::string bytes(rows.integer(0), '\0');
  const std::string_view packed = rows.view(1);
  ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size());
  return fingerprint(bytes) == hash ? std::optional(std::move(bytes)) : std::nullopt;
}

std::int64_t Store::measure() {
  return used_ = number(open().database,
                        "SELECT (page_count - freelist_count) * page_size"
                        " FROM pragma_page_count, pragma_freelist_count, pragma_page_size");
}

bool Store::make_room(std::int64_t bytes, std::int64_t cap) {
  const Access database = open();
  if (used_ + bytes <= cap || measure() + bytes <= cap) return true;
  if (bytes > cap / 2) return false;  // Not worth all that it would push out.
  if (operating_) return true;
  do {
    sweep();
  } while (used_ + bytes > cap - cap / 8 && (drop_idle_baseline() || drop_oldest_turns()));
  return used_ + bytes <= cap;
}

bool Store::drop_idle_baseline() {
  const Access database = open();
  std::optional<std::int64_t> oldest;
  for (auto rows = database->query("SELECT id FROM projects WHERE running = '' ORDER BY opened DESC"); rows.next();) {
    if (!in_use_.contains(rows.integer(0))) oldest = rows.integer(0);
  }
  if (oldest) drop_baseline(*oldest);
  return oldest.has_value();
}

void Store::drop_baseline(std::int64_t project) {
  transaction([&] {
    open()->run("DELETE FROM files WHERE project = ?", project);
    open()->run("DELETE FROM projects WHERE id = ?", project);
  });
}

void Store::drop_unused_baselines() {
  const Access database = open();
  std::vector<std::int64_t> unused;
  for (auto rows = database->query("SELECT id, root, root IN (SELECT root FROM users) FROM projects"); rows.next();) {
    if (in_use_.contains(rows.integer(0))) continue;
    if (rows.integer(2) == 0 || ::access(rows.text(1).c_str(), F_OK) != 0) unused.push_back(rows.integer(0));
  }
  for (const std::int64_t project : unused) drop_baseline(project);
}

bool Store::drop_oldest_turns() {
  const Access database = open();
  std::vector<std::pair<std::string, std::int64_t>> turns;
  for (auto rows = database->query("SELECT session, turn FROM changes GROUP BY 1, 2 ORDER BY max(id)"); rows.next();) {
    turns.emplace_back(rows.text(0), rows.integer(1));
  }
  if (turns.size() < 2) return false;  // The last may be under way.
  turns.resize(std::max<std::size_t>(turns.size() / 8, 1));
  database->transaction([&] {
    for (const auto& [session, turn] : turns) {
      database->run("DELETE FROM changes WHERE session = ? AND turn = ?", session, turn);
      database->run("DELETE FROM gaps WHERE session = ? AND turn = ?", session, turn);
      database->run("INSERT INTO gaps VALUES (?, ?, '', ?, 0, 0)", session, turn, number_of(Gap::dropped));
    }
  });
  return true;
}

std::int64_t Store::sweep(bool dry_run) {
  const Access database = open();
  const std::int64_t size = number(database.database, "SELECT sum(length(zstd)) FROM blobs WHERE hash IN unused");
  if (dry_run) return size;
  if (size > 0) database->run("DELETE FROM blobs WHERE hash IN unused");
  database->run_script("PRAGMA incremental_vacuum");
  measure();
  return size;
}

void Store::wipe_journal() { open()->run("PRAGMA wal_checkpoint(TRUNCATE)"); }

void Store::set_in_use(std::int64_t project, bool in_use) {
  const std::scoped_lock lock(mutex_);
  if (in_use) {
    in_use_.insert(project);
  } else {
    in_use_.erase(project);
  }
}

}  // namespace tenon::undo
