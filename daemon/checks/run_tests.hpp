#pragma once

#include "daemon/agent/call_host.hpp"

namespace tenon::checks {

// Each command is a call of bash, so that it is judged, confined and undone as one.
struct RunTests {
  static constexpr std::string_view name = "run_tests";
  static constexpr std::string_view description =
      "Find and run the project's build, type check, linter and tests, and get the failures without the noise.";

  Arg<std::optional<std::string>, "To run this in their place, such as one test"> command;
  Arg<std::optional<std::string>, "The folder of a package, in place of the project's"> workdir;
  Arg<std::optional<double>, "Seconds for each command: 600 by default"> timeout;
  Arg<std::optional<bool>, "Ask to run outside the sandbox, as for the network"> outside;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
  ToolResult run_in(session::Session& session, const agent::CallRules& rules) const;  // On a worker.
};
BOOST_DESCRIBE_STRUCT(RunTests, (), (command, workdir, timeout, outside))

}  // namespace tenon::checks
