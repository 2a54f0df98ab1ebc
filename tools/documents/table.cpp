#include "tools/documents/table.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"

namespace tenon::tools {

std::string markdown_table(TableRows rows) {
  std::size_t columns = 0;
  for (const auto& row : rows) columns = std::max(columns, row.size());
  if (columns == 0) return "";
  rows.front().resize(columns);
  rows.emplace(rows.begin() + 1, columns, "---");
  std::string text;
  for (const auto& row : rows) {
    for (const std::string& cell : row) {
      text += "| ";
      for (const char c : trim(cell)) {
        if (c != '\n') {
          text.append(c == '|' ? "\\" : "").push_back(c);
        } else if (!text.ends_with("<br>")) {
          text += "<br>";
        }
      }
      text += ' ';
    }
    text += "|\n";
  }
  return text;
}

}  // namespace tenon::tools
