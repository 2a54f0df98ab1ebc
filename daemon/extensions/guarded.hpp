#pragma once

#include <vector>

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::extensions {

// A file, and a line that says in full what it would run or allow.
using Guarded = std::vector<std::pair<fs::path, std::string>>;

// What needs trust in a project's own skills, commands and agents. `environment` tells which folders are the user's.
// Blocks, but where nothing has changed it costs a stat for each file.
Guarded guarded_in(const fs::path& project, const Environment& environment);

}  // namespace tenon::extensions
