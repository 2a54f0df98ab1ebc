// Globs are matched here, because ripgrep lets a file that matches one of its own override every ignore rule.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

// The patterns that one with {a,b} stands for. Throws BadInput if it is too long or they are too many.
std::vector<std::string> expand_braces(const std::string& pattern);

// Knows *, ?, [a-z], {a,b} and **. A pattern without a slash matches a name at any depth. Wildcards match dots too.
class FilePattern {
 public:
  // An empty pattern matches everything. Throws BadInput.
  explicit FilePattern(std::string_view pattern);

  // The folder that the pattern spells out before its first wildcard, as in "src/" of "src/**/*.c". May be empty.
  const std::string& folder() const { return folder_; }

  // Paths are relative to that folder.
  bool matches(std::string_view path) const;
  bool may_match_below(std::string_view path) const;

  // Options that let ripgrep skip files that cannot match.
  std::vector<std::string> ripgrep_options() const;

 private:
  std::string folder_;
  std::vector<std::vector<std::string>> choices_;  // One for each way through the braces, split at slashes.
};

}  // namespace tenon::tools
