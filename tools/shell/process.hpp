#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

using Clock = std::chrono::steady_clock;

enum class Input : char { none, pipe, terminal };

// The way to type into a command.
class Keyboard {
 public:
  Keyboard() = default;
  Keyboard(Input input, std::vector<Fd> ends);

  // Never blocks. Ctrl-D ends a pipe's input, as it does a terminal's. Throws Error.
  void type(std::string text);
  // Its terminal reads a line without showing it. Line editors turn the echo off too, but read by the key.
  bool is_secret() const;
  // Gives up a pipe's end, for input of any length. A write to it fails once the command has gone.
  Fd release();

 private:
  Input input_ = Input::none;
  std::vector<Fd> ends_;  // The first is written to. A pipe's other end is held, so that no write raises SIGPIPE.
};

// The daemon's end of a command that a Runner started. Dropping it ends the command and all that it started.
class Process {
 public:
  // What has arrived. Whoever waits takes it away, or it piles up.
  std::string output;
  std::string errors;  // Only with Command::separate_errors.
  Keyboard keyboard;

  // Blocks until something happens. False if the deadline passed or `stop` fired. Throws Error if it did not start.
  // A confined command can make files only while somebody waits.
  bool wait(Clock::time_point deadline, const std::stop_token& stop = {});

  // Leaves its output unread until then.
  void rest_until(Clock::time_point time) { rest_ = time; }

  // As from waitpid, once the command itself has exited. All that it wrote has arrived by then.
  std::optional<int> status() const { return status_; }

  // No process of the command is left. If there is no status, it was ended or its supervisor was killed.
  bool gone() const { return !control_; }

  // Starts to end every process of the command. Wait until it is gone, which takes about a second at worst.
  void end();

  struct Census {
    int supervisor = 0;
    std::vector<std::string> names;
  };
  // Nothing if nothing runs.
  std::optional<Census> census();

 private:
  friend class Runner;

  void take_report();

  Input input_ = Input::none;  // That is yet to be handed over.
  Fd control_, output_pipe_, error_pipe_;
  Pipe alarm_;  // A stop request writes to it.
  Clock::time_point rest_;
  std::optional<int> status_;
  std::optional<Census> census_;

  std::shared_ptr<const void> sandbox_;  // It lasts as long as anything runs in it.
  Fd guard_;
  std::function<bool(const fs::path&)> may_make_;
};

// Such as "Exit status 2".
std::string describe_status(int status);

}  // namespace tenon::tools
