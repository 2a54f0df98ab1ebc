#pragma once

#include <string>
#include <vector>

namespace tenon::tools {

using TableRows = std::vector<std::vector<std::string>>;

// The first row is its head, and is made as wide as the widest. It ends with a newline.
std::string markdown_table(TableRows rows);

}  // namespace tenon::tools
