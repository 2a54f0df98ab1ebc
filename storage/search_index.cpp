#include "storage/search_index.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>
#include <set>

#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/home.hpp"
#include "protocol/types/text.hpp"
#include "storage/blobs.hpp"
#include "storage/words.hpp"

namespace tenon::storage {
namespace {

constexpr std::size_t of_a_message = 262'144;
constexpr std::size_t of_a_tool = 2'000;
constexpr std::int64_t entries_per_commit = 4'096;

std::string both_ends(std::string text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  return fmt::format("{} … {}", head(text, bytes / 4 * 3), tail(text, bytes / 4));
}

void add_strings(const json::value& value, std::string& out) {
  if (value.is_string()) out.append(" ").append(Peek(value).text());
  for (const auto& item : Peek(value).items()) add_strings(item, out);
  for (const auto& member : Peek(value).members()) add_strings(member.value(), out);
}

std::string text_of(const ToolCall& call) {
  std::string text = call.name;
  add_strings(parse_json(call.arguments), text);
  return both_ends(std::move(text), of_a_tool);
}

// One thread at a time uses the files. The turnstile keeps one that comes straight back from passing those that wait.
std::unique_lock<std::mutex> take_turn() {
  static std::mutex turnstile, files;
  const std::scoped_lock queued(turnstile);
  return std::unique_lock(files);
}

fs::path folder_of(const Database& store) { return store.path().parent_path() / "search"; }

struct Part {
  fs::path file;
  std::int64_t first = 0;  // The least rowid that it may hold,
  std::int64_t last = 0;   // and the greatest that the store has of those. 0 if there is no such part.
};

Part part_before(Database& store, std::int64_t rowid) {
  Rows rows = store.query(
      "SELECT last, (SELECT generation FROM search_parts WHERE part = last / ?2) "
      "FROM (SELECT max(rowid) AS last FROM entries WHERE rowid < ?1)",
      rowid, entries_per_part);
  rows.next();
  const std::int64_t number = rows.integer(0) / entries_per_part;
  return {folder_of(store) / fmt::format("{}-{:x}.db", number, static_cast<std::uint64_t>(rows.integer(1))),
          number * entries_per_part, rows.integer(0)};
}

constexpr std::int64_t newest = std::numeric_limits<std::int64_t>::max();

// The rowid up to which the index is filled. Its entry's time shows whether the store is still the same one.
std::int64_t progress_of(Database& index, const Part& part, Database& store) {
  index.run_script("PRAGMA synchronous = OFF");
  if (!index.query("SELECT 1 FROM sqlite_schema").next()) {
    index.run_script(
        "BEGIN; CREATE VIRTUAL TABLE words USING fts5(text, content = '', columnsize = 0, tokenize = ascii);"
        "CREATE TABLE spans (session TEXT PRIMARY KEY, first INTEGER, last INTEGER) WITHOUT ROWID;"
        "CREATE TABLE progress (one INTEGER PRIMARY KEY, last INTEGER, time INTEGER); COMMIT");
  }
  Rows rows = index.query("SELECT last, time FROM progress");
  if (!rows.next()) return part.first - 1;
  if (!store.query("SELECT 1 FROM entries WHERE rowid = ? AND time = ?", rows.integer(0), rows.integer(1)).next()) {
    throw Error("the search index is of another store");
  }
  return rows.integer(0);
}

void add_entries(Database& index, Database& store, std::int64_t first, std::int64_t last) {
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> spans;
  std::int64_t rowid = 0;
  std::int64_t time = 0;
  Rows rows = store.query(
      "SELECT rowid, time, session, iif(kind IN ('user', 'assistant', 'result', 'compaction'), body, '') "
      "FROM entries WHERE rowid BETWEEN ? AND ?",
      first, last);
  while (rows.next()) {
    rowid = rows.integer(0);
    time = rows.integer(1);
    if (rows.view(3).empty()) continue;
    index.run("INSERT INTO words (rowid, text) VALUES (?, ?)", rowid,
              Words(searchable_text(store, rows.view(3))).tokens());
    spans.try_emplace(rows.text(2), rowid, rowid).first->second.second = rowid;
  }
  for (const auto& [session, span] : spans) {
    index.run("INSERT INTO spans VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET last = ?3", session, span.first,
              span.second);
  }
  if (rowid != 0) index.run("INSERT OR REPLACE INTO progress VALUES (1, ?, ?)", rowid, time);
}

void catch_up(Database& index, const Part& part, Database& store, const std::stop_token& stop) {
  const std::int64_t start = progress_of(index, part, store) + 1;
  for (std::int64_t first = start; first <= part.last; first += entries_per_commit) {
    if (stop.stop_requested()) throw Cancelled();
    index.transaction([&] { add_entries(index, store, first, std::min(first + entries_per_commit - 1, part.last)); });
  }
  if (start <= part.last && part_before(store, newest).first > part.first) {  // It will not grow again.
    index.run_script("INSERT INTO words (words) VALUES ('optimize'); PRAGMA incremental_vacuum");
  }
}

}  // namespace

std::string searchable_text(const Entry& entry) {
  const auto of_reply = [](const AssistantMessage& reply) {
    std::string text = both_ends(reply.text, of_a_message);
    for (const ToolCall& call : reply.calls) text.append(text.empty() ? "" : "\n").append(text_of(call));
    return text;
  };
  return std::visit(
      Overloaded{[](const UserMessage& message) { return both_ends(tenon::text_of(message.content), of_a_message); },
                 of_reply,
                 [](const ToolResult& result) { return both_ends(tenon::text_of(result.content), of_a_tool); },
                 [](const Compaction& compaction) { return compaction.summary; },
                 [](const auto& /*other*/) { return std::string(); }},
      entry);
}

std::string searchable_text(Database& store, std::string_view body) {
  try {
    json::value value = parse_json(body);
    restore_from_blobs(store, value);
    return searchable_text(from_json<Entry>(value));
  } catch (const Error&) {
    return "";  // One damaged entry must not hide all others.
  }
}

void for_each_part(Database& store, const std::stop_token& stop, const std::function<bool(Database& part)>& visit) {
  make_private_folder(folder_of(store));
  for (std::int64_t before = newest;;) {
    const auto turn = take_turn();
    const Part part = part_before(store, before);
    if (part.last == 0) return;
    before = part.first;
    for (bool made_anew = false;; made_anew = true) {
      try {
        Database index(part.file);
        catch_up(index, part, store, stop);
        if (!visit(index)) return;
        break;
      } catch (const Error&) {
        if (made_anew || stop.stop_requested()) throw;
        fs::remove(part.file);
      }
    }
  }
}

void remove_void_parts(Database& store) {
  const auto turn = take_turn();
  std::set<fs::path> valid;
  for (Part part = part_before(store, newest); part.last != 0; part = part_before(store, part.first)) {
    valid.insert(part.file);
  }
  std::error_code none_yet;
  for (const auto& each : fs::directory_iterator(folder_of(store), none_yet)) {
    if (!valid.contains(fs::path(each).replace_extension(".db"))) fs::remove(each);  // Or its journal.
  }
}

}  // namespace tenon::storage
