// A program that is given all its input at once, and waited for.
#pragma once

#include "tools/shell/runner.hpp"

namespace tenon::hooks {

struct Exit {
  std::optional<int> code;  // Absent if it did not exit by itself.
  std::string failure;      // Empty for the code 0. Else what became of it, as in "exited with status 1".
  std::string output;
  std::string errors;
  std::shared_ptr<tools::Process> left;  // What it started and left running, which ends when this is dropped.
};

struct Patience {
  std::chrono::duration<double> limit;
  std::function<void()> when_slow;  // Called after a few seconds, if it is set.
};

// Blocks. Throws Cancelled, once all that it started has ended.
Exit run_to_end(tools::Runner& runner, tools::Command command, std::string input, const Patience& patience,
                const std::stop_token& stop);

// Throws away what it prints until it is gone, the deadline has passed or `stop` fires.
void outwait(tools::Process& process, tools::Clock::time_point deadline, const std::stop_token& stop = {});

}  // namespace tenon::hooks
