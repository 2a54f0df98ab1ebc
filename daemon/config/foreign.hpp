// Claude Code's files, read as tenon's settings. No I/O, and nothing throws: what tenon has no use for is passed over.
#pragma once

#include "daemon/config/layers.hpp"

namespace tenon::config {

struct Foreign {
  json::object settings;
  std::vector<std::string> warnings;          // Each names the file and line.
  std::string doubt;                          // A clause, if the file may hold restrictions that could not be read.
  std::vector<std::string> disabled_servers;  // Of those in .mcp.json.
};

// Those of its keys that are one of `keys` in another letter case get that one's.
json::value respelled(json::value object, std::string_view keys);

// A settings.json or settings.local.json, or by its name an .mcp.json.
Foreign read_foreign(const Source& source);

// A plugin's manifest, or a file of its hooks or MCP servers.
Foreign read_of_plugin(const Source& source);

}  // namespace tenon::config
