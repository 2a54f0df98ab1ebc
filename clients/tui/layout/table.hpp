#pragma once

#include "clients/tui/layout/text.hpp"

namespace tenon::tui {

// The first row is the heading. `alignments` has 'l', 'c' or 'r' for each column. Cells wrap, and if even that is
// too wide, each row becomes a list.
Lines table(const std::vector<Lines>& rows, std::string_view alignments, int columns);

}  // namespace tenon::tui
