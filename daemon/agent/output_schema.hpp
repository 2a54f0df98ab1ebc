// Turns whose last reply must be JSON of a given shape. It is asked for in a note and checked here, which works with
// every model and leaves the cached prefix alone.
#pragma once

#include <string>

#include "protocol/types/json.hpp"

namespace tenon::agent {

// Blocks. Throws BadInput if it is no JSON Schema.
void check_schema(const json::value& schema);

// Blocks. The JSON in a reply, without any code fence around it. Throws BadInput with what does not fit.
std::string fitting_json(std::string_view reply, const json::value& schema);

}  // namespace tenon::agent
