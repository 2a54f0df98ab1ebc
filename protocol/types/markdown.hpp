// Code in Markdown, marked so that nothing in it can end it early.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace tenon {

// Longer than any run of backticks in the text.
inline std::string ticks_for(std::string_view text, std::size_t least) {
  for (std::size_t at = 0; (at = text.find('`', at)) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of('`', at), text.size());
    least = std::max(least, end - std::exchange(at, end) + 1);
  }
  std::string ticks(least, '`');
  return ticks;
}

// A block, with no newline after its end.
inline std::string fenced(std::string_view text, std::string_view language = "") {
  return fmt::format("{0}{1}\n{2}{3}{0}", ticks_for(text, 3), language, text, text.ends_with('\n') ? "" : "\n");
}

// Within a line.
inline std::string code_span(std::string_view line) {
  const std::string ticks = ticks_for(line, 1);
  return fmt::format("{0}{1}{2}{1}{0}", ticks, ticks.size() > 1 ? " " : "", line);
}

}  // namespace tenon
