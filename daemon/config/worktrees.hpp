// Which project a worktree stands for, as that one's settings, rules and trust hold in it. All here blocks.
#pragma once

#include "protocol/types/home.hpp"

namespace tenon::config {

// In a worktree's place, a link to its project. It is made last and removed first.
inline constexpr std::string_view project_link = ".project";

// It holds a place for each, named by its id.
fs::path worktrees_in(const Home& home);

// The id of the one that a folder is in, or was in. Empty for any other folder.
std::string worktree_around(const Home& home, const fs::path& folder);

// The project that this folder is a copy of, or else the folder itself.
fs::path original_of(const Home& home, const fs::path& folder);

}  // namespace tenon::config
