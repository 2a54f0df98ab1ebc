#pragma once

#include "protocol/types/fd.hpp"

namespace tenon::library {

// The root of the repository that a folder is in, which for a worktree is that of its main one; or else the folder.
fs::path project_of(const fs::path& cwd);

}  // namespace tenon::library
