#include "storage/memory.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "storage/store.hpp"
#include "storage/words.hpp"

namespace tenon::storage {
namespace {

std::string as_note(std::string_view text) {
  std::string note(trim(on_one_line(without_bom(text))));
  if (note.empty()) throw BadInput("a note needs some text");
  if (note.size() > Memory::longest_note) {
    throw BadInput(fmt::format("a note may have up to {} bytes, and this has {}. Shorten it, or split it into several.",
                               Memory::longest_note, note.size()));
  }
  return note;
}

}  // namespace

std::vector<method::MemoryNote> Memory::notes() const {
  std::vector<method::MemoryNote> found;
  Rows rows =
      database_.query("SELECT id, project = '', time, text FROM memory WHERE project IN ('', ?) ORDER BY id", project_);
  while (rows.next()) {
    found.push_back({rows.integer(0), rows.integer(1) != 0, rows.integer(2) / 1'000'000, rows.text(3)});
  }
  return found;
}

std::int64_t Memory::add(std::string_view text, bool user) {
  const std::string note = as_note(text);
  const std::string project = user ? "" : project_;
  if (Rows rows =
          database_.query("SELECT max(iif(text = ?, id, 0)), count(*) FROM memory WHERE project = ?", note, project);
      rows.next()) {
    if (rows.integer(0) != 0) return rows.integer(0);
    if (rows.integer(1) >= most_notes) {
      throw Error(fmt::format("the memory is full, with {} notes. Remove some that no longer hold.", most_notes));
    }
  }
  database_.run("INSERT INTO memory (project, time, text) VALUES (?, ?, ?)", project, now(), note);
  Rows rows = database_.query("SELECT last_insert_rowid()");
  rows.next();
  return rows.integer(0);
}

void Memory::edit(std::int64_t id, std::string_view text) {
  text_of(id);
  database_.run("UPDATE memory SET text = ?, time = ? WHERE id = ?", as_note(text), now(), id);
}

std::string Memory::remove(std::int64_t id) {
  std::string text = text_of(id);
  database_.run("DELETE FROM memory WHERE id = ?", id);
  return text;
}

std::string Memory::text_of(std::int64_t id) const {
  Rows rows = database_.query("SELECT text FROM memory WHERE id = ? AND project IN ('', ?)", id, project_);
  if (!rows.next()) throw NotFound(fmt::format("there is no note {} in this project", id));
  return rows.text(0);
}

bool has_notes(Database& database) { return database.query("SELECT 1 FROM memory").next(); }

}  // namespace tenon::storage
