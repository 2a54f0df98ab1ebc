#include "clients/tui/layout/table.hpp"

#include <algorithm>
#include <numeric>

namespace tenon::tui {
namespace {

constexpr int gap = 3, narrowest = 8;

Lines as_lists(const std::vector<Lines>& rows) {
  Lines lines;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (row > 1) lines.emplace_back();
    for (std::size_t n = 0; n < rows[row].size(); ++n)
      lines.push_back(Line(rows[0][n]).add(": ").add(rows[row][n]).hanging(2));
  }
  return lines.empty() ? rows[0] : lines;
}

Lines row_of(const Lines& cells, const std::vector<int>& widths, std::string_view alignments) {
  Lines lines;
  int start = 0;
  for (std::size_t n = 0; n < cells.size(); start += widths[n++] + gap) {
    const Lines parts = wrap(cells[n], widths[n]);
    lines.resize(std::max(lines.size(), parts.size()), Line("", {}, Flow::cells));
    for (std::size_t row = 0; row < parts.size(); ++row) {
      const int spare = widths[n] - parts[row].width();
      const int shift = alignments[n] == 'r' ? spare : (alignments[n] == 'c' ? spare / 2 : 0);
      lines[row].add(repeated(" ", start + shift - lines[row].width())).add(parts[row]);
    }
  }
  return lines;
}

}  // namespace

Lines table(const std::vector<Lines>& rows, std::string_view alignments, int columns) {
  std::vector<int> widths(alignments.size(), 1);
  for (const Lines& row : rows) {
    for (std::size_t n = 0; n < row.size(); ++n)
      widths[n] = std::clamp(row[n].width(), widths[n], std::max(columns, 1));
  }
  for (int total = std::accumulate(widths.begin(), widths.end(), gap * (static_cast<int>(widths.size()) - 1));
       total > columns; --total) {
    if (--*std::ranges::max_element(widths) < narrowest) return as_lists(rows);
  }
  Lines lines = row_of(rows[0], widths, alignments);
  Line& rule = lines.emplace_back("", Style{}, Flow::cells);
  for (const int width : widths)
    rule.add(repeated(" ", rule.spans.empty() ? 0 : gap) + repeated("─", width), {Ink::dim});
  for (std::size_t row = 1; row < rows.size(); ++row) append(lines, row_of(rows[row], widths, alignments));
  return lines;
}

}  // namespace tenon::tui
