// All that policy needs to know of the file system.
#pragma once

#include <functional>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::policy::disk {

// Follows every link, whether or not the file exists. Throws Error.
fs::path resolve(const fs::path& absolute);

bool exists(const fs::path& path);
bool is_folder(const fs::path& path);

// `folder` itself if it is in no repository.
fs::path repository_root(const fs::path& folder);

// Among the first few thousand files and folders in it.
bool any_below(const fs::path& folder, const std::function<bool(const fs::path&)>& test);

// As the shell expands a pattern that is relative to `folder`.
std::vector<fs::path> matching(const fs::path& folder, const std::string& pattern);

}  // namespace tenon::policy::disk
