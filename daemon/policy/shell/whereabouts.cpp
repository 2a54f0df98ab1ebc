#include "daemon/policy/shell/whereabouts.hpp"

#include <algorithm>

#include "daemon/policy/disk.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

constexpr std::size_t max_folders = 16;
constexpr std::size_t max_files = 2000;
constexpr int max_wild_names = 3;

bool starts_at_home(std::string_view text) { return text == "~" || text.starts_with("~/"); }

std::string below_home(const std::string& text) {
  return text.substr(std::min(text.find_first_not_of('/', 1), text.size()));
}

}  // namespace

bool Whereabouts::follow(const Part& part) {
  const Words words = part.arguments();
  const bool moves = is_one_of(part.program(), "cd pushd");
  const bool lends = is_one_of(part.program(), "git make") && words.size() > 1 && words[0].text == "-C";
  if (!moves && !lends) return part.program() != "popd";
  const auto given = std::ranges::find_if_not(words, &Word::is_option);
  const Word target = given == words.end() ? Word{"~"} : *given;
  const auto found = target.text == "-" ? former_ : files(target);
  if (target.varies || (target.text == "-" && former_.empty()) || !found) return false;

  std::vector<fs::path> next;
  for (const fs::path& path : *found) {
    next.push_back(disk::resolve(path));
    if (holds(target.text, "..")) next.push_back(disk::resolve(path.lexically_normal()));
  }
  // A cd that fails leaves the shell where it was.
  if (!moves || !part.certain || target.text == "-" || next.empty() || !std::ranges::all_of(next, disk::is_folder)) {
    next.insert(next.end(), folders_.begin(), folders_.end());
  }
  std::ranges::sort(next);
  next.erase(std::unique(next.begin(), next.end()), next.end());
  if (next.size() > max_folders) return false;
  for (const fs::path& folder : folders_) {
    if (moves && part.certain && std::ranges::count(former_, folder) == 0) former_.push_back(folder);
  }
  folders_ = std::move(next);
  return true;
}

std::vector<fs::path> Whereabouts::paths(const Word& word) const {
  if (starts_at_home(word.text)) return {(home_.empty() ? "/" : home_) / below_home(word.text)};
  if (word.text.starts_with('/')) return {word.text};
  std::vector<fs::path> paths;
  paths.reserve(folders_.size());
  for (const fs::path& folder : folders_) paths.push_back(folder / word.text);
  return paths;
}

std::optional<std::vector<fs::path>> Whereabouts::files(const Word& word) const {
  const std::string& pattern = word.pattern;
  if (pattern.empty()) return paths(word);
  const fs::path names = pattern;
  if (std::count_if(names.begin(), names.end(), [](const fs::path& name) { return holds_any(name.native(), "*?["); }) >
      max_wild_names) {
    return std::nullopt;
  }
  std::vector<fs::path> files;
  for (const fs::path& folder : folders_) {
    const auto more =
        starts_at_home(pattern) ? disk::matching(home_, below_home(pattern)) : disk::matching(folder, pattern);
    files.insert(files.end(), more.begin(), more.end());
  }
  if (files.size() > max_files) return std::nullopt;
  return files.empty() ? paths(word) : files;
}

}  // namespace tenon::policy
