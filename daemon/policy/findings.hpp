// What the parts of a shell command would do, and which rules bear on them. commands.cpp makes a verdict of it.
#pragma once

#include "daemon/policy/policy.hpp"
#include "daemon/policy/shell/script.hpp"

namespace tenon::policy {

// It points to the policy's rules.
struct Findings {
  Script script;

  Ruling held;                    // By a rule, a file or a guard, wherever it runs.
  Ruling held_unconfined;         // By files that the mode "auto" leaves to the sandbox.
  const Rule* exposed = nullptr;  // It denies files that a sweep could show.
  bool read_only = true;
  bool sweeps = false;         // It reads all that is below a folder.
  bool unbounded = false;      // Which files it reaches cannot be told.
  bool unknown_file = false;   // A redirect varies.
  bool needs_outside = false;  // A rule lets it read elsewhere, which the sandbox may not show.

  const Rule* whole = nullptr;       // It allows every command, or exactly this one.
  const Rule* allowed_by = nullptr;  // It allows one of the parts.
  bool changes_by_rule = false;

  // Of the parts that no rule covers.
  bool harmless = true;
  std::vector<std::string> riders;   // Rules for those that only read named files, and so may go with an allowed one.
  std::vector<std::string> unruled;  // Rules for the others.
  std::string culprit;               // The first that may change something.
};

Findings examine_command(const Policy& policy, const Action& action);

}  // namespace tenon::policy
