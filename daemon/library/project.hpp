#pragma once

#include "storage/database.hpp"

namespace tenon::library {

// The root of the repository that a folder is in, which for a worktree is that of its main one; or else the folder.
fs::path project_of(const fs::path& cwd);

// The same, for its memory. The project takes over the notes of folders that have become part of it, as by `git init`.
std::string memory_project(storage::Database& database, const fs::path& cwd);

}  // namespace tenon::library
