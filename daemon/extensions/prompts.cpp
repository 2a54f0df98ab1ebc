#include "daemon/extensions/prompts.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::extensions {
namespace {

std::string line_of(const Skill& skill, std::size_t longest, bool with_file) {
  std::string line = "- " + skill.name;
  if (with_file) line += " (" + to_utf8(skill.file) + ')';
  return longest == 0 ? line : line + ": " + skill.brief(longest);
}

std::string where_files_are(const Skill& skill) {
  return to_utf8(fmt::format("This skill's own files are in {}.\n\n", skill.folder.native()));
}

}  // namespace

Placeholders folders_of(const Spec& spec, const fs::path& project) {
  Placeholders placeholders;
  placeholders.set("${CLAUDE_PROJECT_DIR}", to_utf8(project));
  placeholders.set("${CLAUDE_SKILL_DIR}", to_utf8(spec.file.parent_path()));
  if (!spec.plugin.empty()) placeholders.set("${CLAUDE_PLUGIN_ROOT}", to_utf8(spec.plugin));
  return placeholders;
}

Placeholders placeholders_of(const Spec& spec, const Catalogue& catalogue, const fs::path& project) {
  Placeholders placeholders = folders_of(spec, project);
  for (const auto& [kind, text] : catalogue.templates)
    placeholders.set_variable("template:" + kind, fmt::format("<template>\n{}\n</template>", trim(text)));
  return placeholders;
}

std::string agent_prompt(const AgentSpec& agent, const Catalogue& catalogue, const fs::path& project) {
  std::string text = placeholders_of(agent, catalogue, project).fill(agent.prompt);
  for (const std::string& name : agent.skills) {
    const Skill* skill = catalogue.find_skill(name);
    if (skill == nullptr || text.size() > max_filling) continue;
    text += fmt::format("\n\n<skill name=\"{}\">\n{}{}\n</skill>", skill->name, where_files_are(*skill),
                        placeholders_of(*skill, catalogue, project).fill(skill->prompt));
  }
  return text;
}

Filled skill_prompt(const Skill& skill, const std::string& arguments, Placeholders placeholders) {
  placeholders.set_arguments(arguments, skill.arguments);
  Placeholders for_shell = placeholders;
  for_shell.set("{selection}", "{selection}");  // The text of a file is no part of a command.
  Filled filled{skill.folder.empty() ? "" : where_files_are(skill)};
  for (const auto& [text, runs] : pieces_of(skill.prompt)) {
    if (runs) filled.snippets.push_back(for_shell.fill(text));
    filled.text += runs ? fmt::format("[output {}, below]", filled.snippets.size()) : placeholders.fill(text);
  }
  if (!arguments.empty() && !placeholders.took_arguments()) filled.text += "\n\nARGUMENTS: " + arguments;
  if (const auto& agent = skill.fork) {
    filled.text = fmt::format("Have a sub-agent{} do the following, if you can start one; give it all of this.\n\n{}",
                              agent->empty() ? "" : fmt::format(" (the agent \"{}\")", *agent), filled.text);
  }
  return filled;
}

std::vector<std::string> skill_lines(const Catalogue& catalogue, std::size_t room, bool with_files) {
  std::vector<const Skill*> offered;
  for (const Scope scope : {Scope::project, Scope::user, Scope::plugin}) {
    for (const Skill& skill : catalogue.skills) {
      if (skill.for_model && skill.scope == scope) offered.push_back(&skill);
    }
  }

  std::vector<std::string> lines;
  for (const std::size_t longest : {1'024, 250, 120, 60, 0}) {
    lines.clear();
    std::size_t size = 0;
    for (const Skill* skill : offered) {
      std::string line = line_of(*skill, longest, with_files);
      size += line.size() + 1;
      if (size > room) break;
      lines.push_back(std::move(line));
    }
    if (lines.size() == offered.size()) return lines;
  }
  lines.push_back(fmt::format("And {} more.", offered.size() - lines.size()));
  return lines;
}

std::string skills_matching(const Catalogue& catalogue, std::string_view words) {
  constexpr std::size_t most = 8;
  std::string wanted = lowercase(words);
  std::ranges::replace_if(wanted, [](char c) { return holds("-_:,", {&c, 1}); }, ' ');
  const std::vector<std::string> each = words_of(wanted);

  std::multimap<std::size_t, const Skill*, std::greater<>> scored;
  for (const Skill& skill : catalogue.skills) {
    const std::string description = lowercase(skill.description);
    std::size_t score = 0;
    for (const std::string& word : each)
      score += word.size() * (holds(skill.name, word) ? 2 : (holds(description, word) ? 1 : 0));
    if (score > 0 && skill.for_model) scored.emplace(score, &skill);
  }
  while (scored.size() > most) scored.erase(std::prev(scored.end()));
  std::string text;
  for (const auto& found : scored) text += line_of(*found.second, 250, false) + '\n';
  return text;
}

}  // namespace tenon::extensions
