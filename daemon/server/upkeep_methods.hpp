#pragma once

#include "daemon/server/parts.hpp"

namespace tenon::server {

// The methods that delete, collect, back up and move; and indexing in quiet moments.
void add_upkeep_methods(Router& router, const Parts& parts);

}  // namespace tenon::server
