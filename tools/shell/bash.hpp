#pragma once

#include "tools/shell/process.hpp"
#include "tools/tool.hpp"

namespace tenon::tools {

struct Bash {
  static constexpr std::string_view name = "bash";
  static constexpr std::string_view description =
      "Run a shell command, with no input. Each call starts afresh in the project folder: cd and variables do not "
      "carry over. Its /tmp may be private. Long output keeps its start and end. To read, find or edit files, use "
      "those tools.";

  std::string command;
  Arg<std::optional<std::string>, "Folder to run in"> workdir;
  Arg<std::optional<double>, "Seconds: 120 by default, 3600 at most"> timeout;
  Arg<std::optional<bool>, "Leave it running as a job, as for a server"> background;
  Arg<std::optional<bool>, "Give it a terminal, for a job to type into"> terminal;
  Arg<std::optional<bool>, "Ask to run outside the sandbox, as for the network or git commit"> outside;

  Intent intent() const;
  ToolResult run(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Bash, (), (command, workdir, timeout, background, terminal, outside))

// How long a model means to wait.
Clock::duration time_limit(std::optional<double> seconds);

}  // namespace tenon::tools
