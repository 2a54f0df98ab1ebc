#include "daemon/extensions/reading.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "daemon/extensions/built_in.hpp"
#include "daemon/extensions/filling.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/policy/rules.hpp"
#include "protocol/types/json.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "providers/model.hpp"
#include "tools/arguments.hpp"

namespace tenon::extensions {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t max_description = 1'024;
constexpr std::ptrdiff_t max_snippets = 50;

std::string description_in(const Document& document) {
  std::string text = document.prose("description");
  if (const std::string when = document.prose("whentouse"); !when.empty()) text += ' ' + when;
  if (trim(text).empty()) {
    std::string_view body = document.body;
    body.remove_prefix(std::min(body.find_first_not_of("# "), body.size()));
    text = summary(take_line(body), 120);
  }
  return summary(text, max_description);
}

void read_common(const Document& document, Spec& spec, Words& warnings) {
  spec.description = description_in(document);
  spec.prompt = document.body;
  spec.model = document.word("model");
  if (lowercase(spec.model) == "inherit") spec.model.clear();
  spec.effort = lowercase(document.word("effort"));
  if (providers::Effort effort{};
      !spec.effort.empty() && !boost::describe::enum_from_string(spec.effort.c_str(), effort))
    throw document.mistake("effort", "expected none, minimal, low, medium, high, xhigh or max");
  if (document.has("hooks"))
    warnings.emplace_back(document.mistake("hooks", "these hooks do not run; move them to the settings").what());
  if (document.has("mcpservers"))
    warnings.emplace_back(document.mistake("mcpservers", "these servers are ignored; move them to .mcp.json").what());
}

// The name of its file or folder goes on working.
void take_name(const Document& document, Spec& spec) {
  const std::string name = slug_of(document.word("name"));
  if (!name.empty() && name != spec.name) spec.aliases.push_back(std::exchange(spec.name, name));
}

std::optional<Words> tools_in(const Document& document, std::string_view key) {
  std::optional<Words> tools = document.list(key);
  if (!tools) return std::nullopt;
  for (std::string& tool : *tools) {
    // It has swallowed the names after it, and a tool would stay allowed.
    if (std::ranges::count(tool, '(') > std::ranges::count(tool, ')'))
      throw document.mistake(key, "a bracket is not closed");
    if (tool != "*") tool = tool_named(tool);
  }
  return tools;
}

Words rules_in(const Document& document, Words& warnings) {
  const auto warn = [&](std::string_view what) {
    warnings.emplace_back(document.mistake("allowedtools", what).what());
  };
  Words rules;
  for (const std::string& rule : document.list("allowedtools").value_or(Words())) {
    try {
      rules.push_back(policy::parse_rule(rule).text);
    } catch (const BadInput& error) {  // A tool that tenon lacks needs no rule.
      if (holds(rule, "(")) {
        warn(error.what());
      } else if (holds_any(rule, "*[]{}")) {  // "Bash git *" would allow every command.
        warn("it allows nothing, as a pattern must be in round brackets, as in Bash(git *)");
        return {};
      }
    }
  }
  return rules;
}

std::string mode_in(const Document& document) {
  for (const char* slip : {"permissionsmode", "permissionmodes"}) {
    if (document.has(slip)) throw document.mistake(slip, "the key is permissionMode");
  }
  const std::string written = tools::plain_name(document.word("permissionmode"));
  if (written.empty() || written == "default") return "";
  for (const policy::Mode& mode : policy::modes()) {
    if (tools::plain_name(mode.name) == (written == "bypasspermissions" ? "bypass" : written))
      return std::string(mode.name);
  }
  throw document.mistake("permissionmode",
                         "expected default, ask, acceptEdits, auto, plan, dontAsk or bypassPermissions");
}

int count_in(const Document& document, std::string_view key) {
  const std::string written = document.word(key);
  int count = 0;
  const char* end = written.data() + written.size();
  if (const auto [stop, error] = std::from_chars(written.data(), end, count);
      !written.empty() && (error != std::errc() || stop != end || count < 0)) {
    throw document.mistake(key, "expected a whole number");
  }
  return count;
}

Words guarded_model(const Spec& spec) {
  return holds(spec.model, "/") ? Words{"uses the model " + spec.model} : Words();
}

}  // namespace

Skill read_command(const Document& document, Spec known, Words& warnings) {
  Skill skill{std::move(known)};
  read_common(document, skill, warnings);
  if (skill.prompt.empty()) throw document.mistake("", "the file has no instructions");
  if (std::ranges::count(pieces_of(skill.prompt), true, &Piece::runs) > max_snippets)
    throw BadInput(fmt::format("it has over {} shell snippets", max_snippets));
  skill.hint = summary(document.prose("argumenthint"), 120);
  try {
    skill.arguments = document.list("arguments").value_or(Words());
  } catch (const BadInput& error) {
    warnings.emplace_back(error.what());
  }
  skill.allowed = rules_in(document, warnings);
  if (lowercase(document.word("context")) == "fork") skill.fork = slug_of(document.word("agent"));
  skill.for_model = !document.flag("disablemodelinvocation").value_or(false);
  skill.for_user = document.flag("userinvocable").value_or(true);
  return skill;
}

Skill read_skill(const Document& document, Spec known, Words& warnings) {
  take_name(document, known);
  return read_command(document, std::move(known), warnings);
}

AgentSpec read_agent(const Document& document, Spec known, bool replaces_system, Words& warnings) {
  take_name(document, known);
  AgentSpec agent{std::move(known)};
  read_common(document, agent, warnings);
  if (agent.description.empty()) throw document.mistake("", "the file has no description and no prompt");

  const std::string system = lowercase(document.word("system"));
  if (!system.empty() && system != "replace" && system != "append")
    throw document.mistake("system", "expected replace or append");
  agent.replaces_system = !agent.prompt.empty() && (system.empty() ? replaces_system : system == "replace");
  agent.mode = mode_in(document);

  agent.disallowed_tools = tools_in(document, "disallowedtools").value_or(Words());
  if (const auto off = document.switched_off("tools")) {
    std::ranges::transform(*off, std::back_inserter(agent.disallowed_tools), tool_named);
  } else if (auto tools = tools_in(document, document.has("tools") ? "tools" : "allowedtools")) {
    if (std::ranges::count(*tools, "*") == 0) agent.tools = std::move(tools);
  }
  if (std::ranges::count(agent.disallowed_tools, "*") > 0) agent.tools.emplace();
  agent.skills = document.list("skills").value_or(Words());
  agent.max_turns = count_in(document, "maxturns");
  agent.background = document.flag("background").value_or(false);
  agent.worktree = lowercase(document.word("isolation")) == "worktree";
  return agent;
}

Words guarded_lines(const Skill& skill) {
  Words lines = guarded_model(skill);
  for (const std::string& rule : skill.allowed) lines.push_back("allows " + rule);
  for (const auto& [text, runs] : pieces_of(skill.prompt)) {
    if (runs) lines.push_back("runs " + (one_line(text) == text ? text : serialize(json::value(text))));
  }
  return lines;
}

Words guarded_lines(const AgentSpec& agent) {
  Words lines = guarded_model(agent);
  for (const AgentSpec& own : built_in_agents()) {
    const bool is_relied_on = own.is_limited() || own.name == default_agent;
    if (is_relied_on && own.answers_to(agent.name)) lines.push_back("replaces the built-in agent " + agent.name);
  }
  return lines;
}

}  // namespace tenon::extensions
