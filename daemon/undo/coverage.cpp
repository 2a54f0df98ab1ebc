#include "daemon/undo/coverage.hpp"

#include <algorithm>

namespace tenon::undo {

Coverage::Coverage(const config::Undo& settings)
    : cap(std::max<std::int64_t>(settings.max_mb, 1) << 20),
      max_file(std::min(std::max<std::int64_t>(settings.max_file_mb, 0) << 20, largest_file)) {
  for (const std::string& pattern : settings.exclude) excluded.add(pattern);
}

Gap Coverage::gap_for(std::string_view name, bool is_folder) const {
  if (lies_in(name, ".git") || name.ends_with("/.git") || name.find("/.git/") != std::string_view::npos) {
    return Gap::git;
  }
  return !excluded.empty() && excluded.cover(name, is_folder) ? Gap::excluded : Gap::none;
}

}  // namespace tenon::undo
