#pragma once

#include "tools/shell/runner.hpp"

namespace tenon::tools {

// How `Service::run` begins for a program that has ended by itself.
inline constexpr std::string_view process_ended = "its program ended";

// A program that serves the daemon on its standard input and output. It runs below a runner of its own, which ends it
// and all its children when the daemon goes.
struct Service {
  std::vector<std::string> command;  // A name without a slash is looked for on the PATH.
  fs::path folder;
  Environment environment;
  mode_t umask = 022;
  std::shared_ptr<const Confinement> confinement;

  std::function<void(Fd input)> on_start;
  std::function<void(std::string_view bytes)> on_output;

  // Blocks for as long as it runs, and returns why it ended. To end it, close its input and fire `closing`.
  std::string run(const std::stop_token& closing) const;
};

}  // namespace tenon::tools
