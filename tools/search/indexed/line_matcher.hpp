// Finds the lines that ripgrep would find in a text. No I/O.
#pragma once

#include <functional>

#include "tools/search/hits.hpp"
#include "tools/search/indexed/literals.hpp"
#include "tools/search/indexed/unicode_pattern.hpp"

namespace re2 {
class RE2;
}

namespace tenon::tools {

// For one thread, as RE2 takes a lock for each line.
class LineMatcher {
 public:
  // `literals` must outlive it. Throws Error.
  LineMatcher(const Pattern& pattern, Translation translation, const Literals& literals);

  // Where the first match starts, or npos. Throws Error where only ripgrep can tell, or tell soon.
  std::size_t find(std::string_view line);

  // Gives matching lines, and `context` lines around them, with no path, until `take` returns false. Throws Error too.
  void search(std::string_view text, int context, const std::function<bool(Hit)>& take);

 private:
  Translation translation_;
  const Literals& literals_;
  bool ends_lines_at_crlf_;
  std::shared_ptr<const re2::RE2> ascii_;
  std::optional<UnicodePattern> unicode_;  // Made on need.
};

}  // namespace tenon::tools
