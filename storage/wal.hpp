#pragma once

#include "protocol/types/fd.hpp"

namespace tenon::storage {

// SQLite drops without a word all that follows a damaged place in a write-ahead log, and the whole log of an empty
// database. Where opening this one would lose commits so, its log is copied and Error is thrown, the first time.
void keep_damaged_log(const fs::path& database);

}  // namespace tenon::storage
