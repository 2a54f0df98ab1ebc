#include "daemon/extensions/catalogue.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/layers.hpp"
#include "daemon/config/worktrees.hpp"
#include "daemon/extensions/built_in.hpp"
#include "daemon/extensions/shelf.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"

namespace tenon::extensions {
namespace {

// `items` are sorted by name.
template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view typed) {
  const std::string name = lowercase(typed);
  const auto exact = std::ranges::lower_bound(items, name, {}, &Spec::name);
  if (exact != items.end() && exact->name == name) return &*exact;
  for (const bool by_alias : {true, false}) {
    std::vector<const Item*> found;
    for (const Item& item : items) {
      if (by_alias ? item.answers_to(name) : item.name.ends_with(':' + name)) found.push_back(&item);
    }
    if (!found.empty()) return by_alias || found.size() == 1 ? found.front() : nullptr;
  }
  return nullptr;
}

// Puts the shelves' items together, the later over the earlier.
class Assembly {
 public:
  explicit Assembly(const Guarded& trusted) : trusted_(trusted.begin(), trusted.end()) {
    for (const AgentSpec& agent : built_in_agents()) agents_[agent.name] = agent;
    for (const Skill& command : built_in_commands()) commands_[command.name] = command;
    made_.templates = built_in_templates();
  }

  void add(const Shelf& shelf) {
    // The user must have seen these very lines: a file may have changed since the settings were read.
    for (const auto& line : shelf.guarded) {
      if (shelf.scope == Scope::project && !trusted_.contains(line)) untrusted_files_.insert(line.first);
    }
    for (const Skill& skill : shelf.skills) skills_[skill.name] = admitted(skill);
    for (const Skill& command : shelf.commands) commands_[command.name] = admitted(command);
    for (const AgentSpec& agent : shelf.agents) add(agent);
    for (const auto& [kind, text] : shelf.templates) made_.templates[kind] = text;
    made_.problems.insert(made_.problems.end(), shelf.problems.begin(), shelf.problems.end());
    if (shelf.scope == Scope::plugin) made_.folders.push_back(shelf.bounds);
    for (const Skill& skill : shelf.skills) {
      if (skill.folder != shelf.bounds) made_.folders.push_back(skill.folder);
    }
  }

  Catalogue finish() && {
    for (auto& each : skills_) made_.skills.push_back(std::move(each.second));
    for (auto& each : commands_) made_.commands.push_back(std::move(each.second));
    for (auto& each : agents_) made_.agents.push_back(std::move(each.second));
    for (const AgentSpec& agent : made_.agents) {
      for (const std::string& name : agent.skills) {
        if (made_.find_skill(name) == nullptr) complain(agent, "there is no skill " + summary(name, 80));
      }
    }
    return std::move(made_);
  }

 private:
  static bool is_built_in_name(const std::string& name) {
    return std::ranges::any_of(built_in_agents(), [&](const AgentSpec& agent) { return agent.answers_to(name); });
  }

  void complain(const Spec& spec, std::string_view what) {
    made_.problems.push_back(printable(fmt::format("{}: {}", spec.file.native(), what)));
  }

  Skill admitted(Skill skill) const {
    skill.trusted = !untrusted_files_.contains(skill.file);
    if (skill.trusted) return skill;
    skill.allowed.clear();
    skill.model.clear();
    return skill;
  }

  void add(AgentSpec agent) {
    if (untrusted_files_.contains(agent.file)) {
      if (is_built_in_name(agent.name))
        return complain(agent, "until you run `tenon trust`, the built-in agent of its name stays");
      agent.model.clear();
    }
    const auto known = agents_.find(agent.name);
    if (known != agents_.end() && known->second.scope == Scope::user && known->second.is_limited() &&
        agent.scope == Scope::project) {
      return complain(agent, "it is left out, as it would lift the limits of your own " + known->second.file.native());
    }
    std::erase_if(agent.aliases, is_built_in_name);
    if (known != agents_.end()) std::ranges::copy(known->second.aliases, std::back_inserter(agent.aliases));
    const std::string name = agent.name;
    agents_[name] = std::move(agent);
  }

  const std::set<Guarded::value_type> trusted_;
  std::set<fs::path> untrusted_files_;
  std::map<std::string, Skill> skills_, commands_;
  std::map<std::string, AgentSpec> agents_;
  Catalogue made_;
};

struct Made {
  Shelves shelves;
  Guarded trusted;
  std::shared_ptr<const Catalogue> catalogue;
  std::weak_ptr<const config::Sources> sources;  // It was last asked for with these,
  std::string user;                              // and this home folder.
};

// The latest is first.
struct Recent {
  std::mutex mutex;
  std::deque<Made> all;
};

Recent& recent() {
  static Recent instance;
  return instance;
}

std::shared_ptr<const Catalogue> read_catalogue(const fs::path& config_folder, const Environment& environment,
                                                const fs::path& project, const config::Config& config) {
  Made made{.sources = config.sources, .user = variable(environment, "HOME")};
  for (const fs::path& plugin : config.plugins) {
    if (auto shelf = Shelf::at(plugin, Scope::plugin)) made.shelves.push_back(std::move(shelf));
  }
  for (const Shelves& more : {user_shelves(config_folder, environment), project_shelves(project, environment)})
    made.shelves.insert(made.shelves.end(), more.begin(), more.end());
  if (config.trusted && config.sources) made.trusted = config.sources->extensions;

  constexpr std::size_t most_kept = 8;
  const std::scoped_lock lock(recent().mutex);
  std::deque<Made>& all = recent().all;
  const auto same = std::ranges::find_if(
      all, [&](const Made& each) { return each.shelves == made.shelves && each.trusted == made.trusted; });
  if (same != all.end()) {
    made.catalogue = same->catalogue;
    all.erase(same);
  } else {
    Assembly assembly(made.trusted);
    for (const auto& shelf : made.shelves) assembly.add(*shelf);
    made.catalogue = std::make_shared<const Catalogue>(std::move(assembly).finish());
    if (all.size() == most_kept) all.pop_back();
  }
  return all.emplace_front(std::move(made)).catalogue;
}

}  // namespace

std::shared_ptr<const Catalogue> Catalogue::of(const Home& home, const Environment& environment,
                                               const fs::path& project, const config::Config& config) {
  return read_catalogue(home.config, environment, config::original_of(home, project), config);
}

std::shared_ptr<const Catalogue> Catalogue::of(const config::Config& config, const Environment& environment) {
  if (!config.sources) return read_catalogue({}, environment, {}, config);
  {
    const std::scoped_lock lock(recent().mutex);
    for (const Made& made : recent().all) {
      if (made.sources.lock() == config.sources && made.user == variable(environment, "HOME")) return made.catalogue;
    }
  }
  return read_catalogue(config.sources->user.file.parent_path(), environment,
                        config.sources->project.file.parent_path().parent_path(), config);
}

const Skill* Catalogue::find_skill(std::string_view name) const { return find_named(skills, name); }

const Skill* Catalogue::find_command(std::string_view name) const {
  const Skill* skill = find_skill(name);
  if (skill != nullptr && !skill->for_user) skill = nullptr;
  const Skill* command = find_named(commands, name);
  const bool is_exact = command != nullptr && command->name == lowercase(name);
  return skill != nullptr && (!is_exact || skill->name == command->name) ? skill : command;
}

const AgentSpec* Catalogue::find_agent(std::string_view name) const {
  return find_named(agents, name.empty() ? default_agent : name);
}

const AgentSpec& Catalogue::agent(std::string_view name) const {
  if (const AgentSpec* found = find_agent(name)) return *found;
  std::vector<std::string_view> names(agents.size());
  std::ranges::transform(agents, names.begin(), &Spec::name);
  std::string text = fmt::format("there is no agent \"{}\"; choose from {}", summary(name, 80), fmt::join(names, ", "));
  for (const std::string& problem : problems_of(name)) text += '\n' + problem;
  throw BadInput(text);
}

std::vector<std::string> Catalogue::problems_of(std::string_view name) const {
  const std::string stem = '/' + lowercase(name.substr(name.rfind(':') + 1));
  std::vector<std::string> found;
  for (const std::string& problem : problems) {
    const std::string text = lowercase(problem);
    if (text.find(stem + ".md") != npos || text.find(stem + "/skill.md") != npos) found.push_back(problem);
  }
  return found;
}

std::function<bool(const fs::path&)> owner_test(const config::Config& config, const Environment& environment) {
  Environment needed;
  for (const char* name : {"HOME", "CLAUDE_CONFIG_DIR"}) needed[name] = variable(environment, name);
  return [little = config::Config{.plugins = config.plugins, .trusted = config.trusted, .sources = config.sources},
          needed](const fs::path& file) { return is_inside_any(file, Catalogue::of(little, needed)->folders); };
}

}  // namespace tenon::extensions
