// What in a project's own files could run code, widen permissions or redirect a provider, and so waits for trust.
#pragma once

#include "daemon/config/layers.hpp"

namespace tenon::config {

BOOST_DEFINE_FIXED_ENUM_CLASS(Trust, char, needless, trusted, undecided, declined)

struct Guarded {
  json::object settings;           // Those of .tenon/config.json.
  std::vector<std::string> lines;  // All of it, for the user. Each starts with its file.
  std::string digest;              // Trust is given to this.
  Trust trust = Trust::needless;
};

Guarded guarded_in(const Sources& sources);

struct GuardedFile {
  const Source* source;
  json::object settings;
};

// What holds in the folders below it too: its hooks and MCP servers.
std::vector<GuardedFile> programs_in(const Sources& sources);

// Takes out what can only narrow, or is about the project's own files. All else needs trust, settings to come too.
json::object take_harmless(json::object& settings);
// Takes out what no project can set, and returns its keys.
std::vector<std::string> take_users_own(json::object& settings);

// Of a worktree, that is the project which it was made from.
inline fs::path project_of(const Sources& sources) { return sources.project.file.parent_path().parent_path(); }

// Those that the project's trust is about, whether or not it has been given.
std::vector<Hook> hooks_needing_trust(const Sources& sources);

// How many folders above the project the one is that has this file. 0 for the project's own, and the user's.
int height_of(const fs::path& file, const Sources& sources);

// For Sources::scripts. Blocks.
std::map<fs::path, std::string> read_hook_scripts(const Sources& sources, const fs::path& project);

// A checkout's author chooses the bytes, so a quick fingerprint would not do.
std::string digest_of(std::string_view bytes);

}  // namespace tenon::config
