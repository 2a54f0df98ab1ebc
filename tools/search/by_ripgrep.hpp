// Searching with ripgrep, which needs no index.
#pragma once

#include "tools/search/found.hpp"

namespace tenon::tools {

// These throw Cancelled, and Error if ripgrep is missing or refuses to search.
Found find_by_ripgrep(const SearchScope& scope, bool with_ignored);
LeftOut left_out_by_ripgrep(const SearchScope& scope);

}  // namespace tenon::tools
