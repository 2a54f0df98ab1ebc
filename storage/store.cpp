#include "storage/store.hpp"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "storage/blobs.hpp"
#include "storage/migrations.hpp"
#include "storage/search.hpp"
#include "storage/usage.hpp"
#include "storage/wal.hpp"

namespace tenon::storage {
namespace {

SessionRow session_row(const Rows& rows) {
  return {rows.text(0),    rows.text(1),    rows.text(2), rows.text(3),
          rows.integer(4), rows.integer(5), rows.text(6), rows.text(7)};
}

std::vector<SessionRow> session_rows(Rows rows) {
  std::vector<SessionRow> found;
  while (rows.next()) found.push_back(session_row(rows));
  return found;
}

Database opened(const fs::path& path) {
  keep_damaged_log(path);
  return Database(path);
}

}  // namespace

std::int64_t now() {
  using namespace std::chrono;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

Store::Store(const fs::path& path) : database_(opened(path)) {
  database_.run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216;"
      "PRAGMA secure_delete = ON");
  migrate(database_, migrations());
  locks_ = LastingLocks(database_);
}

void Store::save(const SessionRow& session) {
  database_.run("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", session.id, session.cwd,
                session.title, session.outcome, session.updated, session.started, session.last_line, session.parent);
}

std::optional<SessionRow> Store::find(std::string_view id) {
  Rows rows = database_.query("SELECT * FROM sessions WHERE id = ?", id);
  return rows.next() ? std::optional(session_row(rows)) : std::nullopt;
}

std::vector<SessionRow> Store::list(std::string_view cwd, std::int64_t before, std::int64_t limit) {
  const char* sql =
      cwd.empty()
          ? "SELECT * FROM sessions WHERE parent = '' AND updated < ?2 ORDER BY updated DESC LIMIT ?3"
          : "SELECT * FROM sessions WHERE cwd = ?1 AND parent = '' AND updated < ?2 ORDER BY updated DESC LIMIT ?3";
  return session_rows(database_.query(sql, cwd, before, limit));
}

std::vector<SessionRow> Store::children(std::string_view id) {
  return session_rows(database_.query("SELECT * FROM sessions WHERE parent = ? AND parent != '' ORDER BY started", id));
}

void Store::remove(std::string_view id) {
  database_.transaction([&] {
    unindex_session(database_, id);
    database_.run("DELETE FROM entries WHERE session = ?", id);
    database_.run("DELETE FROM sessions WHERE id = ?", id);
    database_.run("DELETE FROM queue WHERE session = ?", id);
    database_.run("DELETE FROM batch_items WHERE session = ?", id);
    clear_draft(id);
    release_blobs(database_, id);
  });
}

void Store::append(std::string_view session, Seq seq, const Entry& entry) {
  const std::int64_t time = now();
  database_.transaction([&] {
    copy(session, seq, entry, time);
    record_usage(database_, session, seq, entry, time);
  });
}

void Store::copy(std::string_view session, Seq seq, const Entry& entry, std::int64_t time) {
  json::value body = to_json(entry);
  const auto* branch = std::get_if<Branch>(&entry);
  database_.transaction([&] {
    move_to_blobs(database_, session, body);
    database_.run("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", session, seq,
                  branch != nullptr ? branch->from : seq - 1, time, Peek(body)["type"].text(), serialize(body));
  });
}

std::vector<Span> Store::line(std::string_view session, Seq tip) {
  std::vector<Span> spans;
  Rows forks = database_.query(
      "SELECT seq, parent FROM entries INDEXED BY forks WHERE session = ? AND kind = 'branch' ORDER BY seq DESC",
      session);
  while (forks.next()) {
    if (forks.integer(0) > tip) continue;
    spans.push_back({forks.integer(0), tip});
    tip = forks.integer(1);
  }
  if (tip > 0) spans.push_back({1, tip});
  std::ranges::reverse(spans);
  return spans;
}

void Store::read_line(std::string_view session, Seq from, const Visit& visit) {
  for (const Span& span : line(session)) read(session, {std::max(from, span.first), span.last}, visit);
}

void Store::read(std::string_view session, Span span, const Visit& visit) {
  Rows rows = database_.query("SELECT seq, body FROM entries WHERE session = ? AND seq BETWEEN ? AND ? ORDER BY seq",
                              session, span.first, span.last);
  while (rows.next()) visit(rows.integer(0), entry_in(rows, session));
}

void Store::read_line_backwards(std::string_view session, Seq before,
                                const std::function<bool(Seq, const Entry&)>& visit) {
  std::vector<Span> spans = line(session);
  for (; !spans.empty(); spans.pop_back()) {
    Rows rows =
        database_.query("SELECT seq, body FROM entries WHERE session = ? AND seq BETWEEN ? AND ? ORDER BY seq DESC",
                        session, spans.back().first, std::min(spans.back().last, before - 1));
    while (rows.next()) {
      if (!visit(rows.integer(0), entry_in(rows, session))) return;
    }
  }
}

Seq Store::last(std::string_view session) {
  Rows rows = database_.query("SELECT max(seq) FROM entries WHERE session = ?", session);
  return rows.next() ? rows.integer(0) : 0;
}

Entry Store::entry_in(const Rows& row, std::string_view session) {
  try {
    json::value body = parse_json(row.view(1));
    restore_from_blobs(database_, body);
    return from_json<Entry>(body);
  } catch (const BadInput& error) {
    throw Error(fmt::format("{} is damaged: entry {} of session {} cannot be read: {}", database_.path().native(),
                            row.integer(0), session, error.what()));
  }
}

void Store::extend_draft(std::string_view session, std::string_view id, std::string_view reasoning,
                         std::string_view text) {
  database_.run("INSERT INTO drafts VALUES (?, ?, ?, ?)", session, id, reasoning, text);
}

AssistantMessage Store::draft(std::string_view session) {
  Rows rows = database_.query("SELECT message, reasoning, text FROM drafts WHERE session = ? ORDER BY rowid", session);
  AssistantMessage message;
  while (rows.next()) {
    if (message.id != rows.view(0)) message = {.id = rows.text(0)};
    message.reasoning += rows.view(1);
    message.text += rows.view(2);
  }
  return message;
}

void Store::clear_draft(std::string_view session) { database_.run("DELETE FROM drafts WHERE session = ?", session); }

}  // namespace tenon::storage
