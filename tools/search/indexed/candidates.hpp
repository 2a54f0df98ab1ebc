// Reads and searches the files that the filters could not rule out.
#pragma once

#include "tools/search/found.hpp"
#include "tools/search/indexed/literals.hpp"

namespace tenon::tools {

// The search must have a pattern, with this translation and these literals. The paths are in order.
// Nothing if some line needs ripgrep. Throws Cancelled.
std::optional<Found> search_candidates(const SearchScope& scope, const Translation& translation,
                                       const Literals& literals, const std::vector<std::string>& paths);

// In ripgrep's words.
std::string failure_at(std::string_view path, int error);

}  // namespace tenon::tools
