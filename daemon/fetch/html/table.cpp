#include "daemon/fetch/html/table.hpp"

#include <cstdlib>

#include "protocol/types/text.hpp"

namespace tenon::fetch {
namespace {

constexpr std::size_t max_columns = 100;

std::size_t span_of(Node cell, std::string_view name) {
  return std::clamp(std::strtol(std::string(attribute(cell, name)).c_str(), nullptr, 10), 1L, 1'000L);
}

// `taken` says for each column how many more rows a cell spans.
Row row_of(Node line, std::vector<std::size_t>& taken) {
  Row row;
  for (const Node cell : children_of(line)) {
    if ((tag_of(cell) != GUMBO_TAG_TD && tag_of(cell) != GUMBO_TAG_TH) || is_unseen(cell)) continue;
    while (row.size() < taken.size() && taken[row.size()] > 0) row.push_back(nullptr);
    const std::size_t column = row.size(), width = std::min(span_of(cell, "colspan"), max_columns / 5);
    row.push_back(cell);
    row.resize(column + width);
    taken.resize(std::max(taken.size(), row.size()));
    std::ranges::fill(std::span(taken).subspan(column, width), span_of(cell, "rowspan"));
  }
  for (std::size_t& rows : taken) rows -= rows > 0 ? 1 : 0;
  return row;
}

}  // namespace

bool needs_lines(Node node) {
  return tag_of(node) == GUMBO_TAG_TABLE ||
         (tag_of(node) == GUMBO_TAG_PRE && trim(text_below(node)).find('\n') != npos);
}

std::vector<Row> grid_of(Node table) {
  if (attribute(table, "role") == "presentation" || find_below(table, heading_level) != nullptr) return {};
  std::vector<Row> rows;
  std::size_t columns = 0;
  for (const Node section : children_of(table)) {
    std::vector<std::size_t> taken;
    for (const Node line : children_of(section)) {
      if (tag_of(line) != GUMBO_TAG_TR || is_unseen(line) || is_unseen(section)) continue;
      if (Row row = row_of(line, taken); !row.empty()) rows.push_back(std::move(row));
      columns = std::max(columns, taken.size());
      if (columns > max_columns) return {};
    }
  }
  if (rows.empty() || (!is_head(rows[0]) && (columns < 2 || find_below(table, needs_lines) != nullptr))) return {};
  for (Row& row : rows) row.resize(columns);
  return rows;
}

bool is_head(const Row& row) {
  return std::ranges::all_of(row, [](Node cell) {
    return cell == nullptr || tag_of(cell) == GUMBO_TAG_TH || tag_of(cell->parent->parent) == GUMBO_TAG_THEAD;
  });
}

}  // namespace tenon::fetch
