#pragma once

#include "daemon/server/parts.hpp"

namespace tenon::library {

// The methods that delete, collect, back up and move; and indexing in quiet moments.
void add_upkeep(server::Router& router, const server::Parts& parts);

}  // namespace tenon::library
