// Notes that outlast sessions.
#pragma once

#include "protocol/types/memory_methods.hpp"
#include "storage/database.hpp"

namespace tenon::storage {

// What one project sees of them: its own, and the user's.
class Memory {
 public:
  static constexpr std::size_t longest_note = 600;   // In bytes.
  static constexpr std::int64_t most_notes = 1'000;  // Of a project, and of the user.

  Memory(Database& database, std::string project) : database_(database), project_(std::move(project)) {}

  // Oldest first.
  std::vector<method::MemoryNote> notes() const;

  // A note is one line of printable text. One that is there already keeps its id. These throw BadInput and NotFound.
  std::int64_t add(std::string_view text, bool user);
  void edit(std::int64_t id, std::string_view text);
  std::string remove(std::int64_t id);  // Returns its text.

 private:
  std::string text_of(std::int64_t id) const;

  Database& database_;
  std::string project_;
};

bool has_notes(Database& database);

}  // namespace tenon::storage
