#pragma once

#include <span>

#include "storage/database.hpp"

namespace tenon::storage {

// Step n takes a store from version n to n + 1. A step that has been released never changes.
std::span<const std::string_view> migrations();

// Takes each missing step in a transaction of its own. A store from a later release is refused, untouched.
void migrate(Database& database, std::span<const std::string_view> steps);

}  // namespace tenon::storage
