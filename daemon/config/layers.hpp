// The files that settings come from, and how they add up.
#pragma once

#include "daemon/config/config.hpp"

namespace tenon::config {

struct Source {
  fs::path file;
  std::string text;  // Empty if there is no such file.

  bool operator==(const Source&) const = default;

  // Both throw Error, naming the file and line.
  static Source read(fs::path file);
  json::object parsed() const;
};

struct Sources {
  Source user;
  Source project;
  Source record;  // What the user has decided about the project. It is kept beside their settings.

  // Both of those for each folder above it, up to the repository's root. Only their deny and ask rules count.
  std::vector<std::pair<Source, Source>> above;

  bool operator==(const Sources&) const = default;
};

// Blocks.
Sources read_sources(const Home& home, const fs::path& project);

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

BOOST_DEFINE_FIXED_ENUM_CLASS(Trust, char, needless, trusted, undecided, declined)

// The project's settings that could run code, widen permissions or redirect a provider.
struct Guarded {
  json::object settings;
  std::string digest;  // Trust is given to this.
  Trust trust = Trust::needless;
};

Guarded guarded_in(const Sources& sources);

}  // namespace tenon::config
