#include "daemon/config/additions.hpp"

#include <fmt/format.h>

#include "daemon/config/foreign.hpp"
#include "daemon/config/plugin.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::config {
namespace {

constexpr std::size_t max_entries_named = 50;
constexpr std::size_t max_hook_command = 128'000;  // Linux takes 128 KiB in one argument.

struct WrittenHook {
  std::optional<std::string> type;
  std::optional<std::string> command;
  std::optional<std::vector<std::string>> args;
  double timeout = 0;
  bool async = false;
  bool asyncRewake = false;
};
BOOST_DESCRIBE_STRUCT(WrittenHook, (), (type, command, args, timeout, async, asyncRewake))

struct WrittenGroup {
  std::optional<std::string> matcher;
  std::vector<json::value> hooks;
};
BOOST_DESCRIBE_STRUCT(WrittenGroup, (), (matcher, hooks))

// A port or a flag is often written without quotes.
json::value with_words_quoted(json::value server) {
  const auto quote = [](json::value& word) {
    if (word.is_int64() || word.is_bool()) word = serialize(word);
  };
  for (const char* key : {"args", "env", "headers"}) {
    if (Peek(server)[key].value().is_array()) std::ranges::for_each(server.at(key).get_array(), quote);
    if (!Peek(server)[key].value().is_object()) continue;
    for (auto& member : server.at(key).get_object()) quote(member.value());
  }
  return server;
}

void root_in(const fs::path& plugin, McpServer& server) {
  const auto expand = [&](std::string& text) { text = with_variables(std::move(text), variables_of_plugin(plugin)); };
  if (server.command) expand(*server.command);
  if (server.url) expand(*server.url);
  for (std::string& argument : server.args) expand(argument);
  for (auto& [name, value] : server.env) expand(value);
  if (server.command) server.env.merge(variables_of_plugin(plugin));
}

}  // namespace

template <class Read>
void Additions::attempt(const Source& source, const std::string& key, const Read& read) {
  try {
    read();
  } catch (const BadInput& error) {
    if (warnings.size() < max_entries_named)
      warnings.push_back(source.located(fmt::format("{}: {}", summary(key, 80), error.what())));
  }
}

void Additions::take(const Source& source, json::object& settings, const fs::path& plugin) {
  const auto taken = [&](const std::string& key, bool is_flag = false) {
    const json::value* found = settings.if_contains(key);
    json::value value = found != nullptr ? *found : json::value();
    settings.erase(key);
    if (!value.is_null() && !(is_flag ? value.is_bool() : value.is_object()))
      warnings.push_back(source.located(key + (is_flag ? ": expected true or false" : ": expected an object")));
    return value;
  };
  if (const json::value off = taken("disableAllHooks", true); Peek(off).is_true()) hooks_are_off = true;
  const json::value events = taken("hooks");
  for (const auto& each : Peek(events).members()) take_hooks(source, each.key(), Peek(each.value()), plugin);
  const json::value named = taken("mcpServers");
  for (const auto& each : Peek(named).members()) take_server(source, each.key(), each.value(), plugin);
}

void Additions::take(const Plugin& plugin) {
  for (const Source& source : plugin.sources) {
    Foreign foreign = read_of_plugin(source);
    warnings.insert(warnings.end(), foreign.warnings.begin(), foreign.warnings.end());
    take(source, foreign.settings, plugin.folder);
  }
}

void Additions::take_hooks(const Source& source, std::string_view event, Peek groups, const fs::path& plugin) {
  const std::string key = fmt::format("hooks.{}", event);
  if (!groups.value().is_array()) attempt(source, key, [] { throw BadInput("expected a list"); });
  for (const json::value& given : groups.items()) {
    const json::value written = respelled(given, "matcher hooks");
    WrittenGroup group;
    attempt(source, key, [&] {
      group = from_json<WrittenGroup>(written);
      if (!Peek(written)["hooks"]) throw BadInput(R"(expected {"matcher": "...", "hooks": [...]})");
    });
    for (const json::value& item : group.hooks) {
      const json::value each = respelled(item, "type command args if timeout async asyncRewake");
      attempt(source, key, [&] {
        const auto hook = from_json<WrittenHook>(each);
        const std::string type = lowercase(trim(hook.type.value_or("command")));
        if (type == "command" && trim(hook.command.value_or("")).empty()) throw BadInput("command is missing");
        if (hook.command.value_or("").size() > max_hook_command)
          throw BadInput(fmt::format("command is over the limit of {} bytes; put it in a script", max_hook_command));
        if (hook.timeout < 0) throw BadInput("timeout: expected 0 or more seconds");
        hooks.push_back({std::string(event), group.matcher.value_or(""), type, hook.command.value_or(""), hook.args,
                         std::string(Peek(each)["if"].text()), hook.timeout, hook.async || hook.asyncRewake,
                         source.file, plugin});
      });
    }
  }
}

void Additions::take_server(const Source& source, std::string_view name, const json::value& written,
                            const fs::path& plugin) {
  attempt(source, fmt::format("mcpServers.{}", name), [&] {
    auto server =
        from_json<McpServer>(with_words_quoted(respelled(written, "type command args env url headers disabled")));
    if (!server.command && !server.url && !server.disabled) throw BadInput("expected a command or a url");
    server.file = source.file;
    if (!plugin.empty()) root_in(plugin, server);
    servers[plugin.empty() ? std::string(name) : fmt::format("plugin_{}_{}", plugin.filename().native(), name)] =
        std::move(server);
  });
}

}  // namespace tenon::config
