// Patterns as in a .gitignore file. No I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

class IgnorePatterns {
 public:
  // A pattern a line. Later ones win.
  void add(std::string_view text);
  bool empty() const { return patterns_.empty(); }

  // Whether the last pattern that matches ignores the path; nothing if none does. The folders above it do not count.
  std::optional<bool> verdict(std::string_view relative, bool is_folder) const;

  // Whether it, or a folder above it, is ignored.
  bool cover(std::string_view relative, bool is_folder) const;

 private:
  struct Pattern {
    std::vector<std::string> parts;
    bool anchored = false;  // Else its one part is for the name alone.
    bool negated = false;
    bool folders_only = false;
  };

  std::vector<Pattern> patterns_;
};

}  // namespace tenon::tools
