// The files that settings come from, and how they add up.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/extensions/guarded.hpp"

namespace tenon::config {

struct Source {
  fs::path file;
  std::string text;     // Empty if there is no such file.
  std::string problem;  // Why a file of another agent's could not be read.

  bool operator==(const Source&) const = default;

  // Both throw Error, naming the file and line.
  static Source read(fs::path file);
  json::object parsed() const;

  static Source read_foreign(const fs::path& file);

  // Puts the file and line before a message that starts with a setting, as "providers.x.url: expected a string" does.
  std::string located(std::string_view message) const;
};

struct FolderSources {
  Source project;
  Source record;
  std::vector<Source> foreign;
};

struct Plugin {
  fs::path folder;
  std::vector<Source> sources;  // Its manifest, then the files of its hooks and MCP servers.
};

struct Sources {
  Source user;
  Source project;
  Source record;  // What the user has decided about the project. It is kept beside their settings.

  // Claude Code's.
  Source users_foreign;
  std::vector<Source> foreign;  // The project's settings.
  Source servers;               // Its .mcp.json.

  // Of each folder above the project, up to the repository's root. Their deny and ask rules count.
  std::vector<FolderSources> above;
  // All of the nearest of those that may have hooks or MCP servers. These count too, under its trust or the project's.
  std::shared_ptr<const Sources> outer;
  bool outer_is_trusted = false;

  std::vector<Plugin> plugins;
  extensions::Guarded extensions;           // What needs trust in the project's skills, commands and agents.
  std::map<fs::path, std::string> scripts;  // The project's files that its hooks run, each with its digest.
};

// Both block.
Sources read_sources(const Home& home, const fs::path& project, const Environment& environment = {});
bool are_current(const Sources& sources, const Environment& environment);  // Those that can hold rules.

// `profile` is empty for the one that the user's settings name, if any.
Config combine(Sources sources, const std::string& profile);

// The same files, under another profile. No I/O.
Config with_profile(const Config& config, const std::string& profile);

// Throws BadInput, naming the setting, for a wrong value. Returns the keys that are no settings.
std::vector<std::string> check_settings(const json::object& settings);

// Throws BadInput if the user's settings name a profile that they do not have.
void check_profile(const json::object& settings);

// Whether it is about the daemon or the user as a whole, so that no project can set it.
bool is_users_alone(std::string_view key);

}  // namespace tenon::config
