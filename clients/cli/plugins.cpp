#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "protocol/types/plugin_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

std::string plugin_lines(const method::PluginInfo& plugin) {
  std::string text =
      fmt::format("{}{}{}, from {}\n", plugin.name, plugin.version.empty() ? "" : " ", plugin.version, plugin.source);
  if (!plugin.description.empty()) text += fmt::format("  {}\n", plugin.description);
  for (const std::string& part : plugin.parts) text += fmt::format("  - {}\n", part);
  return printable(text);
}

int list_plugins(const Home& home, const Given& given) {
  const std::vector<method::PluginInfo> plugins = Client::open(home).call(method::ListPlugins{}).plugins;
  if (given.has("--json")) return print_json(to_json(plugins));
  if (plugins.empty()) print_error("There are no plugins. To add one: tenon plugin add FOLDER-OR-URL\n");
  for (const method::PluginInfo& plugin : plugins) print(plugin_lines(plugin));
  return 0;
}

int add_plugin(const Home& home, const Given& given) {
  const bool asks = ::isatty(STDIN_FILENO) != 0 && !given.has("--yes");
  method::AddPlugin params{to_utf8(fs::current_path()), to_utf8(given.text("SOURCE").value_or("")),
                           asks || given.has("--dry-run")};
  Client client = Client::open(home);
  const method::PluginInfo plugin = client.call(params);
  print(plugin_lines(plugin));
  if (given.has("--dry-run")) return 0;
  if (asks) {
    if (!agrees("It will run with your rights, in every project. Add it?")) return 1;
    params.preview = false;
    params.digest = plugin.digest;
    client.call(params);
  }
  print_error("Added. It holds from the next turn of every session.\n");
  return 0;
}

int remove_plugin(const Home& home, const Given& given) {
  Client::open(home).call(method::RemovePlugin{to_utf8(given.text("NAME").value_or(""))});
  return 0;
}

}  // namespace

Commands plugin_commands() {
  return {
      {"plugin", "List the plugins, which bundle skills, commands, agents, hooks and MCP servers", list_plugins},
      {"plugin list", "List the plugins, with what each brings and runs", list_plugins, {json_flag()}},
      {"plugin add",
       "Install or update a plugin; at a terminal, it asks first",
       add_plugin,
       {{"SOURCE", "A folder or a git URL. #NAME after it picks one of several", "", Times::required},
        {"--yes,-y", "Do not ask"},
        {"--dry-run", "Only show what it brings and runs"}}},
      {"plugin remove", "Delete a plugin", remove_plugin, {{"NAME", "As it is listed", "", Times::required}}},
  };
}

}  // namespace tenon::cli
