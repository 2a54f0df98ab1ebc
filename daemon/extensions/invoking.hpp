// The two ways to a skill: the model's tool, and the user's slash command.
#pragma once

#include "daemon/agent/commands.hpp"
#include "daemon/extensions/specs.hpp"

namespace tenon::context {
class ClientContext;
}

namespace tenon::extensions {

struct SkillTool {
  static constexpr std::string_view name = "skill";
  static constexpr std::string_view description =
      "Load a skill's instructions. With words in place of a name, it finds the skills that fit.";

  Arg<std::string, "Its name"> skill;
  std::optional<std::string> args;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(SkillTool, (), (skill, args))

// The skills and commands of the catalogue.
agent::PromptSource markdown_commands(context::ClientContext& clients);

// The name that invokes it. Where tenon or a client has a command of its name, that is as in "project:review".
std::string command_name(const Skill& skill);

}  // namespace tenon::extensions
