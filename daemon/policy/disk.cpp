#include "daemon/policy/disk.hpp"

#include <memory>

#include <glob.h>
#include <sys/stat.h>

#include "protocol/types/words.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::policy::disk {

fs::path resolve(const fs::path& absolute) { return tools::Workspace().resolve(absolute.native()); }

bool exists(const fs::path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0;
}

bool is_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

fs::path repository_root(const fs::path& folder) {
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (disk::exists(above / ".git")) return above;
  }
  return folder;
}

bool any_below(const fs::path& folder, const std::function<bool(const fs::path&)>& test) {
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
  for (int left = 5000; entry != end(entry) && left > 0; --left, entry.increment(error)) {
    if (test(entry->path())) return true;
  }
  return false;
}

std::vector<fs::path> matching(const fs::path& folder, const std::string& pattern) {
  std::string escaped;
  for (const char c : folder.native()) escaped.append(holds_any("*?[\\", {&c, 1}) ? "\\" : "").push_back(c);
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&::globfree)> owner(&found, ::globfree);
  if (::glob((fs::path(escaped) / pattern).c_str(), GLOB_NOSORT, nullptr, &found) != 0) return {};
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  // Since 5.2, bash leaves these out.
  std::erase_if(paths,
                [&](const fs::path& path) { return is_one_of(path.filename().native(), ". ..") && pattern == ".*"; });
  return paths;
}

}  // namespace tenon::policy::disk
