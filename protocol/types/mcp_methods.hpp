// The methods behind `tenon mcp`. No result holds a key.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

BOOST_DEFINE_ENUM_CLASS(McpScope, local, project, user)
BOOST_DEFINE_ENUM_CLASS(McpState, ready, starting, needs_login, failed, disabled)

// A server's tool or prompt, under its name in tenon.
struct McpItem {
  std::string name;
  std::string description;
};
BOOST_DESCRIBE_STRUCT(McpItem, (), (name, description))

// A server, and what it has if it is ready.
struct McpServerInfo {
  std::string name;
  std::string target;  // Its program, or the host of its address.
  std::string source;  // The file that defines it, or "the editor".
  McpState state = McpState::failed;
  std::string revision;
  std::vector<McpItem> tools;
  std::vector<McpItem> prompts;
  std::vector<std::string> problems;
};
BOOST_DESCRIBE_STRUCT(McpServerInfo, (), (name, target, source, state, revision, tools, prompts, problems))

// Starts the servers of a folder, or one of them, to see what they have.
struct ListMcpServers {
  static constexpr std::string_view name = "_tenon/mcp/list";
  struct Result {
    std::vector<McpServerInfo> servers;
    std::string text;  // The same for a person.
  };
  std::string cwd;
  std::optional<std::string> server;
};
BOOST_DESCRIBE_STRUCT(ListMcpServers, (), (cwd, server))
BOOST_DESCRIBE_STRUCT(ListMcpServers::Result, (), (servers, text))

// Adds a server to the settings, or without `entry` removes it with its sign-in.
struct SetMcpServer {
  static constexpr std::string_view name = "_tenon/mcp/set";
  struct Result {
    std::string file;
    std::vector<std::string> warnings;
  };
  std::string cwd;
  std::string server;
  std::optional<McpScope> scope;  // By default local, or for a removal wherever it is.
  json::value entry;              // As in .mcp.json.
};
BOOST_DESCRIBE_STRUCT(SetMcpServer, (), (cwd, server, scope, entry))
BOOST_DESCRIBE_STRUCT(SetMcpServer::Result, (), (file, warnings))

// Sends a `_tenon/mcp/visit`, and is answered when the user has signed in there.
struct LogInToMcp {
  static constexpr std::string_view name = "_tenon/mcp/login";
  std::string cwd;
  std::string server;
};
BOOST_DESCRIBE_STRUCT(LogInToMcp, (), (cwd, server))

// A notification to the client: the page on which to sign in.
struct VisitForMcp {
  static constexpr std::string_view name = "_tenon/mcp/visit";
  std::string url;
};
BOOST_DESCRIBE_STRUCT(VisitForMcp, (), (url))

// Removes a server's sign-in.
struct LogOutOfMcp {
  static constexpr std::string_view name = "_tenon/mcp/logout";
  std::string cwd;
  std::string server;
};
BOOST_DESCRIBE_STRUCT(LogOutOfMcp, (), (cwd, server))

}  // namespace tenon::method
