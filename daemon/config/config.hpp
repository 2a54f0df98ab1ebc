#pragma once

#include <memory>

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

// docs/permissions.md has the rules' syntax.
struct Permissions {
  std::vector<std::string> allow;
  std::vector<std::string> ask;
  std::vector<std::string> deny;
  std::vector<std::string> folders;  // That count as part of the project.
};
BOOST_DESCRIBE_STRUCT(Permissions, (), (allow, ask, deny, folders))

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
  providers::ProviderConfigs providers;
  std::optional<Permissions> permissions;
  std::optional<Sandbox> sandbox;
  std::optional<Undo> undo;
  int compact_at = 85;                 // The percentage of the window at which a session is compacted. 0 is never.
  bool notifications = true;           // On the desktop, when a session that nobody watches needs the user or ends.
  int idle_seconds = 1800;             // After which a daemon with nothing to do exits. 0 is never.
  int keep_sessions_days = 0;          // After which `tenon gc` deletes an untouched session. 0 is never.
  std::optional<std::string> profile;  // The one in use.
  std::map<std::string, json::object> profiles;

  std::vector<std::string> warnings;  // About settings that were ignored.
  bool awaits_trust = false;          // The project has settings that the user has not been asked about.
  std::shared_ptr<const Sources> sources;
};
BOOST_DESCRIBE_STRUCT(Config, (),
                      (model, mode, encoding, effort, retries, failover, limits, local, providers, sandbox, undo,
                       compact_at, notifications, idle_seconds, keep_sessions_days, permissions, profile, profiles))

// The user's settings, then a profile's, then the project's. They are read for every turn, so a change needs no
// restart. Throws Error, naming the file and line.
Config load(const Home& home, const fs::path& project, const std::string& profile = "");

}  // namespace tenon::config
