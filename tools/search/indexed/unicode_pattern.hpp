#pragma once

#include <memory>

#include "tools/search/indexed/dialect.hpp"

namespace tenon::tools {

// Matches one line of valid UTF-8, by backtracking. Any thread may use it. All of it throws Error, at a limit too.
class UnicodePattern {
 public:
  explicit UnicodePattern(const Translation& pattern);

  // Where the first match starts, or npos.
  std::size_t find(std::string_view line) const;

  // Appends the line with its matches replaced, and returns their number. Unless `literal`, $1 and ${name} are groups.
  std::size_t replace(std::string_view line, std::string_view replacement, bool literal, std::string& out) const;

  std::size_t groups() const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace tenon::tools
