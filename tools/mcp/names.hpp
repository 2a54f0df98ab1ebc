// What an MCP server's tools and prompts are called in tenon: mcp__server__tool.
#pragma once

#include "protocol/types/json.hpp"

namespace tenon::tools::mcp {

// With an underscore for each character that is no letter, digit or hyphen.
std::string safe_name(std::string_view name);

// Such as "mcp__server__". No server's is the start of another's, so a rule for one never covers another.
std::string prefix_of(std::string_view server);

// One line for a call's card, such as: github: get_issue (number: 7)
std::string title_of(std::string_view tool, const json::object& arguments);

}  // namespace tenon::tools::mcp
