#include "tools/search/file_pattern.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fnmatch.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

using Parts = std::vector<std::string>;

constexpr std::size_t max_file_pattern = 4096;
constexpr std::size_t max_choices = 256;

Parts split(std::string_view path) {
  Parts parts;
  for (std::size_t at = 0; at < path.size();) {
    const std::string_view part = path.substr(at, path.find('/', at) - at);
    if (!part.empty() && part != ".") parts.emplace_back(part);
    at += part.size() + 1;
  }
  return parts;
}

// Braces without a comma or without their partner are plain text, as in the shell.
void add_choices(const std::string& pattern, std::vector<std::string>& choices) {
  std::vector<std::vector<std::size_t>> open;  // For each open brace: its place, then its commas'.
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '{') {
      open.push_back({at});
    } else if (pattern[at] == ',' && !open.empty()) {
      open.back().push_back(at);
    } else if (pattern[at] == '}' && !open.empty()) {
      std::vector<std::size_t> marks = std::move(open.back());
      open.pop_back();
      if (marks.size() == 1) continue;
      marks.push_back(at);
      for (std::size_t n = 1; n < marks.size(); ++n) {
        const std::string choice = pattern.substr(marks[n - 1] + 1, marks[n] - marks[n - 1] - 1);
        add_choices(pattern.substr(0, marks[0]) + choice + pattern.substr(at + 1), choices);
      }
      return;
    }
  }
  if (choices.size() == max_choices) throw BadInput(fmt::format("the glob has over {} alternatives", max_choices));
  choices.push_back(pattern);
}

bool part_matches(std::string_view part, std::string_view name) {
  if (part == name || part == "**") return true;  // A name such as "[id].tsx" also matches itself.
  const auto is_wild = [](char each) {
    return each == '*' || each == '?' || each == '[' || each == ']' || each == '\\';
  };
  const std::string_view start(part.begin(), std::ranges::find_if(part, is_wild));
  const std::string_view end(std::find_if(part.rbegin(), part.rend(), is_wild).base(), part.end());
  if (!name.starts_with(start) || !name.ends_with(end)) return false;
  return ::fnmatch(std::string(part).c_str(), std::string(name).c_str(), 0) == 0;
}

// Element n says whether the first n parts of the pattern can match all the names.
std::vector<bool> prefixes_matching(const Parts& pattern, const Parts& names) {
  std::vector<bool> reached(pattern.size() + 1);
  const auto skip_stars = [&] {  // A "**" may match nothing, but for the last.
    for (std::size_t n = 0; n + 1 < pattern.size(); ++n) {
      if (reached[n] && pattern[n] == "**") reached[n + 1] = true;
    }
  };
  reached[0] = true;
  skip_stars();
  for (const std::string& name : names) {
    std::vector<bool> next(reached.size());
    for (std::size_t n = 0; n < pattern.size(); ++n) {
      if (!reached[n]) continue;
      if (pattern[n] == "**") next[n] = true;
      if (part_matches(pattern[n], name)) next[n + 1] = true;
    }
    reached = std::move(next);
    skip_stars();
  }
  return reached;
}

}  // namespace

std::vector<std::string> expand_braces(const std::string& pattern) {
  std::size_t brace = 0;
  while (brace < pattern.size() && pattern[brace] != '{') brace += pattern[brace] == '\\' ? 2 : 1;
  if (brace >= pattern.size()) return {pattern};
  if (pattern.size() > max_file_pattern)
    throw BadInput(fmt::format("the glob is longer than {} bytes", max_file_pattern));
  std::vector<std::string> choices;
  add_choices(pattern, choices);
  return choices;
}

FilePattern::FilePattern(std::string_view pattern) {
  if (pattern.size() > max_file_pattern)
    throw BadInput(fmt::format("the glob is longer than {} bytes", max_file_pattern));
  if (pattern.find('\0') != npos) throw BadInput("a glob cannot hold a NUL character");
  folder_ = pattern.substr(0, pattern.rfind('/', pattern.find_first_of("*?[{\\")) + 1);
  for (const std::string& choice : expand_braces(std::string(pattern.substr(folder_.size())))) {
    Parts parts = split(choice);
    if (parts.empty() || choice.ends_with('/')) {
      parts.emplace_back("**");
    } else if (folder_.empty() && choice.find('/') == npos) {
      parts.emplace(parts.begin(), "**");
    }
    choices_.push_back(std::move(parts));
  }
}

// This is asked of every file in a project, and the name alone nearly always tells.
bool FilePattern::matches(std::string_view path) const {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const bool has_name = !name.empty() && name != ".";
  return std::ranges::any_of(choices_, [&](const Parts& parts) -> bool {
    if (has_name && !part_matches(parts.back(), name)) return false;
    if (has_name && parts.size() <= 2 && parts.front() == "**") return true;
    return prefixes_matching(parts, split(path)).back();
  });
}

bool FilePattern::may_match_below(std::string_view path) const {
  const Parts names = split(path);
  return std::ranges::any_of(choices_, [&](const Parts& parts) {
    const std::vector<bool> reached = prefixes_matching(parts, names);
    return std::find(reached.begin(), reached.end() - 1, true) != reached.end() - 1;
  });
}

std::vector<std::string> FilePattern::ripgrep_options() const {
  std::vector<std::string> options;
  // Unlike a glob, a file type leaves ignore rules in force. It sees only the name, and has its own odd characters.
  if (std::ranges::all_of(choices_, [](const Parts& parts) {
        return parts.back().find_first_of("[]{}\\:") == npos && parts.back().find("**") == npos;
      })) {
    for (const Parts& parts : choices_) options.push_back("--type-add=wanted:" + parts.back());
    options.emplace_back("--type=wanted");
  }
  if (std::ranges::all_of(choices_, [](const Parts& parts) { return std::ranges::count(parts, "**") == 0; })) {
    options.push_back(fmt::format("--max-depth={}", std::ranges::max(choices_, {}, &Parts::size).size()));
  }
  return options;
}

}  // namespace tenon::tools
