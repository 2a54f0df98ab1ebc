// Large values, compressed and stored once under their SHA-256. A blob lives while a session uses it.
#pragma once

#include "protocol/types/json.hpp"
#include "storage/database.hpp"

namespace tenon::storage {

void release_blobs(Database& database, std::string_view session);

// Replaces each large string in `value` by {"$blob": hash}, and back.
void move_to_blobs(Database& database, std::string_view session, json::value& value);
void restore_from_blobs(Database& database, json::value& value);

}  // namespace tenon::storage
