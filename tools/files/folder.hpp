#pragma once

#include <string>
#include <vector>

#include "tools/workspace/workspace.hpp"

namespace tenon::tools {

// The names in a folder, sorted, with a slash after those of folders. Throws Error.
std::vector<std::string> list_folder(const fs::path& folder);

// Throws an Error that says that the file does not exist, and suggests names like it.
[[noreturn]] void throw_missing(const Workspace& workspace, const fs::path& resolved);

}  // namespace tenon::tools
