#include "storage/queue.hpp"

namespace tenon::storage {

void save_queued(Database& database, std::string_view session, std::string_view message, std::string_view body) {
  database.run(
      "INSERT INTO queue VALUES (?1, ?2, (SELECT coalesce(max(position), 0) + 1 FROM queue WHERE session = ?1), ?3) "
      "ON CONFLICT DO UPDATE SET body = ?3",
      session, message, body);
}

void place_queued(Database& database, std::string_view session, std::string_view message, std::int64_t position) {
  database.run("UPDATE queue SET position = ? WHERE session = ? AND message = ?", position, session, message);
}

void remove_queued(Database& database, std::string_view session, std::string_view message) {
  database.run("DELETE FROM queue WHERE session = ? AND message = ?", session, message);
}

std::vector<std::string> queued(Database& database, std::string_view session) {
  std::vector<std::string> bodies;
  Rows rows = database.query("SELECT body FROM queue WHERE session = ? ORDER BY position", session);
  while (rows.next()) bodies.push_back(rows.text(0));
  return bodies;
}

}  // namespace tenon::storage
