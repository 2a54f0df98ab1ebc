#include "tools/workspace/ignore.hpp"

#include <algorithm>
#include <span>

#include <fnmatch.h>

#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

bool is_wild(char c) { return c == '*' || c == '?' || c == '[' || c == ']' || c == '\\'; }

bool name_matches(const std::string& part, std::string_view name) {
  // Nearly all patterns fail at their first or last character.
  if (part.empty() || name.empty() || (!is_wild(part.front()) && part.front() != name.front()) ||
      (!is_wild(part.back()) && part.back() != name.back())) {
    return false;
  }
  return ::fnmatch(part.c_str(), std::string(name).c_str(), 0) == 0;
}

bool is_any_depth(const std::string& part) { return part.size() > 1 && part.find_first_not_of('*') == npos; }

std::string_view first_name(std::string_view path) { return path.substr(0, path.find('/')); }
std::string_view past_first(std::string_view path) {
  return path.substr(std::min(first_name(path).size() + 1, path.size()));
}

// Only the latest "**" ever needs to take more, so no pattern takes long.
bool path_matches(std::span<const std::string> parts, std::string_view path) {
  std::size_t at = 0, resume = npos;
  std::string_view untaken;
  while (!path.empty()) {
    if (at < parts.size() && is_any_depth(parts[at])) {
      if (++at == parts.size()) return true;
      resume = at;
      untaken = path;
    } else if (at < parts.size() && name_matches(parts[at], first_name(path))) {
      ++at;
      path = past_first(path);
    } else if (resume != npos) {
      at = resume;
      path = untaken = past_first(untaken);
    } else {
      return false;
    }
  }
  return at == parts.size();
}

// A backslash keeps the space after it.
std::string_view without_trailing_spaces(std::string_view line) {
  std::size_t end = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != ' ') end = (line[at] == '\\' ? ++at : at) + 1;
  }
  return line.substr(0, end);
}

}  // namespace

void IgnorePatterns::add(std::string_view text) {
  for (text = without_bom(text); !text.empty();) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    line = without_trailing_spaces(line);
    if (line.starts_with('#')) continue;

    Pattern pattern{.negated = line.starts_with('!'), .folders_only = line.ends_with('/')};
    if (pattern.negated) line.remove_prefix(1);
    if (pattern.folders_only) line.remove_suffix(1);
    pattern.anchored = line.find('/') != npos;
    if (line.starts_with('/')) line.remove_prefix(1);
    if (line.ends_with('/')) continue;
    for (; !line.empty(); line = past_first(line)) pattern.parts.emplace_back(first_name(line));
    if (!pattern.parts.empty()) patterns_.push_back(std::move(pattern));
  }
}

std::optional<bool> IgnorePatterns::verdict(std::string_view relative, bool is_folder) const {
  const std::string_view name = relative.substr(relative.rfind('/') + 1);
  for (auto pattern = patterns_.rbegin(); pattern != patterns_.rend(); ++pattern) {
    if (pattern->folders_only && !is_folder) continue;
    if (pattern->anchored ? path_matches(pattern->parts, relative) : name_matches(pattern->parts[0], name)) {
      return !pattern->negated;
    }
  }
  return std::nullopt;
}

bool IgnorePatterns::cover(std::string_view relative, bool is_folder) const {
  for (std::size_t end = relative.find('/'); end != npos; end = relative.find('/', end + 1)) {
    if (verdict(relative.substr(0, end), true).value_or(false)) return true;
  }
  return verdict(relative, is_folder).value_or(false);
}

}  // namespace tenon::tools
