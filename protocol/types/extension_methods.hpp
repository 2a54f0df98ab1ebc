// The skills, commands, agents and tools that a session in some folder would have.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct ExtensionInfo {
  std::string name;
  std::string description;
  std::string scope;  // "built-in", "plugin", "user" or "project".
  std::optional<std::string> file;
  std::vector<std::string> aliases;
};
BOOST_DESCRIBE_STRUCT(ExtensionInfo, (), (name, description, scope, file, aliases))

// Lists the skills, Markdown commands and agents.
struct ListSkills {
  static constexpr std::string_view name = "_tenon/skills/list";
  std::string cwd;
  struct Result {
    std::vector<ExtensionInfo> skills;
    std::vector<ExtensionInfo> commands;
    std::vector<ExtensionInfo> agents;
    std::vector<std::string> problems;  // Each names a file.
  };
};
BOOST_DESCRIBE_STRUCT(ListSkills, (), (cwd))
BOOST_DESCRIBE_STRUCT(ListSkills::Result, (), (skills, commands, agents, problems))

struct ToolInfo {
  std::string name;
  std::string description;
  json::value schema;
};
BOOST_DESCRIBE_STRUCT(ToolInfo, (), (name, description, schema))

// Lists the tools that an agent is offered, without those of MCP servers.
struct ListTools {
  static constexpr std::string_view name = "_tenon/tools/list";
  std::string cwd;
  std::optional<std::string> agent;
  struct Result {
    std::vector<ToolInfo> tools;
  };
};
BOOST_DESCRIBE_STRUCT(ListTools, (), (cwd, agent))
BOOST_DESCRIBE_STRUCT(ListTools::Result, (), (tools))

// Has the session's commands and agents announced again, if their files have changed.
struct RefreshCommands {
  static constexpr std::string_view name = "_tenon/commands/refresh";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(RefreshCommands, (), (sessionId))

}  // namespace tenon::method
