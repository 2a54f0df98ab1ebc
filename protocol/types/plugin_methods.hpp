#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct PluginInfo {
  std::string name;
  std::string version;
  std::string description;
  std::string source;              // Where it was added from.
  std::vector<std::string> parts;  // What it brings and runs, a line for each.
  std::string digest;              // Of those lines.
};
BOOST_DESCRIBE_STRUCT(PluginInfo, (), (name, version, description, source, parts, digest))

// Lists the installed plugins.
struct ListPlugins {
  static constexpr std::string_view name = "_tenon/plugins/list";
  struct Result {
    std::vector<PluginInfo> plugins;
  };
};
BOOST_DESCRIBE_STRUCT(ListPlugins, (), ())
BOOST_DESCRIBE_STRUCT(ListPlugins::Result, (), (plugins))

// Installs a plugin, or updates one from the same source.
struct AddPlugin {
  static constexpr std::string_view name = "_tenon/plugins/add";
  std::string cwd;
  std::string source;                 // A folder or a git URL.
  bool preview = false;               // Only describes it.
  std::optional<std::string> digest;  // Of what the user was shown. It fails if that has changed.
  using Result = PluginInfo;
};
BOOST_DESCRIBE_STRUCT(AddPlugin, (), (cwd, source, preview, digest))

// Deletes a plugin, with the data that it has kept.
struct RemovePlugin {
  static constexpr std::string_view name = "_tenon/plugins/remove";
  std::string plugin;
};
BOOST_DESCRIBE_STRUCT(RemovePlugin, (), (plugin))

}  // namespace tenon::method
