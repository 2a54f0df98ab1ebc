// What on the user's machine a confined command must not read, reach or change.
#pragma once

#include <vector>

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::tools {

// Files and folders where programs keep keys and tokens. They need not exist.
std::vector<fs::path> credential_paths(const Environment& environment);

// Where people export their tokens.
std::vector<fs::path> shell_profiles(const Environment& environment);

// By its name, or by a password in its address. So is one that leads to a socket.
bool is_secret_variable(std::string_view name, std::string_view value);

// The names that the sockets in use were bound to, which may be relative.
std::vector<fs::path> bound_sockets();

// The nearest folder, from this one up, that has a .git. Empty if there is none.
fs::path work_tree_of(fs::path folder);

// The folder itself, or the one that a .git file points to. Empty if it points nowhere.
fs::path git_folder(const fs::path& git);

// Where git finds a repository's settings and hooks, given its .git file or folder, or a bare one. They need not exist.
std::vector<fs::path> git_controls(const fs::path& git, const fs::path& home);

}  // namespace tenon::tools
