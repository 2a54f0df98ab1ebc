#include "daemon/policy/settings.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "daemon/config/guarded.hpp"
#include "daemon/config/worktrees.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::policy {

SessionSettings::SessionSettings(const std::map<std::string, std::string>& all) {
  for (const auto& [name, value] :
       {std::pair("mode", &mode), std::pair("profile", &profile), std::pair("allow", &allow), std::pair("deny", &deny),
        std::pair("folders", &folders), std::pair("granted", &granted), std::pair("lent", &lent),
        std::pair("agent", &agent), std::pair("agent_mode", &agent_mode)}) {
    if (const auto found = all.find(name); found != all.end()) *value = found->second;
  }
}

std::vector<std::string> items_in(std::string_view lines) {
  std::vector<std::string> items;
  for (const auto line : std::views::split(lines, '\n')) {
    if (const std::string_view item = trim({line.begin(), line.end()}); !item.empty()) items.emplace_back(item);
  }
  return items;
}

Policy make_policy(const config::Config& config, const SessionSettings& session, const Home& home,
                   const fs::path& project, const Environment& environment) {
  Policy policy{mode_named(session.mode.empty() ? config.mode.value_or("ask") : session.mode).id, {{project}}};
  if (!session.agent_mode.empty()) {
    policy.narrowed = {session.agent, mode_named(session.agent_mode).id, policy.mode};
    policy.choose(policy.mode);
  }
  policy.is_of_skill = extensions::owner_test(config, environment);
  Places& places = policy.places;
  const fs::path user = variable(environment, "HOME");
  if (user.is_absolute()) places.home = disk::resolve(user);
  for (const fs::path& own : {home.config, home.data, home.logs}) {
    if (!is_inside_any(own, places.own)) places.own.push_back(disk::resolve(own));
  }

  if (policy.mode != ModeId::bypass) places.credentials = Credentials(environment, places.home);

  policy.doubt = config.doubt;
  for (const config::Sources* folder = config.sources.get(); folder != nullptr; folder = folder->outer.get()) {
    for (const auto& [script, digest] : folder->scripts) {  // A worktree has a copy of each.
      const fs::path copy = project / script.lexically_relative(project_of(*config.sources));
      places.scripts.insert(places.scripts.end(), {script, copy.lexically_normal()});
    }
  }

  const config::Permissions none;
  const config::Permissions& permissions = config.permissions ? *config.permissions : none;
  for (const std::string& folder : items_in(session.folders)) places.folders.emplace_back(folder);
  for (const std::string& folder : permissions.folders) {
    // In the project, a command could have put a link in its place.
    const fs::path path = tools::Workspace({project, places.home}).absolute(folder).lexically_normal();
    if (!policy.in_folders(path) && disk::is_folder(path)) places.folders.push_back(disk::resolve(path));
  }

  const auto add = [&](Rules& rules, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) rules.add(text, places);
  };
  // In a worktree, a rule that holds something back is about the project's own files too.
  const fs::path original = config::original_of(home, project);
  const auto hold_back = [&](Rules& rules, const std::vector<std::string>& texts) {
    add(rules, texts);
    if (original == project) return;
    for (const std::string& text : texts) rules.add(text, Places{{original}, places.home});
  };
  add(policy.allow, permissions.allow);
  add(policy.allow, items_in(session.allow + '\n' + session.granted + '\n' + session.lent));
  hold_back(policy.ask, permissions.ask);
  hold_back(policy.deny, permissions.deny);
  hold_back(policy.deny, items_in(session.deny));
  return policy;
}

std::vector<std::string> rules_allowing(Policy policy, const Action& action, const Ruling& ruling,
                                        const Policy::HasSandbox& has_sandbox) {
  constexpr std::size_t most = 5;
  if (ruling.wanted.empty() || ruling.wanted.size() > most) return {};
  try {
    for (const std::string& rule : ruling.wanted) policy.allow.add(rule, policy.places);
  } catch (const BadInput&) {
    return {};
  }
  return policy.judge(action, has_sandbox).verdict == Verdict::allow ? ruling.wanted : std::vector<std::string>();
}

std::string flags_allowing(Policy policy, const Action& action, const Ruling& ruling,
                           const Policy::HasSandbox& has_sandbox) {
  std::string flags;
  for (const std::string& rule : rules_allowing(policy, action, ruling, has_sandbox)) {
    flags += "--allow '";
    for (const char c : rule) flags += c == '\'' ? std::string("'\\''") : std::string(1, c);
    flags += "' ";
  }
  for (const Mode& mode : modes()) {
    policy.choose(mode.id);
    if (policy.judge(action, has_sandbox).verdict == Verdict::allow) {
      return fmt::format("{}{}--mode {}", flags, flags.empty() ? "" : "or ", mode.name);
    }
  }
  return std::string(trim(flags));
}

}  // namespace tenon::policy
