#include "storage/model_facts.hpp"

namespace tenon::storage {

void save_facts(Database& database, const std::map<std::string, FactsById>& sources) {
  database.transaction([&] {
    for (const auto& [source, models] : sources) {
      database.run("DELETE FROM model_facts WHERE source = ?", source);
      for (const auto& [id, facts] : models)
        database.run("INSERT INTO model_facts VALUES (?, ?, ?)", source, id, facts);
    }
  });
}

std::optional<std::string> find_facts(Database& database, std::string_view source, std::string_view id) {
  Rows rows = database.query("SELECT facts FROM model_facts WHERE source = ? AND id = ?", source, id);
  return rows.next() ? std::optional(rows.text(0)) : std::nullopt;
}

void save_last_model(Database& database, std::string_view name) {
  database.run("REPLACE INTO last_model VALUES (1, ?)", name);
}

std::string last_model(Database& database) {
  Rows rows = database.query("SELECT name FROM last_model");
  return rows.next() ? rows.text(0) : "";
}

}  // namespace tenon::storage
