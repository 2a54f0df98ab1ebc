#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::tools {

struct Box {
  int left = 0, top = 0, right = 0, bottom = 0;
};

// From the words that tesseract has found, as TSV, to text. Lines whose words stand in the same columns become a
// Markdown table, unless those are columns of prose. `rules` are the page's upright lines, which part cells too.
// A second reading fills in the words that the first has missed.
std::string laid_out(std::string_view tsv, std::string_view second_tsv, const std::vector<Box>& rules);

}  // namespace tenon::tools
