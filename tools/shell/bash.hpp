#pragma once

#include "tools/shell/process.hpp"
#include "tools/tool.hpp"

namespace tenon::tools {

struct Bash {
  static constexpr std::string_view name = "bash";
  static constexpr std::string_view description =
      "Run a shell command, with no input or terminal. Each call starts afresh in the project folder: cd and variables "
      "do not carry over. Long output keeps its start and end. To read, find or edit files, use those tools.";

  std::string command;
  Arg<std::optional<std::string>, "Folder to run in"> workdir;
  Arg<std::optional<double>, "Seconds: 120 by default, 3600 at most"> timeout;
  Arg<std::optional<bool>, "Leave it running, as for a server. Redirect its output to a file to read later"> background;

  Intent intent() const;
  ToolResult run(Context& context) const;

  std::chrono::duration<double> time_limit() const;
};
BOOST_DESCRIBE_STRUCT(Bash, (), (command, workdir, timeout, background))

}  // namespace tenon::tools
