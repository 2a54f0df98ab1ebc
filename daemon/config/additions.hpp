// Hooks and MCP servers. Unlike other settings they are not merged key by key: hooks add up, a server replaces the one
// of its name whole, and a bad entry costs only itself. No I/O.
#pragma once

#include "daemon/config/layers.hpp"

namespace tenon::config {

class Additions {
 public:
  // Takes their keys out of `settings`.
  void take(const Source& source, json::object& settings, const fs::path& plugin = {});
  void take(const Plugin& plugin);

  // What they would run, as in: on Stop, runs: make lint
  std::vector<std::string> lines() const;

  std::vector<Hook> hooks;
  std::map<std::string, McpServer> servers;
  bool hooks_are_off = false;
  std::vector<std::string> warnings;

 private:
  void take_hooks(const Source& source, std::string_view event, Peek groups, const fs::path& plugin);
  void take_server(const Source& source, std::string_view name, const json::value& written, const fs::path& plugin);
  template <class Read>
  void attempt(const Source& source, const std::string& key, const Read& read);
};

// In quotes if it could pass for more than one line, or hide a part of itself.
std::string on_one_line(const std::string& text);

// On one line, with its arguments.
std::string command_line(const Hook& hook);

}  // namespace tenon::config
