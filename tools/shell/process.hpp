#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

using Clock = std::chrono::steady_clock;

// The daemon's end of a command that a Runner started. Dropping it ends the command and all that it started.
class Process {
 public:
  // What has arrived. Whoever waits takes it away, or it piles up.
  std::string output;
  std::string errors;  // Only with Command::separate_errors.

  // Blocks until something happens. False if the deadline passed or `stop` fired. Throws Error if it did not start.
  bool wait(Clock::time_point deadline, const std::stop_token& stop = {});

  // As from waitpid, once the command itself has exited. All that it wrote has arrived by then.
  std::optional<int> status() const { return status_; }

  // No process of the command is left. If there is no status, it was ended or its supervisor was killed.
  bool gone() const { return !control_; }

  // Starts to end every process of the command. Wait until it is gone, which takes about a second at worst.
  void end();

 private:
  friend class Runner;

  void take_report();
  // Learns what is running, and leaves the output to the supervisor. False if nothing runs.
  bool hand_over();

  Fd control_, output_pipe_, error_pipe_;
  Pipe alarm_;  // A stop request writes to it.
  std::optional<int> status_;
  int supervisor_ = 0;              // Known once it has said what is running.
  std::vector<std::string> names_;  // Of what is running.
};

}  // namespace tenon::tools
