#pragma once

#include <memory>
#include <span>

#include "tools/search/indexed/dialect.hpp"

namespace tenon::tools {

// Matches one line of valid UTF-8, by backtracking. Any thread may use it. All of it throws Error, at a limit too.
class UnicodePattern {
 public:
  explicit UnicodePattern(const Translation& pattern);

  // Where the first match starts, or npos.
  std::size_t find(std::string_view line) const;

  struct Replaced {
    std::size_t made = 0, spared = 0;
  };
  // Appends the line with its matches replaced. Unless `literal`, $1 and ${name} are groups. A match is spared if it or
  // a group of it starts or ends at one of the offsets `no_cuts`, which are in order.
  Replaced replace(std::string_view line, std::string_view replacement, bool literal,
                   std::span<const std::size_t> no_cuts, std::string& out) const;

  std::size_t groups() const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace tenon::tools
