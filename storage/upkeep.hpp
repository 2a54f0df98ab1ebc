// Keeping the store small, and clean of what was deleted.
#pragma once

#include <vector>

#include "storage/database.hpp"

namespace tenon::storage {

// These are short, and for the connection that writes.

// Calls `hook`, which must not use the database, before each commit.
void on_commit(Database& database, void (*hook)());

// Moves the write-ahead log into the database and cuts it to nothing. False, at once, while another connection reads.
// A passive checkpoint on a worker leaves little for this to do.
bool empty_journal(Database& database);

// Gives up to a megabyte of free pages back to the file system. Returns the bytes.
std::int64_t shrink_a_little(Database& database);

void remove_unused_blobs(Database& database);

// These are for a connection of a worker's own.

struct Garbage {
  struct Session {
    std::string id;
    std::string title;  // Empty if it was never used.
    std::int64_t updated = 0;
    std::int64_t bytes = 0;
  };
  std::vector<Session> sessions;
  std::int64_t blobs = 0;
  std::int64_t bytes = 0;  // Of the blobs and the free pages.
};

// Sessions that were opened a day or more ago and never used, and, unless `keep_days` is 0, those that have been
// untouched for longer. One with a star or a queued message is spared.
Garbage find_garbage(Database& database, int keep_days);

// Writes the store as it is at one moment to an empty or new file, while others go on writing.
void copy_store(Database& database, const fs::path& file);

}  // namespace tenon::storage
