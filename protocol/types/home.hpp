#pragma once

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"

namespace tenon {

// Where tenon keeps its files: under TENON_HOME, or else in the XDG folders.
struct Home {
  explicit Home(const Environment& environment);

  // All that a daemon needs to know to use the same files.
  Environment variables;

  fs::path config;
  fs::path data;
  fs::path logs;

  fs::path config_file() const { return config / "config.json"; }
  fs::path store() const { return data / "tenon.db"; }
  fs::path log_file() const { return logs / "tenond.log"; }

  // Beside the store and not in XDG_RUNTIME_DIR, which cron and some logins lack: one store has one daemon.
  fs::path run() const { return data / "run"; }
  fs::path socket() const { return run() / "tenond.sock"; }
};

// Makes the folder if need be, for its owner alone. Throws Error if it is another user's.
void make_private_folder(const fs::path& folder);

}  // namespace tenon
