#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct RuleInfo {
  std::string list;  // allow, ask, deny or folders.
  std::string rule;
  std::string file;
  bool active = true;                  // False until the project is trusted.
  std::optional<std::string> problem;  // Why it cannot be read as a rule.
};
BOOST_DESCRIBE_STRUCT(RuleInfo, (), (list, rule, file, active, problem))

// Lists the rules that hold in a folder, with their files.
struct ListRules {
  static constexpr std::string_view name = "_tenon/permissions/list";
  std::string cwd;
  struct Result {
    std::vector<RuleInfo> rules;
  };
};
BOOST_DESCRIBE_STRUCT(ListRules, (), (cwd))
BOOST_DESCRIBE_STRUCT(ListRules::Result, (), (rules))

// Saves rules in the user's own files.
struct AddRules {
  static constexpr std::string_view name = "_tenon/permissions/add";
  std::string cwd;
  std::string list;  // allow, ask or deny.
  std::vector<std::string> rules;
  bool everywhere = false;  // Else they are for this project.
};
BOOST_DESCRIBE_STRUCT(AddRules, (), (cwd, list, rules, everywhere))

// Removes a rule from the user's own files.
struct RemoveRule {
  static constexpr std::string_view name = "_tenon/permissions/remove";
  std::string cwd;
  std::string rule;
  std::optional<std::string> list;  // Else from all.
};
BOOST_DESCRIBE_STRUCT(RemoveRule, (), (cwd, rule, list))

// Says what a new session would do with a command. Nothing is run.
struct CheckCommand {
  static constexpr std::string_view name = "_tenon/permissions/check";
  std::string cwd;
  std::string command;
  std::map<std::string, std::string> settings;  // As in session/new.
  struct Result {
    std::string verdict;  // allow, ask or refuse.
    std::string cause;    // mode, elsewhere, rule, secret or guard.
    std::string why;
    std::string sandbox;  // none, read_only or writable.
    std::string flags;    // With which it would run unasked.
  };
};
BOOST_DESCRIBE_STRUCT(CheckCommand, (), (cwd, command, settings))
BOOST_DESCRIBE_STRUCT(CheckCommand::Result, (), (verdict, cause, why, sandbox, flags))

// Shows, grants or revokes trust in a project's settings.
struct ProjectTrust {
  static constexpr std::string_view name = "_tenon/trust";
  std::string cwd;
  std::optional<bool> trust;          // Absent to change nothing.
  std::optional<std::string> digest;  // Of what the user was shown. It fails if that has changed.
  struct Result {
    std::string state;                  // needless, trusted, undecided or declined.
    std::vector<std::string> settings;  // Those that need trust, as in: mode = "auto"
    std::string digest;
  };
};
BOOST_DESCRIBE_STRUCT(ProjectTrust, (), (cwd, trust, digest))
BOOST_DESCRIBE_STRUCT(ProjectTrust::Result, (), (state, settings, digest))

}  // namespace tenon::method
