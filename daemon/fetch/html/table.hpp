#pragma once

#include <vector>

#include "daemon/fetch/html/tree.hpp"

namespace tenon::fetch {

// A table's cells. Null stands where one spans from above or from the left, and where a row is short.
using Row = std::vector<Node>;

// Rows of equal length. None for a table that lays a page out, or whose cells hold what no line can.
std::vector<Row> grid_of(Node table);

bool is_head(const Row& row);

}  // namespace tenon::fetch
