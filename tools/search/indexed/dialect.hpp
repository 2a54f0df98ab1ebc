// From ripgrep's syntax to that of the libraries. No I/O.
#pragma once

#include <optional>

#include "tools/search/pattern.hpp"

namespace tenon::tools {

// RE2 takes linear time, but its \w, \d, \s and \b know only ASCII. So it gets the lines of ASCII, and PCRE2 the
// others.
struct Translation {
  std::string for_ascii;      // For RE2. A byte beyond ASCII stands as the character U+E000 + byte, which has no case.
  std::string for_prefilter;  // The same, but capitals stand in too, as the prefilter would make them small.
  std::string for_unicode;    // For PCRE2.
  bool ignore_case = false;
  bool only_ascii_literals = true;  // Then RE2 is right about any line.
};

// Nothing for a pattern that is wrong, or has syntax that is rare or that versions of ripgrep read differently.
std::optional<Translation> translate(const Pattern& pattern);

// The bytes that a piece of `for_prefilter`'s literal text stands for.
std::string bytes_behind(std::string_view literal);

// Whether it has the Kelvin sign or the long s, which ASCII letters match when case is ignored.
bool holds_twin_of_ascii(std::string_view text);

}  // namespace tenon::tools
