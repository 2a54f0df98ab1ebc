// From the settings to a policy.
#pragma once

#include <map>

#include "daemon/config/config.hpp"
#include "daemon/policy/policy.hpp"

namespace tenon::policy {

// Those of a session's settings that bear on it. Each list has an item on a line.
struct SessionSettings {
  explicit SessionSettings(const std::map<std::string, std::string>& all);

  std::string mode;
  std::string profile;
  std::string allow;    // From flags.
  std::string deny;     //
  std::string folders;  //
  std::string granted;  // Allow rules from the user's answers.
  std::string lent;     // Allow rules of the command that began the turn.
  std::string agent;
  std::string agent_mode;  // Empty if the agent narrows nothing.
};

std::vector<std::string> items_in(std::string_view lines);

// Blocks.
Policy make_policy(const config::Config& config, const SessionSettings& session, const Home& home,
                   const fs::path& project, const Environment& environment);

// The wanted rules, if with them the action would run unasked.
std::vector<std::string> rules_allowing(Policy policy, const Action& action, const Ruling& ruling,
                                        const Policy::HasSandbox& has_sandbox);

// As in: --allow 'Bash(make *)' or --mode auto. Empty if no flag would do.
std::string flags_allowing(Policy policy, const Action& action, const Ruling& ruling,
                           const Policy::HasSandbox& has_sandbox);

}  // namespace tenon::policy
