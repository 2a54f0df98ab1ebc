#include "storage/migrations.hpp"

#include <array>

#include <fmt/format.h>

#include "protocol/types/error.hpp"

namespace tenon::storage {
namespace {

constexpr std::array<std::string_view, 1> steps{R"sql(
CREATE TABLE sessions (
  id TEXT PRIMARY KEY,
  cwd TEXT NOT NULL,
  title TEXT NOT NULL,
  outcome TEXT NOT NULL,
  updated INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_time ON sessions (updated);

CREATE TABLE entries (
  session TEXT NOT NULL,
  seq INTEGER NOT NULL,
  parent INTEGER NOT NULL,
  time INTEGER NOT NULL,
  kind TEXT NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (session, seq)
) STRICT;

CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, size INTEGER NOT NULL, zstd BLOB NOT NULL) STRICT;
CREATE TABLE blob_users (hash TEXT, session TEXT, PRIMARY KEY (hash, session)) STRICT, WITHOUT ROWID;

CREATE TABLE model_facts (source TEXT, id TEXT, facts TEXT NOT NULL, PRIMARY KEY (source, id)) STRICT, WITHOUT ROWID;
CREATE TABLE last_model (one INTEGER PRIMARY KEY, name TEXT NOT NULL) STRICT;

CREATE TABLE drafts (session TEXT NOT NULL, message TEXT NOT NULL, reasoning TEXT NOT NULL, text TEXT NOT NULL) STRICT;

CREATE TABLE usage (
  session TEXT,
  seq INTEGER,
  turn INTEGER NOT NULL,
  model TEXT NOT NULL,
  began INTEGER NOT NULL,
  ended INTEGER NOT NULL,
  replies INTEGER NOT NULL,
  input INTEGER NOT NULL,
  cached INTEGER NOT NULL,
  cache_write INTEGER NOT NULL,
  output INTEGER NOT NULL,
  unpriced INTEGER NOT NULL,
  cost INTEGER NOT NULL,
  PRIMARY KEY (session, seq)
) STRICT, WITHOUT ROWID;
)sql"};

std::int64_t version_of(Database& database) {
  Rows rows = database.query("PRAGMA user_version");
  rows.next();
  return rows.integer(0);
}

}  // namespace

std::span<const std::string_view> migrations() { return steps; }

void migrate(Database& database, std::span<const std::string_view> steps) {
  std::int64_t version = version_of(database);
  if (version < 0 || version > std::ssize(steps)) {
    throw Error(
        fmt::format("{} was written by a newer tenon (store version {}; this one reads up to {}). Upgrade tenon.",
                    database.path().native(), version, steps.size()));
  }
  for (; version < std::ssize(steps); ++version) {
    database.transaction(
        [&] { database.run_script(fmt::format("{};PRAGMA user_version = {}", steps[version], version + 1)); });
  }
}

}  // namespace tenon::storage
