// Rules such as Bash(git diff *), Read(.env*), WebFetch(domain:example.com) and mcp__server__*. No I/O.
#pragma once

#include <string>

#include "protocol/types/fd.hpp"
#include "tools/search/file_pattern.hpp"

namespace tenon::policy {

enum class Subject : char { command, read, edit, domain, tool };

struct Rule {
  std::string text;  // As it was written.
  Subject subject = Subject::tool;
  std::string pattern;  // With * for any text. A path is written as in .gitignore. Empty for all of the subject.
};

// Throws BadInput, saying how to write it.
Rule parse_rule(std::string_view text);

// For commands, domains and tools.
bool matches(const Rule& rule, std::string_view text);

// Files, and whatever is in them if they are folders.
class PathGlob {
 public:
  // `pattern` is relative to `base`. Throws BadInput.
  PathGlob(const fs::path& base, std::string_view pattern);

  bool covers(const fs::path& path) const;
  bool may_cover_below(const fs::path& folder) const;

  fs::path start;    // All that it covers is in here.
  std::string rest;  // Below that, from the first name with a wildcard on.

 private:
  tools::FilePattern files_;
  std::string literal_;  // What every match holds.
};

// A rule that `narrows` is read in every way that its writer may have meant.
std::vector<PathGlob> globs_of(const Rule& rule, bool narrows, const fs::path& project, const fs::path& home);

}  // namespace tenon::policy
