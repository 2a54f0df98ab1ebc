#pragma once

#include "tools/map/tags.hpp"

namespace tenon::tools {

// Those of a Markdown text, each with the lines of its section.
std::vector<Symbol> headings_of(std::string_view text);

}  // namespace tenon::tools
