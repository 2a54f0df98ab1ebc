// A program that is given all its input at once, and waited for.
#pragma once

#include "tools/shell/runner.hpp"

namespace tenon::tools {

struct Exit {
  std::optional<int> code;  // Absent if it did not exit by itself.
  std::string failure;      // Empty for the code 0. Else what became of it, as in "exited with status 1".
  std::string output;
  std::string errors;
  std::shared_ptr<Process> left;  // What it started and left running, which ends when this is dropped.
};

struct Patience {
  std::chrono::duration<double> limit;
  std::function<void()> when_slow;  // Called after a few seconds, if it is set.
  std::size_t max_printed = std::size_t{16} << 20;
};

// As Runner::find_program. Throws Error, naming the package to install, if there is none.
fs::path require_program(Runner& runner, std::string_view name, std::string_view package, const fs::path& project = {});

// Blocks. Throws Cancelled, once all that it started has ended.
Exit run_to_end(Runner& runner, Command command, std::string input, const Patience& patience,
                const std::stop_token& stop);

// Throws away what it prints until it is gone, the deadline has passed or `stop` fires.
void outwait(Process& process, Clock::time_point deadline, const std::stop_token& stop = {});

}  // namespace tenon::tools
