#include "storage/stars.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::storage {

std::string set_star(Store& store, std::string_view session, const std::optional<std::string>& message, bool starred) {
  Database& database = store.database();
  const std::string wanted = message.value_or("");
  std::vector<Span> spans = message ? std::vector{Span{}} : store.line(session);
  std::ranges::reverse(spans);
  for (const Span& span : spans) {
    Seq seq = 0;
    std::string id;
    if (Rows rows = database.query("SELECT seq, body ->> 'id' FROM entries WHERE session = ?1 AND seq BETWEEN ?2 AND "
                                   "?3 AND kind = 'assistant' "
                                   "AND instr(body ->> 'id', ?4) = 1 AND body ->> 'text' != '' ORDER BY seq DESC",
                                   session, span.first, span.last, wanted);
        rows.next()) {
      seq = rows.integer(0);
      id = rows.text(1);
    }
    if (seq == 0) continue;
    database.run(
        starred ? "INSERT OR IGNORE INTO stars VALUES (?, ?)" : "DELETE FROM stars WHERE session = ? AND seq = ?",
        session, seq);
    return id;
  }
  throw NotFound(message ? fmt::format("that session has no reply {}", summary(wanted, 80))
                         : "that session has no reply yet");
}

std::vector<method::Star> stars(Store& store, std::string_view session) {
  std::vector<method::Star> found;
  Rows rows = store.database().query(
      "SELECT session, title, seq, time FROM stars CROSS JOIN entries USING (session, seq) "
      "CROSS JOIN sessions ON sessions.id = session WHERE ?1 IN ('', session) ORDER BY time DESC",
      session);
  while (rows.next()) {
    store.read(rows.view(0), {rows.integer(2), rows.integer(2)}, [&](Seq seq, const Entry& entry) {
      const auto& reply = std::get<AssistantMessage>(entry);
      found.push_back({rows.text(0), rows.text(1), reply.id, seq, rows.integer(3) / 1'000'000, reply.text});
    });
  }
  return found;
}

}  // namespace tenon::storage
