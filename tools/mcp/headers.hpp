// The HTTP headers of MCP: what a stateless request repeats in them, and what a refusal asks for.
#pragma once

#include <vector>

#include "protocol/types/json.hpp"

namespace tenon::tools::mcp {

using Headers = std::vector<std::pair<std::string, std::string>>;

// As it is, or in base64 if a header could not carry it.
std::string header_value(std::string_view text);

// An Mcp-Param header for each argument that the schema marks with x-mcp-header.
// Throws BadInput if a mark is invalid, whatever the arguments.
Headers mirrored_arguments(const json::value& schema, const json::value& arguments);

// A parameter of a WWW-Authenticate header, or nothing.
std::string challenge_part(std::string_view challenge, std::string_view name);

}  // namespace tenon::tools::mcp
