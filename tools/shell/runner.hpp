#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"
#include "tools/shell/process.hpp"

namespace tenon::tools {

// What a finished command left running.
struct Job {
  int id = 0;
  std::string command;
  int pid = 0;                         // As the session's commands see it. SIGTERM to it ends the whole job.
  std::vector<std::string> processes;  // Their names when it became a job. Any bytes.
  bool confined = false;
};

struct Command {
  std::vector<std::string> arguments;  // The first is the program's path.
  fs::path folder;
  Environment variables;         // These replace the session's.
  bool separate_errors = false;  // Otherwise they are part of the output.
};

// Starts one session's commands through a small child process, started on need. Any thread may use it.
// When it is destroyed or this process dies, every process that it started ends. The destructor does not block.
class Runner {
 public:
  // `program --runner` must call runner_main.
  explicit Runner(fs::path program);
  ~Runner();

  // For the commands to come.
  void configure(Environment environment, mode_t umask);

  // Looks on the session's PATH, then in the system's usual folders.
  std::optional<fs::path> find_program(std::string_view name);

  // Its input is empty. Throws Error.
  Process start(const Command& command);

  // Lets a process run on as a job, whose further output is discarded. Nothing if it is gone by then.
  std::optional<Job> keep(Process& process, std::string command);

  // Neither blocks.
  std::vector<Job> jobs();
  bool stop_job(int id);

  // Gets what the model and the user should hear of a job's end, on any thread. Set it before the first command.
  std::function<void(std::string report)> on_job_end;

 private:
  struct KeptJob {
    Job job;
    Fd control;
  };

  std::vector<std::string> request_for(const Command& command);
  void start_child();
  void release_child() noexcept;
  void forget_finished_jobs();

  const fs::path program_;

  std::mutex child_mutex_;  // Held while sending, which may block.
  pid_t child_ = 0;
  Fd socket_;

  std::mutex mutex_;
  Environment environment_;
  mode_t umask_ = 022;
  std::vector<KeptJob> jobs_;
  int last_job_ = 0;
};

// The child's side. Returns its exit status.
int runner_main();

}  // namespace tenon::tools
