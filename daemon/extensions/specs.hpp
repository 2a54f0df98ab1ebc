// What the Markdown files of skills, commands and agents say. No I/O.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::extensions {

inline constexpr std::string_view default_agent = "code";

enum class Scope : char { built_in, plugin, user, project };

struct Spec {
  std::string name;
  std::string description;  // One printable line.
  std::string prompt;
  std::vector<std::string> aliases;
  std::string model;   // As it was written: see `model_for`. Empty for the session's.
  std::string effort;  // One of tenon's, or empty.
  Scope scope = Scope::built_in;
  fs::path file;    // Empty if it is built in.
  fs::path plugin;  // The folder of the plugin that has it.

  bool answers_to(std::string_view word) const { return name == word || std::ranges::count(aliases, word) > 0; }
  std::string brief(std::size_t bytes = 160) const;  // The start of its description.
};

// A command is a skill without a folder, which only the user invokes.
struct Skill : Spec {
  fs::path folder;                     // With links resolved.
  std::string hint;                    // What may follow its name.
  std::vector<std::string> arguments;  // Their names.
  std::vector<std::string> allowed;    // Allow rules, for the turn that the user invokes it in.
  std::optional<std::string> fork;     // The agent that is to carry it out as a sub-agent.
  bool for_model = true;
  bool for_user = true;
  bool trusted = true;  // Whether its shell snippets may run.
};

struct AgentSpec : Spec {
  bool replaces_system = false;
  std::string mode;                               // One of tenon's, or empty. It only ever narrows the session's.
  std::optional<std::vector<std::string>> tools;  // Absent for all.
  std::vector<std::string> disallowed_tools;
  std::vector<std::string> skills;  // Their text is part of its prompt.
  int max_turns = 0;                // Of model calls, as a sub-agent. 0 is no limit.
  bool background = false;
  bool worktree = false;

  // By the tool's real name, such as "edit" or "mcp__server__tool".
  bool may_use(std::string_view tool) const;
  bool is_limited() const { return tools || !disallowed_tools.empty() || !mode.empty(); }
};

// As "provider/id". "sonnet", "opus", "haiku" and a bare id mean Anthropic's where `current` is Anthropic's too, and
// otherwise `current`: no alias sends a prompt to another provider.
std::string model_for(std::string_view written, const std::string& current);

// From Claude Code's name, with or without brackets, to the one that `tools` and `disallowed_tools` hold.
std::string tool_named(std::string_view written);

// As a name is typed: in lower case, with hyphens for what could not be part of a command.
std::string slug_of(std::string_view text);

std::string_view name_of(Scope scope);

}  // namespace tenon::extensions
