// A command of `tenon`, as data. main.cpp turns these into the command line and its help.
#pragma once

#include <optional>
#include <vector>

#include "protocol/types/home.hpp"

namespace tenon::cli {

// What the user gave, by each parameter's first name, such as "SESSION" or "--json".
struct Given {
  bool has(std::string_view name) const { return values.contains(name); }
  std::optional<std::string> text(std::string_view name) const;
  std::vector<std::string> all(std::string_view name) const;
  std::optional<int> number(std::string_view name, int least, int most) const;  // Throws BadInput.

  std::map<std::string, std::vector<std::string>, std::less<>> values;
};

enum class Times : char { optional, required, many };

struct Parameter {
  std::string name;  // "SESSION" is given by position; "--continue,-c" by either name.
  std::string help;
  std::string value;  // What to call an option's value. An option without one is a flag.
  Times times = Times::optional;
  std::vector<std::string> choices;
};

inline Parameter json_flag() { return {"--json", "Print JSON"}; }

struct Command {
  std::string path;  // Such as "memory add", which comes after "memory".
  std::string help;
  int (*action)(const Home&, const Given&) = nullptr;  // Returns the exit status. Null if a command must follow.
  std::vector<Parameter> parameters;
};

using Commands = std::vector<Command>;

// In the order of the help.
Commands all_commands();
// Those whose path starts with this word. They must be in one file.
Commands commands_under(std::string_view word);

// Each is in the file of that name.
Commands auth_commands();
Commands batch_commands();
Commands cron_commands();
Commands daemon_commands();
Commands gateway_commands();
Commands job_commands();
Commands library_commands();
Commands mcp_commands();
Commands memory_commands();
Commands model_commands();
Commands permission_commands();
Commands plugin_commands();
Commands run_commands();
Commands session_commands();
Commands settings_commands();
Commands skill_commands();
Commands undo_commands();
Commands upkeep_commands();
Commands usage_commands();
Commands web_commands();

}  // namespace tenon::cli
