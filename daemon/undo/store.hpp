// Undo's own database: versions of files, stored once each and compressed, and what refers to them.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <set>

#include "daemon/undo/known_keys.hpp"
#include "daemon/undo/version.hpp"
#include "storage/database.hpp"
#include "storage/locks.hpp"

namespace tenon::undo {

// For workers. The file is made on first use. Every failure is an Error.
class Store {
 public:
  explicit Store(const fs::path& folder) : path_(folder / "undo.db"), marker_(folder / "undo.unfinished") {}

  bool exists() const;

  // It is there while an undo changes files, so that a starting daemon need not open the database to find out.
  const fs::path& marker() const { return marker_; }

  // The database, for one thread while this lives.
  struct Access {
    storage::Database* operator->() const { return &database; }
    std::unique_lock<std::recursive_mutex> lock;
    storage::Database& database;
  };
  Access open();

  template <class Work>
  void transaction(Work&& work) {
    open()->transaction(std::forward<Work>(work));
  }

  // Refer to a blob in the transaction that puts it, as `make_room` deletes those that nothing refers to.
  void put(const std::string& hash, std::string_view bytes);
  bool has(const std::string& hash);
  std::optional<std::string> get(const std::string& hash);  // Nothing if it is lost or damaged.

  // Drops idle projects' baselines, then the oldest turns, until `bytes` more fit. False if they do not.
  bool make_room(std::int64_t bytes, std::int64_t cap);
  std::int64_t sweep(bool dry_run = false);  // Returns the size of the blobs that nothing refers to.
  void drop_unused_baselines();              // Those of no session, and of folders that are gone.
  void wipe_journal();                       // Which also puts all on the disk.
  void set_in_use(std::int64_t project, bool in_use);

  KnownKeys keys;

  // One review, undo or redo at a time. While it lasts, nothing is dropped to make room.
  class Operation {
   public:
    explicit Operation(Store& store) : store_(store), lock_(store.operation_mutex_) { store.operating_ = true; }
    Operation(const Operation&) = delete;
    Operation& operator=(const Operation&) = delete;
    ~Operation() { store_.operating_ = false; }

   private:
    Store& store_;
    std::scoped_lock<std::mutex> lock_;
  };

 private:
  std::int64_t measure();
  void drop_baseline(std::int64_t project);
  bool drop_idle_baseline();
  bool drop_oldest_turns();

  const fs::path path_, marker_;
  std::recursive_mutex mutex_;
  std::optional<storage::Database> database_;
  storage::LastingLocks locks_;
  std::int64_t used_ = 0;  // An estimate, on the high side.
  std::set<std::int64_t> in_use_;
  std::mutex operation_mutex_;
  std::atomic<bool> operating_ = false;
};

// For binding and reading columns.
template <class Enum>
std::int64_t number_of(Enum value) {
  return static_cast<std::int64_t>(value);
}
Version version_at(const storage::Rows& rows, int column);  // A mode, then a hash.

}  // namespace tenon::undo
