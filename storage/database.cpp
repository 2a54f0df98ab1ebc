#include "storage/database.hpp"

#include <system_error>

#include <fmt/format.h>
#include <sqlite3.h>

#include "protocol/types/error.hpp"
#include "storage/disk.hpp"

namespace tenon::storage {

Rows::~Rows() { sqlite3_reset(statement_); }

bool Rows::next() {
  const int status = sqlite3_step(statement_);
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check(status);
  return status == SQLITE_ROW;
}

std::int64_t Rows::integer(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Rows::view(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Rows::bind(int index, std::int64_t value) { database_.check(sqlite3_bind_int64(statement_, index, value)); }

void Rows::bind(int index, std::string_view text) {
  const char* data = text.empty() ? "" : text.data();  // A null pointer would bind NULL.
  database_.check(sqlite3_bind_text64(statement_, index, data, text.size(), SQLITE_STATIC, SQLITE_UTF8));
}

void Rows::bind(int index, Bytes bytes) {
  database_.check(sqlite3_bind_blob64(statement_, index, bytes.data.data(), bytes.data.size(), SQLITE_STATIC));
}

void Database::Close::operator()(sqlite3* handle) const { sqlite3_close(handle); }
void Database::Close::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(fs::path path) : path_(std::move(path)) {
  refuse_network(path_.parent_path(), file_system_of(path_.parent_path()));
  std::error_code missing;
  const bool is_new = fs::file_size(path_, missing) == 0 || missing;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path_.c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, wiping_vfs());
  handle_.reset(handle);
  check(status);
  if (sqlite3_db_readonly(handle, "main") == 1) {
    throw Error(fmt::format("{} is read-only. Make it writable, and try again.", path_.native()));
  }
  sqlite3_busy_timeout(handle, 5'000);
  // So that space can be given back a little at a time. It can only be chosen while the file is empty.
  if (is_new) run_script("PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA synchronous = FULL");
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* Database::prepared(const char* sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v3(handle(), sql, -1, SQLITE_PREPARE_PERSISTENT, &made, nullptr));
    statement.reset(made);
  }
  return statement.get();
}

bool Database::in_transaction() const { return sqlite3_get_autocommit(handle()) == 0; }

void Database::check(int status) const {
  const std::string& name = path_.native();
  switch (status) {
    case SQLITE_OK: return;
    case SQLITE_FULL:
      throw Error(fmt::format("cannot save to {}: the disk is full. Free some space and try again.", name));
    case SQLITE_IOERR:
      throw Error(fmt::format("cannot save to {}: {}. Check that the disk has space, and try again.", name,
                              sqlite3_system_errno(handle()) != 0
                                  ? std::generic_category().message(sqlite3_system_errno(handle()))
                                  : sqlite3_errmsg(handle())));
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw Error(
          fmt::format("{} is damaged, and was left as it is. Restore it, or move it away to start anew.", name));
    default: throw Error(fmt::format("cannot use {}: {}", name, sqlite3_errmsg(handle())));
  }
}

}  // namespace tenon::storage
