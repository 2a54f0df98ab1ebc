#include "daemon/config/foreign.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/policy/rules.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::config {
namespace {

// Empty if tenon can read it.
std::string fault_in_rule(std::string_view rule) try {
  policy::parse_rule(rule);
  return "";
} catch (const BadInput& error) {
  return error.what();
}

bool may_restrict(const Source& source) {
  std::string text = lowercase(source.text);
  std::erase(text, '\0');  // It may be UTF-16.
  return !source.problem.empty() ||
         any_word("deny ask\" ask' ask: pretooluse", [&](auto word) { return holds(text, word); });
}

class Translation {
 public:
  explicit Translation(const Source& source) : source_(source) {
    try {
      if (!source.problem.empty()) throw Error(source.problem);
      if (!source.text.empty()) written_ = respelled(source.parsed(), "hooks mcpServers");
    } catch (const Error& error) {
      made_.warnings.emplace_back(error.what());
      is_broken_ = true;
    }
  }

  Foreign as_settings() && {
    written_ = respelled(std::move(written_), "disableAllHooks env permissions disabledMcpjsonServers");
    const Peek all(written_);
    keep("hooks", all["hooks"]);
    if (all["disableAllHooks"].is_true()) made_.settings["disableAllHooks"] = true;
    take_variables(all["env"]);
    take_permissions(Peek(respelled(all["permissions"].value(), "allow ask deny additionalDirectories")));
    for (const json::value& name : all["disabledMcpjsonServers"].items())
      made_.disabled_servers.emplace_back(Peek(name).text());
    if (is_broken_ && may_restrict(source_)) {
      made_.doubt = fmt::format("{} is broken, and may hold deny rules", to_utf8(source_.file));
      made_.warnings.back() += ". It may hold deny rules, so every call asks until it is mended.";
    }
    return std::move(made_);
  }

  Foreign as_servers() && {
    const Peek all(written_);
    const auto is_server = [](const auto& member) {
      return Peek(member.value())["command"] || Peek(member.value())["url"];
    };
    const bool is_bare = source_.file.filename() == ".mcp.json" ? !all.members().contains("mcpServers")
                                                                : std::ranges::all_of(all.members(), is_server);
    keep("mcpServers", is_bare ? all : all["mcpServers"]);
    return std::move(made_);
  }

  // In a manifest, either key may name files instead.
  Foreign as_of_plugin() && {
    const Peek hooks = Peek(written_)["hooks"];
    if (hooks.value().is_object()) keep("hooks", hooks["hooks"] ? hooks["hooks"] : hooks);
    const Peek servers = Peek(written_)["mcpServers"];
    return servers && !servers.value().is_object() ? std::move(made_) : std::move(*this).as_servers();
  }

 private:
  void keep(std::string_view key, Peek value) {
    if (value && !(value.value().is_object() && value.members().empty())) made_.settings[key] = value.value();
  }

  // Claude Code's own account and address are not for commands.
  void take_variables(Peek written) {
    json::value variables = json::object();
    for (const auto& [name, value] : written.members()) {
      if (name.starts_with("ANTHROPIC_") || value.is_null()) continue;
      variables.get_object()[name] = value.is_string() ? std::string(value.get_string()) : serialize(value);
    }
    keep("env", Peek(variables));
  }

  void take_permissions(Peek written) {
    if (written && !written.value().is_object()) break_at("permissions: expected an object");
    json::value permissions = json::object();
    for (const std::string_view list : {"allow", "ask", "deny", "additionalDirectories"}) {
      if (written[list] && !written[list].value().is_array())
        break_at(fmt::format("permissions.{}: expected a list", list));
      for (const json::value& item : written[list].items())
        take_item(list, Peek(item).text(), permissions.get_object());
    }
    keep("permissions", Peek(permissions));
  }

  void take_item(std::string_view list, std::string_view item, json::object& permissions) {
    const auto add = [&](std::string_view to, std::string_view text) {
      permissions.emplace(to, json::array()).first->value().get_array().emplace_back(text);
    };
    if (list == "additionalDirectories") return item.empty() ? void() : add("folders", item);
    const std::string fault = fault_in_rule(item);
    if (fault.empty()) return add(list, item);
    if (list == "allow") return;  // The call asks instead.

    const std::string_view tool = trim(item.substr(0, item.find('(')));
    if (tool == "*") {
      for (const char* each : {"Bash", "Read", "Edit", "WebFetch", "mcp__*"}) add(list, each);
    } else if (fault_in_rule(tool).empty()) {
      add("ask", tool);
      warn(fmt::format("permissions.{}: {}. So every use of {} asks.", list, fault, tool));
    } else if (!holds_only(tool, name_characters)) {  // Else it is for a tool that tenon lacks.
      break_at(fmt::format("permissions.{}: {}", list, fault));
    }
  }

  void warn(std::string_view message) { made_.warnings.push_back(source_.located(message)); }

  void break_at(std::string_view message) {
    warn(message);
    is_broken_ = true;
  }

  const Source& source_;
  json::value written_;
  Foreign made_;
  bool is_broken_ = false;
};

}  // namespace

json::value respelled(json::value object, std::string_view keys) {
  if (!object.is_object()) return object;
  json::object right;
  for (auto& member : object.get_object()) {
    std::string_view name = member.key();
    any_word(keys, [&](std::string_view key) {
      if (lowercase(key) == lowercase(name) && !object.get_object().contains(key) && !right.contains(key)) name = key;
      return false;
    });
    right[name] = std::move(member.value());
  }
  return right;
}

Foreign read_foreign(const Source& source) {
  if (source.text.empty() && source.problem.empty()) return {};
  return source.file.filename() == ".mcp.json" ? Translation(source).as_servers() : Translation(source).as_settings();
}

Foreign read_of_plugin(const Source& source) { return Translation(source).as_of_plugin(); }

}  // namespace tenon::config
