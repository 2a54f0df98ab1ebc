#pragma once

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
  std::optional<Sandbox> sandbox;
  std::optional<Undo> undo;
  int compact_at = 85;         // The percentage of the window at which a session is compacted. 0 is never.
  bool notifications = true;   // On the desktop, when a session that nobody watches needs the user or ends.
  int idle_seconds = 1800;     // After which a daemon with nothing to do exits. 0 is never.
  int keep_sessions_days = 0;  // After which `tenon gc` deletes an untouched session. 0 is never.

  std::vector<std::string> warnings;  // About settings that were ignored.
};
BOOST_DESCRIBE_STRUCT(Config, (),
                      (model, mode, encoding, effort, retries, failover, limits, local, providers, sandbox, undo,
                       compact_at, notifications, idle_seconds, keep_sessions_days))

// The user's settings, then the project's. They are read for every turn, so a change needs no restart.
// Throws Error, naming the file and line.
Config load(const Home& home, const fs::path& project);

}  // namespace tenon::config
