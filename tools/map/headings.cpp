#include "tools/map/headings.hpp"

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {
namespace {

// The marks that opened the block of Markdown which goes on after this line. Empty if none does.
std::string_view fence_after(std::string_view line, std::string_view fence) {
  const std::string_view marks = line.substr(0, line.find_first_not_of(line.substr(0, 1)));
  if (!fence.empty()) return marks == line && marks.starts_with(fence) ? "" : fence;
  const bool opens = marks.starts_with("~~~") || (marks.starts_with("```") && line.find('`', marks.size()) == npos);
  return opens ? marks : "";
}

// These two give the heading's level, or 0.
std::size_t level_by_marks(std::string_view line) {
  const std::size_t marks = line.find_first_not_of('#');
  return marks <= 6 && (line[marks] == ' ' || line[marks] == '\t') ? marks : 0;
}

// Only for a line that stands alone, and starts no list, quote, table or code.
std::size_t level_by_underline(const std::vector<std::string_view>& lines, std::size_t n) {
  if (n + 1 == lines.size() || (n > 0 && !trim(lines[n - 1]).empty())) return 0;
  const std::string_view under = trim(lines[n + 1]);
  if (under.size() < 2 || std::string_view(" \t\r\n-*+>|<").find(lines[n][0]) != npos) return 0;
  if (under.find_first_not_of('=') == npos) return 1;
  return under.find_first_not_of('-') == npos ? 2 : 0;
}

}  // namespace

std::vector<Symbol> headings_of(std::string_view text) {
  const std::vector<std::string_view> lines = split_lines(text);
  std::vector<Symbol> headings;
  std::vector<std::pair<std::size_t, int>> open;  // The level of each, and its place.
  std::string_view fence;
  for (std::size_t n = 0; n < lines.size(); ++n) {
    const std::string_view line = lines[n];
    const int number = static_cast<int>(n) + 1;
    const bool opens_front_matter = n == 0 && trim(line) == "---" && text.find("\n---") != npos;
    const bool was_fenced = !fence.empty();
    fence = opens_front_matter ? "---" : fence_after(trim(line), fence);
    const std::size_t marks = level_by_marks(line), level = marks > 0 ? marks : level_by_underline(lines, n);
    if (!was_fenced && fence.empty() && level > 0) {
      while (!open.empty() && open.back().first >= level) open.pop_back();
      headings.push_back({abridged(line.substr(marks), max_signature), abridged(squeezed(line), max_signature),
                          SymbolKind::heading, open.empty() ? -1 : open.back().second, number});
      open.emplace_back(level, static_cast<int>(headings.size()) - 1);
    }
    for (const auto& [depth, place] : open) headings[place].last = number;
  }
  return headings;
}

}  // namespace tenon::tools
