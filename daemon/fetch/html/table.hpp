#pragma once

#include <vector>

#include "daemon/fetch/html/tree.hpp"

namespace tenon::fetch {

// A table's cells. Null stands where one spans from above or from the left, and where a row is short.
using Row = std::vector<Node>;

// Rows of equal length. None for a table that lays a page out.
std::vector<Row> grid_of(Node table);

// Whether it is a table, or code of several lines.
bool needs_lines(Node node);

bool is_head(const Row& row);

}  // namespace tenon::fetch
