// docs/language-servers.md has what these mean.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/describe.hpp>

#include "protocol/types/json.hpp"

namespace tenon::config {

// Under the name of a built-in one, what is left out stays as it was.
struct LanguageServer {
  std::vector<std::string> command;
  std::vector<std::string> extensions;
  std::optional<std::string> language;
  std::map<std::string, std::string> env;
  std::optional<json::object> options;
  std::optional<json::object> settings;
  bool disabled = false;
};
BOOST_DESCRIBE_STRUCT(LanguageServer, (), (command, extensions, language, env, options, settings, disabled))

struct Lsp {
  bool enabled = true;
  bool after_edits = true;
  bool sandbox = true;
  int wait_ms = 1000;
  int idle_seconds = 600;
  std::map<std::string, LanguageServer> servers;
};
BOOST_DESCRIBE_STRUCT(Lsp, (), (enabled, after_edits, sandbox, wait_ms, idle_seconds, servers))

struct Formatter {
  std::vector<std::string> command;
  std::vector<std::string> extensions;
};
BOOST_DESCRIBE_STRUCT(Formatter, (), (command, extensions))

}  // namespace tenon::config
