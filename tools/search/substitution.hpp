// Replaces what grep would match, line by line. No I/O.
#pragma once

#include <stop_token>
#include <vector>

#include "tools/search/hits.hpp"
#include "tools/search/indexed/unicode_pattern.hpp"

namespace tenon::tools {

class Substitution {
 public:
  // Unless the pattern is literal, $1 and ${name} in the replacement are its groups. Throws Error.
  // Each of `keys` is kept, moved or removed whole: a part of one would no longer be hidden.
  Substitution(const Pattern& pattern, std::string_view replacement, std::vector<std::string> keys);

  struct Result {
    std::string text;
    std::size_t count = 0;
    std::size_t spared = 0;  // Matches that would have cut into a key.
    std::vector<Hit> lines;  // The first that changed, as they are now, with their old numbers and no path.
  };

  // Lines keep their endings, and new ones get that of the line that they are made from. Throws Error, and Cancelled.
  Result apply(std::string_view text, bool encoding_known, const std::stop_token& stop) const;

 private:
  UnicodePattern::Replaced replace_in(std::string_view line, std::string_view replacement, bool encoding_known,
                                      std::string& out) const;

  Pattern pattern_;
  UnicodePattern matcher_;
  std::string replacement_, with_crlf_;
  std::vector<std::string> keys_;
};

}  // namespace tenon::tools
