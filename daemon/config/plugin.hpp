// The folder of a plugin, in Claude Code's layout.
#pragma once

#include "daemon/config/layers.hpp"

namespace tenon::config {

inline constexpr std::string_view manifest_file = ".claude-plugin/plugin.json";

inline fs::path plugins_folder(const Home& home) { return home.data / "plugins"; }

json::value manifest_in(const Source& source);  // Throws Error.

// Both block.
Plugin read_plugin(const fs::path& folder);
std::vector<Plugin> installed_plugins(const Home& home);  // By name.

// Where a plugin may keep files of its own. They outlast an update.
fs::path data_of_plugin(const fs::path& folder);

using Variables = std::map<std::string, std::string>;

// CLAUDE_PLUGIN_ROOT and CLAUDE_PLUGIN_DATA.
Variables variables_of_plugin(const fs::path& folder);

// With each of these in place of its ${NAME}.
std::string with_variables(std::string text, const Variables& variables);

// The paths that a manifest's value names, as a string or a list.
std::vector<fs::path> paths_named(Peek value);

}  // namespace tenon::config
