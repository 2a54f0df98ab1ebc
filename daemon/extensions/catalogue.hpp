// The skills, commands and agents that a project has: its own, the user's, the plugins' and the built-in ones.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "daemon/extensions/specs.hpp"
#include "protocol/types/home.hpp"

namespace tenon::config {
struct Config;
}

namespace tenon::extensions {

// The lists are sorted by name. What an untrusted project may not have is taken out already.
struct Catalogue : std::enable_shared_from_this<Catalogue> {
  // Blocks, but where nothing has changed it costs a stat for each file. A bad file is a problem, not an error.
  static std::shared_ptr<const Catalogue> of(const Home& home, const Environment& environment, const fs::path& project,
                                             const config::Config& config);
  // The one that was last read with these very settings, if there is one.
  static std::shared_ptr<const Catalogue> of(const config::Config& config, const Environment& environment);

  // By name or alias, in any letter case. Of "plugin:name" the last part will do, where only one has it.
  const Skill* find_skill(std::string_view name) const;
  const Skill* find_command(std::string_view name) const;    // A skill is one too, and comes first.
  const AgentSpec* find_agent(std::string_view name) const;  // With no name, the default one.
  const AgentSpec& agent(std::string_view name) const;       // Throws BadInput, naming those that there are.

  // Of the files that would have given something this name.
  std::vector<std::string> problems_of(std::string_view name) const;

  std::vector<Skill> skills;
  std::vector<Skill> commands;
  std::vector<AgentSpec> agents;
  std::map<std::string, std::string, std::less<>> templates;  // Of documents, by kind.
  std::vector<std::string> problems;                          // Each names a file.
  std::vector<fs::path> folders;                              // Those of the skills and the plugins.
};

// Tells whether a file, with its links resolved, belongs to a skill or a plugin. Only calling it blocks.
std::function<bool(const fs::path&)> owner_test(const config::Config& config, const Environment& environment);

}  // namespace tenon::extensions
