#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::tools {

// What a finished command left running.
struct Job {
  int id = 0;
  std::string command;
};

// Starts one session's commands through a small child process, started on need. Any thread may use it.
// When it is destroyed or this process dies, every process that it started ends. The destructor does not block.
class Runner {
 public:
  // `program --runner` must call runner_main.
  explicit Runner(const fs::path& /*program*/) {}

  // For the commands to come.
  void configure(Environment environment, mode_t umask);

  // Neither blocks.
  std::vector<Job> jobs();
  bool stop_job(int id);
};

// The child's side. Returns its exit status.
int runner_main();

}  // namespace tenon::tools
