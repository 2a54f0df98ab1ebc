// Notes that outlast sessions. A folder sees those of its project, and the user's.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct MemoryNote {
  std::int64_t id = 0;
  bool user = false;      // It holds in every project.
  std::int64_t time = 0;  // Of its last change, in seconds since 1970.
  std::string text;
};
BOOST_DESCRIBE_STRUCT(MemoryNote, (), (id, user, time, text))

// Lists the notes that a folder sees, or those that match.
struct ListMemory {
  static constexpr std::string_view name = "_tenon/memory/list";
  std::string cwd;
  std::optional<std::string> query;
  bool regex = false;
  struct Result {
    std::string project;
    std::vector<MemoryNote> notes;  // Oldest first.
  };
};
BOOST_DESCRIBE_STRUCT(ListMemory, (), (cwd, query, regex))
BOOST_DESCRIBE_STRUCT(ListMemory::Result, (), (project, notes))

// Adds a note: for the folder's project, or with `user` for all.
struct AddMemory {
  static constexpr std::string_view name = "_tenon/memory/add";
  std::string cwd;
  std::string text;
  bool user = false;
  struct Result {
    std::int64_t id = 0;
  };
};
BOOST_DESCRIBE_STRUCT(AddMemory, (), (cwd, text, user))
BOOST_DESCRIBE_STRUCT(AddMemory::Result, (), (id))

// Replaces a note's text.
struct EditMemory {
  static constexpr std::string_view name = "_tenon/memory/edit";
  std::string cwd;
  std::int64_t id = 0;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(EditMemory, (), (cwd, id, text))

// Deletes a note.
struct DeleteMemory {
  static constexpr std::string_view name = "_tenon/memory/delete";
  std::string cwd;
  std::int64_t id = 0;
};
BOOST_DESCRIBE_STRUCT(DeleteMemory, (), (cwd, id))

}  // namespace tenon::method
