#include "daemon/agent/role.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/instructions.hpp"
#include "daemon/extensions/front_matter.hpp"
#include "daemon/extensions/prompts.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

constexpr std::string_view agent_tag = "<agent name=\"";
constexpr std::string_view skills_tag =
    "\n<skills>\nBefore you start on a task that one of these fits, load it with skill.\n";

bool is_plain(const extensions::AgentSpec& agent) {
  return agent.name == extensions::default_agent && agent.file.empty();
}

bool has_skill_tool(const std::vector<ToolSpec>& tools) {
  return std::ranges::count(tools, "skill", &ToolSpec::name) > 0;
}

// A fiftieth of the window, at four bytes a token.
std::size_t room_for_skills(const providers::Model& model) {
  return std::clamp<std::int64_t>(model.context * 4 / 50, 600, 12'000);
}

// Its version tells when the file has changed, and does not change with the date.
std::string opening_tag(const Role& role) {
  const std::string prompt = extensions::agent_prompt(role.agent, role.catalogue, role.project);
  return fmt::format("{}{}\" version=\"{}\">\n", agent_tag, role.agent.name, fingerprint(prompt).substr(0, 8));
}

// It may fill about a quarter of the window.
std::string own_prompt(const Role& role, const std::vector<ToolSpec>& tools) {
  std::vector<std::string_view> names(tools.size());
  std::ranges::transform(tools, names.begin(), &ToolSpec::name);
  extensions::Placeholders variables;
  variables.set_variable("cwd", to_utf8(role.project));
  variables.set_variable("project", to_utf8(role.project.filename()));
  variables.set_variable("os", system_name());
  variables.set_variable("date", date_today());
  variables.set_variable("model", role.model.name());
  variables.set_variable("tools", fmt::to_string(fmt::join(names, ", ")));
  const std::string prompt = variables.fill(extensions::agent_prompt(role.agent, role.catalogue, role.project));
  return std::string(head(prompt, role.model.context));
}

std::set<std::string_view> skill_lines_in(const Prefix& prefix) {
  std::set<std::string_view> lines;
  const std::size_t start = prefix.system.find(skills_tag);
  if (start == npos) return lines;
  std::string_view rest = std::string_view(prefix.system).substr(start + skills_tag.size());
  for (rest = rest.substr(0, rest.find("\n</skills>\n")); !rest.empty();) lines.insert(take_line(rest));
  return lines;
}

// The tool's description names the built-in ones.
std::string roles_in(const extensions::Catalogue& catalogue, std::size_t room) {
  const auto is_written = [](const extensions::AgentSpec& agent) { return !agent.file.empty(); };
  const std::size_t count = std::ranges::count_if(catalogue.agents, is_written);
  std::string lines;
  for (const extensions::AgentSpec& agent : catalogue.agents) {
    if (is_written(agent) && lines.size() < room)
      lines +=
          fmt::format("- {}: {}\n", agent.name, summary(agent.description, std::max<std::size_t>(room / count, 40)));
  }
  return lines.empty() ? "" : fmt::format("\n<roles>\nFurther roles for the tool agent:\n{}</roles>\n", lines);
}

}  // namespace

void choose_tools(std::vector<ToolSpec>& tools, const extensions::Catalogue& catalogue,
                  const extensions::AgentSpec& agent) {
  const bool has_skills = std::ranges::any_of(catalogue.skills, &extensions::Skill::for_model);
  std::erase_if(tools, [&](const ToolSpec& tool) {
    return (tool.name == "skill" && !has_skills) || (agent.is_limited() && !agent.may_use(tool.name));
  });
}

std::string Role::text(const std::vector<ToolSpec>& tools) const {
  std::string text(usual_prompt());
  if (!is_plain(agent)) {
    const std::size_t last = text.rfind("\n\n") + 1;  // That paragraph says what to trust, and no agent replaces it.
    text =
        fmt::format("{}{}{}\n</agent>\n{}", opening_tag(*this), agent.replaces_system ? "" : text.substr(0, last + 1),
                    own_prompt(*this, tools), text.substr(last));
  }
  if (has_skill_tool(tools)) {
    text += fmt::format("{}{}\n</skills>\n", skills_tag,
                        fmt::join(extensions::skill_lines(catalogue, room_for_skills(model)), "\n"));
  }
  if (std::ranges::count(tools, "agent", &ToolSpec::name) > 0) text += roles_in(catalogue, room_for_skills(model));
  return text;
}

std::string Role::news_of_agent(const Prefix& prefix, bool told_before) const {
  const bool is_current =
      is_plain(agent) ? !prefix.system.starts_with(agent_tag) : prefix.system.starts_with(opening_tag(*this));
  if (is_current) return told_before ? "Your role is again the one in the system text." : "";
  if (is_plain(agent)) return "The role in the <agent> tag is withdrawn: work as an ordinary coding agent.";
  return "Your role is now this, in place of any earlier one:\n" + own_prompt(*this, prefix.tools);
}

std::string Role::news_of_skills(const Prefix& prefix, bool told_before) const {
  if (!agent.may_use("skill")) return "";
  const bool can_load = has_skill_tool(prefix.tools);
  const std::set<std::string_view> known = skill_lines_in(prefix);
  std::vector<std::string> added = extensions::skill_lines(catalogue, room_for_skills(model), !can_load);
  std::erase_if(added, [&](const std::string& line) { return known.contains(line); });
  std::vector<std::string_view> gone;
  for (const std::string_view line : known) {
    const std::string_view name = line.starts_with("- ") ? line.substr(2, line.find(": ") - 2) : "";
    const extensions::Skill* skill = catalogue.find_skill(name);
    if (!name.empty() && (skill == nullptr || !skill->for_model)) gone.push_back(name);
  }

  std::string text;
  if (!added.empty()) {
    text = fmt::format("These skills are new or have changed.{}\n{}\n",
                       can_load ? "" : " Before you start on a task that one fits, read its file and follow it.",
                       fmt::join(added, "\n"));
  }
  if (!gone.empty()) text += fmt::format("These skills are gone: {}.", fmt::join(gone, ", "));
  return text.empty() && told_before ? "The only skills are those that the system text lists, if any." : text;
}

std::string_view style_note(std::string_view style) {
  if (style == "brief") {
    return "Keep your replies brief from now on: the answer or result in a few lines, with no preamble, recap or "
           "offer. "
           "Work as carefully as ever, and still say what failed or was not checked.";
  }
  if (style != "thorough") return "";
  return "Make your replies thorough from now on: after the answer or result, give your reasons, the alternatives that "
         "you rejected, the edge cases, and how you checked it. Do no more work than was asked.";
}

std::string_view agent_in(const Prefix& prefix) {
  if (!prefix.system.starts_with(agent_tag)) return extensions::default_agent;
  const std::string_view rest = std::string_view(prefix.system).substr(agent_tag.size());
  return rest.substr(0, rest.find('"'));
}

}  // namespace tenon::agent
