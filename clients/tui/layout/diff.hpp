// A unified diff with line numbers, highlighted code and its changed words marked.
#pragma once

#include "clients/tui/layout/text.hpp"

namespace tenon::tui {

struct ShownDiff {
  Lines lines;
  std::size_t left_out = 0;
  int added = 0, removed = 0;
};

// What stands before the first "@@" is skipped. Characters that hide text are spelled out.
ShownDiff show_diff(std::string_view patch, std::string_view path, std::size_t most_lines);

Line tally(const ShownDiff& diff);

}  // namespace tenon::tui
