// What is known of models, by where it was learnt, and which one the user chose last.
#pragma once

#include <optional>

#include "storage/database.hpp"

namespace tenon::storage {

using FactsById = std::map<std::string, std::string>;  // Each is JSON text.

// Replaces all that each of these sources said before.
void save_facts(Database& database, const std::map<std::string, FactsById>& sources);
std::optional<std::string> find_facts(Database& database, std::string_view source, std::string_view id);

void save_last_model(Database& database, std::string_view name);
std::string last_model(Database& database);  // Empty if there is none.

}  // namespace tenon::storage
