#pragma once

#include <future>

#include "storage/database.hpp"

namespace tenon::storage {

// Copies the write-ahead log into the database on another thread, so that a commit does not wait for the disk.
class Checkpointer {
 public:
  explicit Checkpointer(Database& database);
  Checkpointer(const Checkpointer&) = delete;
  Checkpointer& operator=(const Checkpointer&) = delete;
  ~Checkpointer();

 private:
  void on_commit(int pages);

  Database& database_;
  std::future<void> running_;
  int started_at_ = 0;  // The log's length in pages.
};

}  // namespace tenon::storage
