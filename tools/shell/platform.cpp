#include "tools/shell/platform.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <map>

#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/exec.hpp"

namespace tenon::tools::platform {
namespace {

std::multimap<pid_t, Descendant> processes_by_parent() {
  std::multimap<pid_t, Descendant> processes;
  std::error_code error;
  for (fs::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
    if (pid <= 0) continue;
    const Fd file(::open((entry->path() / "stat").c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 256> buffer{};
    if (!file || ::read(file.get(), buffer.data(), buffer.size() - 1) <= 0) continue;

    // "pid (name) S parent group ...", where the name may hold anything.
    const std::string_view line = buffer.data();
    const std::size_t name = line.find('(') + 1;
    const std::size_t name_end = line.rfind(") ");
    if (name_end == std::string_view::npos) continue;
    char* rest = nullptr;
    const auto parent = static_cast<pid_t>(std::strtol(&buffer[name_end + 3], &rest, 10));
    const auto group = static_cast<pid_t>(std::strtol(rest, nullptr, 10));
    processes.emplace(parent, Descendant{pid, group, std::string(line.substr(name, name_end - name))});
  }
  return processes;
}

}  // namespace

pid_t spawn(std::span<const std::string> arguments, std::span<const std::string> variables,
            std::initializer_list<int> descriptors, const char* device) {
  const std::vector<char*> argv = c_strings(arguments);
  const std::vector<char*> envp = c_strings(variables);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  int target = 0;
  for (const int descriptor : descriptors) {
    if (descriptor < 0) {
      ::posix_spawn_file_actions_addopen(&actions, target++, device, O_RDWR, 0);
    } else {
      ::posix_spawn_file_actions_adddup2(&actions, descriptor, target++);
    }
  }
  ::posix_spawn_file_actions_addclosefrom_np(&actions, target);

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = ::posix_spawn(&pid, arguments.front().c_str(), &actions, &attributes, argv.data(), envp.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) throw_errno("cannot start " + arguments.front());
  return pid;
}

Terminal::Terminal() : master(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) {
  const winsize size{.ws_row = 40, .ws_col = 120};
  if (!master || ::unlockpt(master.get()) != 0 || ::ioctl(master.get(), TIOCSWINSZ, &size) != 0 ||
      ::ptsname_r(master.get(), device.data(), device.size()) != 0) {
    throw_errno("cannot make a terminal");
  }
}

void adopt_orphans(const char* name) {
  if (::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) throw_errno("cannot keep track of a command's processes");
  ::prctl(PR_SET_NAME, name);
}

bool follow_parent(pid_t parent) { return ::prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && ::getppid() == parent; }

Signals::Signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int each : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) ::sigaddset(&signals, each);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  descriptor_ = Fd(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!descriptor_) throw_errno("cannot watch for signals");
}

bool Signals::asked_to_end() {
  std::array<signalfd_siginfo, 4> arrived{};  // Each of the four is pending once at most.
  if (::read(descriptor_.get(), arrived.data(), sizeof arrived) > 0) {
    for (const signalfd_siginfo& each : arrived) asked_ |= each.ssi_signo != 0 && each.ssi_signo != SIGCHLD;
  }
  return asked_;
}

std::vector<Descendant> descendants(const std::function<bool(pid_t)>& spared) {
  std::multimap<pid_t, Descendant> processes = processes_by_parent();
  std::vector<Descendant> found;
  const auto add_children = [&](pid_t parent) {
    while (auto child = processes.extract(parent)) {
      if (!spared || !spared(child.mapped().pid)) found.push_back(std::move(child.mapped()));
    }
  };
  add_children(::getpid());
  for (std::size_t next = 0; next < found.size(); ++next) add_children(found[next].pid);
  return found;
}

}  // namespace tenon::tools::platform
