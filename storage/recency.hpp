#pragma once

#include <algorithm>

#include "storage/store.hpp"

namespace tenon::storage {

// The time for a session that is used now. It is later than every session's, even if the clock has been set back.
inline std::int64_t newest_time(Store& store) {
  Rows rows = store.database().query("SELECT max(updated) FROM sessions");
  rows.next();
  return std::max(now(), rows.integer(0) + 1);
}

}  // namespace tenon::storage
