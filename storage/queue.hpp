// The messages that wait for a session's turn to end. Each is a JSON text that the daemon gives its meaning.
#pragma once

#include <vector>

#include "storage/database.hpp"

namespace tenon::storage {

// Adds it at the end, or replaces it in its place.
void save_queued(Database& database, std::string_view session, std::string_view message, std::string_view body);
void place_queued(Database& database, std::string_view session, std::string_view message, std::int64_t position);
void remove_queued(Database& database, std::string_view session, std::string_view message);
std::vector<std::string> queued(Database& database, std::string_view session);

}  // namespace tenon::storage
