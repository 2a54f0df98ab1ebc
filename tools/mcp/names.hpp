// What an MCP server's tools and prompts are called in tenon: mcp__server__tool.
#pragma once

#include <map>

#include "protocol/types/json.hpp"

namespace tenon::tools::mcp {

// With an underscore for each character that is no letter, digit or hyphen.
std::string safe_name(std::string_view name);

// Such as "mcp__server__". No server's is the start of another's, so a rule for one never covers another.
std::string prefix_of(std::string_view server);

// Names the tools of one server, or its prompts. Those that differ only in what tenon cannot spell get a number.
class Namer {
 public:
  explicit Namer(std::string_view server) : prefix_(prefix_of(server)) {}

  std::string name_for(std::string_view own);

 private:
  std::string prefix_;
  std::map<std::string, int> uses_;  // In small letters, as commands and rules are.
};

// One line for a call's card, such as: github: get_issue (number: 7)
std::string title_of(std::string_view tool, const json::object& arguments);

}  // namespace tenon::tools::mcp
