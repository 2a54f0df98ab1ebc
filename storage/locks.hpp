#pragma once

#include "storage/database.hpp"

namespace tenon::storage {

// SQLite's locks go when this process closes any descriptor of the same file, as after a tool has read it. Another
// program would then take the write-ahead log for a leftover, and delete it. These locks stay as long as this lives.
// Make it once the database has been read in WAL mode, and destroy it before that is closed.
class LastingLocks {
 public:
  LastingLocks() = default;
  explicit LastingLocks(const Database& database);

 private:
  Fd file_, shared_memory_;
};

}  // namespace tenon::storage
