#include "daemon/extensions/specs.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "daemon/policy/rules.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "providers/catalogue.hpp"
#include "tools/arguments.hpp"
#include "tools/toolbox.hpp"

namespace tenon::extensions {
namespace {

constexpr std::string_view mcp = "mcp__";

// Tools that give the same power count as one.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> same_tools{{
    {"edit", "multiedit applypatch notebook notebookedit"},
    {"bash", "shell job bashoutput killshell killbash"},
    {"glob", "ls list"},
    {"fetch", "webfetch"},
    {"todo", "todowrite taskcreate taskupdate"},
    {"ask", "askuserquestion"},
    {"agent", "task team"},
    {"skill", "slashcommand"},
    {"presentplan", "exitplanmode"},
    {"toolsearch", "calltool"},
}};

bool is_listed(const std::vector<std::string>& list, const std::string& tool) {
  return std::ranges::any_of(list, [&](const std::string& each) {
    return each == tool || (each.starts_with(mcp) && policy::matches({.pattern = each}, tool));
  });
}

}  // namespace

std::string tool_named(std::string_view written) {
  std::string name = lowercase(trim(written.substr(0, written.find('('))));
  if (name.starts_with(mcp)) return name.find("__", mcp.size()) == npos && !name.ends_with('*') ? name + "__*" : name;
  name = tools::plain_name(name);
  for (const auto& [own, others] : same_tools) {
    if (is_one_of(name, others)) return std::string(own);
  }
  return name;
}

std::string Spec::brief(std::size_t bytes) const {
  return description.size() <= bytes ? description : std::string(head(description, bytes)) + "…";
}

bool AgentSpec::may_use(std::string_view tool) const {
  const std::string named = tool_named(tool);
  if (is_listed(disallowed_tools, named)) return false;
  const bool also_writes = tool == "apply_patch";
  if (also_writes && is_listed(disallowed_tools, "write")) return false;
  if (!tools || is_listed(*tools, named) || (also_writes && is_listed(*tools, "write"))) return true;
  if (named != "toolsearch") return false;
  // It is the only way to what is on the shelf.
  const auto is_allowed = [&](const ToolSpec& shelved) { return is_listed(*tools, tool_named(shelved.name)); };
  return std::ranges::any_of(*tools, [](const auto& each) { return each.starts_with(mcp); }) ||
         std::ranges::any_of(tools::tool_specs(tools::Placing::shelf), is_allowed);
}

std::string model_for(std::string_view written, const std::string& current) {
  if (holds(written, "/")) return std::string(written);
  const std::string alias = lowercase(written.substr(0, written.find('[')));  // As in "sonnet[1m]".
  if (alias.empty() || !current.starts_with("anthropic/")) return current;
  if (alias.starts_with("claude-")) return "anthropic/" + alias;
  const std::string family = fmt::format("claude-{}-", alias);
  if (holds(current, family)) return current;
  for (const std::string_view id : providers::catalogue_ids("anthropic")) {
    if (id.starts_with(family)) return fmt::format("anthropic/{}", id);
  }
  return current;
}

std::string slug_of(std::string_view text) {
  constexpr std::size_t longest = 64;
  std::string slug = lowercase(head(trim(printable(text)), longest));
  std::ranges::replace_if(slug, [](char c) { return holds(" \t\n/\\\"<>`", {&c, 1}); }, '-');
  return slug;
}

std::string_view name_of(Scope scope) {
  constexpr std::array<std::string_view, 4> names{"built-in", "plugin", "user", "project"};
  return names.at(static_cast<std::size_t>(scope));
}

}  // namespace tenon::extensions
