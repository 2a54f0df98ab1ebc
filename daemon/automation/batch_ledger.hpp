// What the store keeps of a batch, so that a later run goes on with it. An item's row goes with its session.
#pragma once

#include <optional>

#include "storage/database.hpp"

namespace tenon::automation {

class BatchLedger {
 public:
  struct Entry {
    std::string session;
    std::string result;  // Empty unless it has ended well.
  };

  BatchLedger(storage::Database& database, std::string batch) : database_(database), batch_(std::move(batch)) {
    storage::Rows rows = database_.query("SELECT max(run) FROM batch_items WHERE key BETWEEN ?1 AND ?1 || '~'", batch_);
    run_ = rows.next() ? rows.integer(0) + 1 : 1;
  }

  void clear() { database_.run("DELETE FROM batch_items WHERE key BETWEEN ?1 AND ?1 || '~'", batch_); }

  // What an earlier run left of this item. Each entry is given once, as a file may hold the same line many times.
  std::optional<Entry> claim(const std::string& item) {
    std::optional<Entry> entry;
    const std::string key = batch_ + item;
    if (auto rows = database_.query("SELECT session, result FROM batch_items WHERE key = ? AND run < ?", key, run_);
        rows.next()) {
      entry = {rows.text(0), rows.text(1)};
    }
    if (entry) database_.run("UPDATE batch_items SET run = ? WHERE session = ?", run_, entry->session);
    return entry;
  }

  void add(const std::string& item, const std::string& session) {
    database_.run("INSERT INTO batch_items VALUES (?, ?, ?, '')", batch_ + item, run_, session);
  }

  void save(const Entry& entry) {
    database_.run("UPDATE batch_items SET result = ? WHERE session = ?", entry.result, entry.session);
  }

  // `content` stands for all the items.
  bool is_finished(const std::string& content) {
    return database_.query("SELECT 1 FROM batch_items WHERE key = ? AND result = ?", batch_, content).next();
  }

  void set_finished(const std::optional<std::string>& content) {
    database_.run("DELETE FROM batch_items WHERE key = ?", batch_);
    if (content) database_.run("INSERT INTO batch_items VALUES (?, ?, '', ?)", batch_, run_, *content);
  }

 private:
  storage::Database& database_;
  std::string batch_;
  std::int64_t run_ = 1;
};

}  // namespace tenon::automation
