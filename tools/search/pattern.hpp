#pragma once

#include <string>

namespace tenon::tools {

// What is sought in each line, in ripgrep's syntax.
struct Pattern {
  std::string text;
  bool ignore_case = false;
  bool literal = false;

  bool is_beyond_ascii() const;  // Then it has other bytes in other encodings.
  bool seeks_cr() const;
  bool ends_lines_at_crlf() const;  // So that $ matches before one.
};

}  // namespace tenon::tools
