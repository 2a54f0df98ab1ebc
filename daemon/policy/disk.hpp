// All that policy needs to know of the file system.
#pragma once

#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::policy::disk {

// Follows every link, whether or not the file exists. Throws Error.
fs::path resolve(const fs::path& absolute);

bool exists(const fs::path& path);
bool is_folder(const fs::path& path);

// As the shell expands a pattern that is relative to `folder`.
std::vector<fs::path> matching(const fs::path& folder, const std::string& pattern);

}  // namespace tenon::policy::disk
