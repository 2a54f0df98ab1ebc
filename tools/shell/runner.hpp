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

struct Confinement;
struct Container;
class Jobs;

// A command in the background, or what a finished one left running.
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
  Input input = Input::none;
  std::shared_ptr<const Confinement> confinement;  // To run it in the sandbox.
  std::shared_ptr<const Container> container;      // Or there.
};

// Starts one session's commands through a small child process, started on need. Any thread may use it.
// When it is destroyed or this process dies, every process that it started ends. The destructor does not block.
class Runner {
 public:
  // `program --runner` must call runner_main.
  explicit Runner(fs::path program = "/proc/self/exe");
  ~Runner();

  // For the commands to come.
  void configure(Environment environment, mode_t umask, std::shared_ptr<const Container> container = {});

  // Where the agent's own commands belong, if not on this machine.
  std::shared_ptr<const Container> container();

  const fs::path& program() const { return program_; }

  // Looks on the session's PATH, then in the system's usual folders. One in `project`, where a confined command may
  // have put it, is the last resort.
  std::optional<fs::path> find_program(std::string_view name, const fs::path& project = {});

  // Throws Error, or Cancelled while the sandbox is made ready.
  Process start(const Command& command, const std::stop_token& stop = {});

  // Hides from confined jobs what has come to need it since the last confined command. Blocks, and throws as start
  // does.
  void renew_sandbox(const std::stop_token& stop);

  // Makes TCP sockets of a given family on the sandbox's own loopback. It may outlive the runner, and gives no socket
  // where there is no such loopback. Both may block.
  using MakeSocket = std::function<Fd(int family)>;
  MakeSocket sandbox_sockets();

  const std::shared_ptr<Jobs>& job_table() const { return jobs_; }

  // Neither blocks.
  std::vector<Job> jobs();
  bool stop_job(int id);

  // Gets what the model and the user should hear of a job's end, on any thread. Set it before the first command.
  std::function<void(std::string report)> on_job_end;

 private:
  struct Child;

  std::shared_ptr<Child> start_child(const Confinement* confinement, const Environment& environment) const;
  std::shared_ptr<Child> start_child(const Container& container, const Environment& environment,
                                     const std::stop_token& stop);

  const fs::path program_;
  const std::shared_ptr<Jobs> jobs_;

  std::mutex child_mutex_;  // Held while sending, which may block.
  std::shared_ptr<Child> bare_, confined_;
  std::mutex contained_mutex_;  // Apart, as an image may take minutes to pull.
  std::shared_ptr<Child> contained_;

  std::mutex mutex_;
  std::shared_ptr<const Environment> environment_;
  mode_t umask_ = 022;
  std::shared_ptr<const Container> container_;
  std::shared_ptr<const Confinement> last_confinement_;
};

// The child's side, on standard input or, in a container, at `socket`. Returns its exit status.
int runner_main(const fs::path& socket = {});

}  // namespace tenon::tools
