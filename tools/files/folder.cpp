#include "tools/files/folder.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_entries = 200'000;
constexpr std::size_t max_suggestions = 3;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t n = 1; n < row.size(); ++n) {
      diagonal = std::exchange(row[n], std::min({row[n] + 1, row[n - 1] + 1, diagonal + (letter != b[n - 1])}));
    }
  }
  return row.back();
}

// Paths that differ from `path` by a slip, or by the extension, in its first part that does not exist.
std::vector<fs::path> near_paths(const fs::path& path) {
  std::error_code error;
  fs::path missing = path;
  while (missing.has_relative_path() && !fs::exists(missing.parent_path(), error)) missing = missing.parent_path();
  const fs::path wanted = lowercase(missing.filename().native());
  const std::size_t slip = wanted.native().size() > 4 ? 2 : 1;

  std::vector<std::pair<std::size_t, fs::path>> scored;
  fs::directory_iterator entry(missing.parent_path(), error);
  for (std::size_t n = 0; entry != fs::directory_iterator() && n < max_entries; entry.increment(error), ++n) {
    const fs::path name = lowercase(entry->path().filename().native());
    const std::size_t distance = edit_distance(name.native(), wanted.native());
    if (distance > slip && name.stem() != wanted.stem()) continue;
    const fs::path whole = entry->path().native() + path.native().substr(missing.native().size());
    scored.emplace_back(distance, fs::exists(whole, error) ? whole : entry->path());
  }
  std::ranges::sort(scored);
  std::vector<fs::path> paths;
  for (std::size_t n = 0; n < std::min(scored.size(), max_suggestions); ++n) paths.push_back(scored[n].second);
  return paths;
}

}  // namespace

std::vector<std::string> list_folder(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error, unknown_type;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    if (names.size() == max_entries) {
      throw Error(fmt::format("{} has more than {} entries. Use glob on it.", folder.native(), max_entries));
    }
    names.push_back(entry->path().filename().native() + (entry->is_directory(unknown_type) ? "/" : ""));
  }
  if (error) throw Error(fmt::format("Cannot list {}: {}", folder.native(), error.message()));
  std::ranges::sort(names);
  return names;
}

void throw_missing(const Workspace& workspace, const fs::path& resolved) {
  std::vector<std::string> names;
  for (const fs::path& path : near_paths(resolved)) names.push_back(workspace.display(path));
  throw Error(
      fmt::format("{} does not exist. {}", workspace.display(resolved),
                  names.empty() ? "Find it with glob." : fmt::format("Did you mean {}?", fmt::join(names, " or "))));
}

}  // namespace tenon::tools
