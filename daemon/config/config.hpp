#pragma once

#include <memory>

#include "daemon/config/deep_settings.hpp"
#include "daemon/config/gateway_settings.hpp"
#include "daemon/config/language_settings.hpp"
#include "daemon/config/sandbox_settings.hpp"
#include "daemon/config/undo_settings.hpp"
#include "protocol/types/home.hpp"
#include "providers/vendors.hpp"

namespace tenon::config {

// A turn that reaches one pauses until the user lets it go on. Zero is no limit.
struct Limits {
  double cost = 20;  // In US dollars.
  int calls = 500;   // Of the model.
};
BOOST_DESCRIBE_STRUCT(Limits, (), (cost, calls))

// The provider "local".
struct Local {
  std::optional<std::string> program;  // llama-server.
  std::vector<std::string> arguments;
  std::int64_t context = 16'384;
  int idle_seconds = 600;
};
BOOST_DESCRIBE_STRUCT(Local, (), (program, arguments, context, idle_seconds))

// The browser that the tool of that name drives.
struct Browser {
  std::optional<std::string> program;
  std::vector<std::string> arguments;
  bool visible = false;
  int idle_seconds = 600;
};
BOOST_DESCRIBE_STRUCT(Browser, (), (program, arguments, visible, idle_seconds))

// Search by meaning.
struct Embeddings {
  std::optional<std::string> model;  // Without one, no code is sent anywhere.
  std::optional<int> dimensions;
  std::optional<std::string> query_prefix;
  std::optional<std::string> text_prefix;
  int wait_seconds = 10;
};
BOOST_DESCRIBE_STRUCT(Embeddings, (), (model, dimensions, query_prefix, text_prefix, wait_seconds))

// The tool web_search. The key goes only to this engine, and to this address if there is one.
struct WebSearch {
  std::optional<std::string> engine;
  std::optional<std::string> url;
  std::optional<std::string> key;
  std::optional<std::string> model;
};
BOOST_DESCRIBE_STRUCT(WebSearch, (), (engine, url, key, model))

// docs/permissions.md has the rules' syntax.
struct Permissions {
  std::vector<std::string> allow;
  std::vector<std::string> ask;
  std::vector<std::string> deny;
  std::vector<std::string> folders;  // That count as part of the project.
};
BOOST_DESCRIBE_STRUCT(Permissions, (), (allow, ask, deny, folders))

// Where the agent's commands run, if it names an image.
struct Container {
  std::string image;
  std::optional<std::string> program;
  std::vector<std::string> arguments;
};
BOOST_DESCRIBE_STRUCT(Container, (), (image, program, arguments))

// As in Claude Code's .mcp.json. ${VAR} is left as it was written. It has a command or a url.
struct McpServer {
  std::optional<std::string> type;
  std::optional<std::string> command;
  std::vector<std::string> args;
  std::map<std::string, std::string> env;
  std::optional<std::string> url;
  std::map<std::string, std::string> headers;
  std::optional<json::object> oauth;
  std::optional<double> timeout;  // In milliseconds.
  int idleSeconds = 600;
  bool disabled = false;

  fs::path file;  // That defines it.
};
BOOST_DESCRIBE_STRUCT(McpServer, (), (type, command, args, env, url, headers, oauth, timeout, idleSeconds, disabled))

// docs/hooks.md has what these mean.
struct Hook {
  std::string event;
  std::string matcher;
  std::string type;
  std::string command;
  std::optional<std::vector<std::string>> args;  // With them, no shell reads the command.
  std::string condition;                         // A permission rule.
  double timeout = 0;                            // In seconds. Zero is the event's usual one.
  bool async = false;

  fs::path file;    // That defines it.
  fs::path plugin;  // The folder of the plugin that brings it, if one does.
};

struct Sources;

// A project can set none of these until it is trusted, but for those named in layers.cpp.
// Each needs a description in schema.cpp.
struct Config {
  std::optional<std::string> model;
  std::optional<std::string> mode;
  std::optional<std::string> encoding;
  std::optional<providers::Effort> effort;
  int retries = 4;
  std::vector<std::string> failover;  // Models to turn to, in order, when the session's cannot answer.
  std::optional<Limits> limits;
  std::optional<Local> local;
  std::optional<Embeddings> embeddings;
  std::optional<Browser> browser;
  std::optional<WebSearch> web_search;
  providers::ProviderConfigs providers;
  std::optional<Permissions> permissions;
  std::optional<Sandbox> sandbox;
  std::optional<Container> container;
  std::optional<Undo> undo;
  std::optional<Deep> deep;
  std::optional<Lsp> lsp;
  bool format = false;  // With the formatter that the project's files name.
  std::map<std::string, Formatter> formatters;
  std::optional<Gateway> gateway;
  std::vector<std::string> checks;  // The commands that check and test the project, in place of those that tenon finds.
  std::optional<std::string> image_model;
  std::map<std::string, std::string> env;  // Added to the environment of commands and hooks.
  int compact_at = 85;                     // The percentage of the window at which a session is compacted. 0 is never.
  bool notifications = true;               // On the desktop, when a session that nobody watches needs the user or ends.
  int idle_seconds = 1800;                 // After which a daemon with nothing to do exits. 0 is never.
  int keep_sessions_days = 0;              // After which `tenon gc` deletes an untouched session. 0 is never.
  std::optional<std::string> profile;      // The one in use.
  std::map<std::string, json::object> profiles;

  // Gathered from all files that count, Claude Code's and the plugins' too.
  std::map<std::string, McpServer> mcp_servers;
  std::vector<Hook> hooks;
  std::vector<fs::path> plugins;  // Each is named as its folder is.

  std::string doubt;     // Why every call asks: a file of another agent's, which may hold deny rules, is broken.
  bool trusted = false;  // The project's own files may run programs and widen rights.
  std::vector<std::string> warnings;  // About settings that were ignored.
  bool awaits_trust = false;          // The project has settings that the user has not been asked about.
  std::shared_ptr<const Sources> sources;

  bool uses_container() const { return container && !container->image.empty(); }
  bool uses_sandbox() const { return (!sandbox || sandbox->enabled) && !uses_container(); }
};
BOOST_DESCRIBE_STRUCT(Config, (),
                      (model, mode, encoding, effort, retries, failover, limits, local, embeddings, browser, web_search,
                       providers, sandbox, container, undo, deep, lsp, format, formatters, gateway, checks, image_model,
                       env, compact_at, notifications, idle_seconds, keep_sessions_days, permissions, profile,
                       profiles))

// The user's settings, then a profile's, then the project's. They are read for every turn, so a change needs no
// restart. Throws Error, naming the file and line. `environment` is the session's, and says where ~/.claude is.
Config load(const Home& home, const fs::path& project, const std::string& profile = "",
            const Environment& environment = {});

}  // namespace tenon::config
