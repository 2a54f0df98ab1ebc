#include <fmt/format.h>

#include "clients/cli/client.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/given_text.hpp"
#include "protocol/types/extension_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

void print_extensions(std::string_view heading, std::string_view mark, const std::vector<method::ExtensionInfo>& all) {
  if (all.empty()) return;
  std::string lines = fmt::format("{}:\n", heading);
  for (const method::ExtensionInfo& each : all)
    lines +=
        fmt::format("  {:<22} {:<8}  {}\n", std::string(mark) + each.name, each.scope, summary(each.description, 80));
  print(printable(lines));
}

int list_skills(const Home& home, const Given& given) {
  const auto listed = Client::open(home).call(method::ListSkills{absolute_path()});
  if (given.has("--json")) return print_json(to_json(listed));
  if (listed.skills.empty()) print("There are no skills. One is a folder in .tenon/skills that has a SKILL.md.\n");
  print_extensions("Skills", "", listed.skills);
  print_extensions("Commands", "/", listed.commands);
  print_extensions("Agents", "", listed.agents);
  print_warnings(listed.problems);
  return 0;
}

int list_tools(const Home& home, const Given& given) {
  const auto listed = Client::open(home).call(method::ListTools{absolute_path(), given.text("--agent")});
  std::string lines;
  for (const method::ToolInfo& tool : listed.tools)
    lines += fmt::format("{:<13} {}\n", tool.name, summary(tool.description, 100));
  if (given.has("--json")) return print_json(to_json(listed.tools));
  print(printable(lines));
  return 0;
}

}  // namespace

Commands skill_commands() {
  return {
      {"skills", "List this project's skills, commands and agents, and name broken files", list_skills, {json_flag()}},
      {"tools",
       "List the tools that the model is offered",
       list_tools,
       {{"--agent", "Only those that this agent has", "NAME"}, json_flag()}},
  };
}

}  // namespace tenon::cli
