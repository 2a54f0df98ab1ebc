#include "daemon/config/plugin.hpp"

#include <algorithm>

#include "daemon/config/foreign.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::config {

json::value manifest_in(const Source& source) {
  return respelled(source.parsed(), "name version description commands agents skills hooks mcpServers");
}

Plugin read_plugin(const fs::path& folder) {
  Plugin plugin{folder, {Source::read_foreign(folder / manifest_file)}};
  std::vector<fs::path> names{"hooks/hooks.json", ".mcp.json"};
  json::value manifest;
  try {
    manifest = manifest_in(plugin.sources[0]);
  } catch (const Error&) {
    manifest = nullptr;  // That is reported when its settings are read.
  }
  for (const char* key : {"hooks", "mcpServers"}) {
    for (fs::path& name : paths_named(Peek(manifest)[key])) {
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
  }
  for (const fs::path& name : names) plugin.sources.push_back(Source::read_foreign(folder / name));
  return plugin;
}

std::vector<Plugin> installed_plugins(const Home& home) {
  std::vector<Plugin> plugins;
  std::error_code error;
  for (fs::directory_iterator entry(plugins_folder(home), error); entry != end(entry); entry.increment(error)) {
    if (!entry->path().filename().native().starts_with('.') && entry->is_directory(error))
      plugins.push_back(read_plugin(entry->path()));
  }
  std::ranges::sort(plugins, {}, &Plugin::folder);
  return plugins;
}

fs::path data_of_plugin(const fs::path& folder) { return folder.parent_path() / ".data" / folder.filename(); }

Variables variables_of_plugin(const fs::path& folder) {
  return {{"CLAUDE_PLUGIN_ROOT", folder}, {"CLAUDE_PLUGIN_DATA", data_of_plugin(folder)}};
}

std::string with_variables(std::string text, const Variables& variables) {
  for (const auto& [name, value] : variables) {
    const std::string mark = "${" + name + '}';
    for (std::size_t at = 0; (at = text.find(mark, at)) != npos; at += value.size())
      text.replace(at, mark.size(), value);
  }
  return text;
}

std::vector<fs::path> paths_named(Peek value) {
  std::vector<fs::path> paths;
  for (const json::value& item : value.value().is_array() ? value.items() : json::array(1, value.value())) {
    if (!item.is_string()) continue;
    paths.push_back(
        fs::path(with_variables(std::string(item.get_string()), {{"CLAUDE_PLUGIN_ROOT", "."}})).lexically_normal());
  }
  return paths;
}

}  // namespace tenon::config
