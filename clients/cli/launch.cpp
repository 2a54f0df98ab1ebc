#include "clients/cli/launch.hpp"

#include <csignal>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/exec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

// The daemon gets nothing of ours: no terminal, descriptor, signal setting or variable but those that name its files.
int spawn_daemon(const std::string& program, const Home& home, int errors) {
  const std::vector<std::string> arguments{program, "--on-demand"};
  const std::vector<std::string> variables = assignments(home.variables);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);  // The mask is empty.
  return posix_spawn(nullptr, program.c_str(), &files, &attributes, c_strings(arguments).data(),
                     c_strings(variables).data());
}

// Returns what the daemon said before it was ready or gone.
std::string start_daemon(const Home& home) {
  const fs::path program = daemon_program();
  Pipe errors;
  // By way of a child that exits, so that an editor which ends our process tree does not end the shared daemon.
  const pid_t child = ::fork();
  if (child == 0) ::_exit(spawn_daemon(program, home, errors.write.get()));
  if (child < 0) throw_errno("cannot start the daemon");
  errors.write.close();
  int status = 0;
  ::waitpid(child, &status, 0);
  if (WEXITSTATUS(status) != 0) {
    errno = WEXITSTATUS(status);
    throw_errno("cannot start " + program.string());
  }
  return read_all(errors.read.get(), "the daemon's messages", 65'536);
}

}  // namespace

fs::path daemon_program() { return fs::read_symlink("/proc/self/exe").replace_filename("tenond"); }

Fd connect_or_start(const Home& home) {
  std::string said;
  for (int starts = 0;; ++starts) {
    if (Fd socket = rpc::connect_local(home.socket())) return socket;
    if (!said.empty()) throw Error(std::string(trim(said.substr(said.starts_with("tenond: ") ? 8 : 0))));
    if (starts == 3) throw Error("the daemon does not stay up; see " + home.log_file().string());
    said = start_daemon(home);
  }
}

}  // namespace tenon::cli
