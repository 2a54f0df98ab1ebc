#include "tests/support/harness/process.hpp"

#include <array>
#include <csignal>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {
namespace {

std::vector<char*> pointers(const std::vector<std::string>& strings) {
  std::vector<char*> list(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) list[i] = const_cast<char*>(strings[i].c_str());
  return list;
}

// Other threads may hold locks, so from fork to exec there are only system calls.
pid_t spawn(const std::vector<std::string>& command, const Shell& shell, std::array<int, 3> streams) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : shell.env) variables.push_back(fmt::format("{}={}", name, value));
  const std::vector<char*> argv = pointers(command), envp = pointers(variables);

  const pid_t pid = ::fork();
  if (pid < 0) throw_errno("cannot fork");
  if (pid > 0) return pid;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::setsid();
  ::umask(shell.umask);
  for (const int number : {SIGPIPE, SIGINT}) std::signal(number, SIG_DFL);
  for (int fd = 0; fd < 3; ++fd) ::dup2(streams[fd], fd);
  if (shell.terminal) ::ioctl(STDIN_FILENO, TIOCSCTTY, 0);
  if (::chdir(shell.cwd.c_str()) == 0) ::execve(argv[0], argv.data(), envp.data());
  ::_exit(127);
}

// Closes `fd` at its end.
void read_ready(Fd& fd, std::string& text) {
  pollfd state{fd.get(), POLLIN};
  if (::poll(&state, 1, 0) != 1) return;
  std::array<char, 65'536> bytes;
  const ssize_t count = ::read(fd.get(), bytes.data(), bytes.size());
  if (count <= 0) return fd.close();
  text.append(bytes.data(), count);
}

}  // namespace

void wait_readable(const std::vector<int>& fds, std::string_view what) {
  std::vector<pollfd> watched(fds.size());
  for (std::size_t i = 0; i < fds.size(); ++i) watched[i] = {fds[i], POLLIN};
  if (::poll(watched.data(), watched.size(), std::chrono::milliseconds(patience).count()) <= 0) {
    throw Error(fmt::format("gave up waiting for {}", what));
  }
}

Fd watch_process(pid_t pid) { return Fd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))); }

Process::Process(const std::vector<std::string>& command, const Shell& shell) {
  std::signal(SIGPIPE, SIG_IGN);
  if (shell.terminal) {
    out_ = Fd(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    if (!out_ || ::unlockpt(out_.get()) != 0) throw_errno("cannot make a terminal");
    in_ = Fd(::fcntl(out_.get(), F_DUPFD_CLOEXEC, 0));
    const Fd terminal(::open(::ptsname(out_.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
    pid_ = spawn(command, shell, {terminal.get(), terminal.get(), terminal.get()});
    return;
  }
  Pipe in, out, err;
  pid_ = spawn(command, shell, {in.read.get(), out.write.get(), err.write.get()});
  in_ = std::move(in.write);
  out_ = std::move(out.read);
  err_ = std::move(err.read);
}

Process::~Process() {
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Process::type(std::string_view text) const {
  if (!write_all(in_.get(), text)) throw_errno("cannot write to the process");
}

bool Process::read_some(std::string_view what) {
  if (!out_ && !err_) return false;
  wait_readable({out_.get(), err_.get()},
                fmt::format("{}, after:\n{}{}", what, tail(outcome_.out, 10'000), tail(outcome_.err, 10'000)));
  read_ready(out_, outcome_.out);
  read_ready(err_, outcome_.err);
  return true;
}

void Process::wait_for(std::string_view text) {
  while (outcome_.out.find(text, awaited_) == std::string::npos) {
    if (!read_some(text)) throw Error(fmt::format("no \"{}\" came in:\n{}{}", text, outcome_.out, outcome_.err));
  }
  awaited_ = outcome_.out.find(text, awaited_) + text.size();
}

Outcome Process::finish() {
  while (read_some("the end of its output")) continue;
  wait_readable({watch_process(pid_).get()}, "the process to end");
  int status = 0;
  ::waitpid(std::exchange(pid_, 0), &status, 0);
  outcome_.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return outcome_;
}

}  // namespace tenon::test
