// SQLite, with cached statements and errors that name the remedy.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "protocol/types/fd.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace tenon::storage {

struct Bytes {
  std::string_view data;
};

class Database;

// A running statement. It borrows its parameters, and what it returns is valid until the next row.
class Rows {
 public:
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  bool next();
  std::int64_t integer(int column) const;
  std::string_view view(int column) const;
  std::string text(int column) const { return std::string(view(column)); }

 private:
  friend Database;

  template <class... Params>
  Rows(const Database& database, sqlite3_stmt* statement, const Params&... params)
      : database_(database), statement_(statement) {
    [[maybe_unused]] int index = 0;
    (bind(++index, params), ...);
  }

  void bind(int index, std::int64_t value);
  void bind(int index, std::string_view text);
  void bind(int index, Bytes bytes);

  const Database& database_;
  sqlite3_stmt* statement_;
};

// One connection, for one thread at a time. Every failure is an Error.
class Database {
 public:
  explicit Database(fs::path path);

  // `sql` is a literal: its statement is kept.
  template <class... Params>
  Rows query(const char* sql, const Params&... params) {
    return Rows(*this, prepared(sql), params...);
  }

  template <class... Params>
  void run(const char* sql, const Params&... params) {
    query(sql, params...).next();
  }

  void run_script(const std::string& sql);

  // All of `work` is committed, or none. Inside another transaction it is simply part of that one.
  template <class Work>
  void transaction(Work&& work) {
    if (in_transaction()) return work();
    run("BEGIN IMMEDIATE");
    try {
      work();
      run("COMMIT");
    } catch (...) {
      if (in_transaction()) run("ROLLBACK");
      throw;
    }
  }

  const fs::path& path() const { return path_; }
  sqlite3* handle() const { return handle_.get(); }
  void check(int status) const;

 private:
  struct Close {
    void operator()(sqlite3* handle) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  sqlite3_stmt* prepared(const char* sql);
  bool in_transaction() const;

  fs::path path_;
  std::unique_ptr<sqlite3, Close> handle_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace tenon::storage
