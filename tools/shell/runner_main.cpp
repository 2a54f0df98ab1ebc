// The runner's process, and the supervisor that it forks for each command:
//
//   daemon ── runner ─┬─ supervisor ── command ── ...
//                     └─ supervisor ── what a finished command left running
//
// Both adopt orphans. So whatever a command starts stays below its supervisor, where it can be told from other
// commands' processes, and falls to the runner if the supervisor is killed. Each ends its processes if the other dies.
#include <chrono>
#include <csignal>
#include <map>
#include <set>

#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/exec.hpp"
#include "tools/shell/channel.hpp"
#include "tools/shell/enclosure.hpp"
#include "tools/shell/platform.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::tools {
namespace {

using namespace std::chrono_literals;
using platform::Signals;

// Signals whole groups, which no fork can outrun. Commands have process sessions of their own, so their groups hold
// nothing else.
void signal_all(const std::vector<platform::Descendant>& processes, int signal) {
  const pid_t own_group = ::getpgrp();
  std::set<pid_t> targets;
  for (const auto& each : processes) targets.insert(each.group > 1 && each.group != own_group ? -each.group : each.pid);
  for (const pid_t target : targets) ::kill(target, signal);
}

// Asks, then kills. It gives up on what cannot be killed, such as another user's process.
void end_descendants(Signals& signals, const std::function<void()>& reap,
                     const std::function<bool(pid_t)>& spared = {}) {
  const auto start = Clock::now();
  for (bool first = true; Clock::now() < start + 3s; first = false) {
    reap();
    const auto processes = platform::descendants(spared);
    if (processes.empty()) return;
    if (first) {
      signal_all(processes, SIGTERM);
      signal_all(processes, SIGCONT);
    } else if (Clock::now() >= start + 1s) {
      signal_all(processes, SIGKILL);
    }
    pollfd change{signals.descriptor(), POLLIN};
    if (::poll(&change, 1, 50) > 0) signals.asked_to_end();
  }
}

// A socket stays in the network in which it was made.
void hand_over_socket(const Message& request) {
  const Fd made(::socket(request.number(1), SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (made) send_message(request.descriptors[0], {word::socket}, {made.get()});
}

class Supervisor {
 public:
  Supervisor(Signals& signals, Fd control) : signals_(signals), control_(std::move(control)) {}

  void run(Message request, const std::optional<Enclosure>& enclosure) {
    try {
      if (const Fd guard = enclosure ? enclosure->enter() : Fd()) send_message(control_, {word::guard}, {guard.get()});
      start(request);
    } catch (const Error& error) {
      send_message(control_, {word::failed, error.what()});
      return;
    }
    request.descriptors.clear();
    if (!watch()) end_descendants(signals_, [this] { reap(); });
  }

 private:
  void start(const Message& request) {
    platform::adopt_orphans("tenon-job");
    if (::chdir(request.fields[0].c_str()) != 0) throw_errno("cannot enter the folder " + request.fields[0]);
    ::umask(request.number(1));
    const auto rest = std::span(request.fields).subspan(4);
    const auto arguments = rest.first(request.number(3)), variables = rest.subspan(arguments.size());
    const auto input = static_cast<Input>(request.number(2));
    const int output = request.descriptors[1].get(), errors = request.descriptors[2].get();
    if (input == Input::terminal) {
      const platform::Terminal terminal;
      command_ = platform::spawn(arguments, variables, {-1, -1, -1}, terminal.device.data());
      send_message(control_, {word::input}, {terminal.master.get()});
    } else if (input == Input::pipe) {
      const Pipe pipe;
      command_ = platform::spawn(arguments, variables, {pipe.read.get(), output, errors});
      send_message(control_, {word::input}, {pipe.write.get(), pipe.read.get()});
    } else {
      command_ = platform::spawn(arguments, variables, {-1, output, errors});
    }
  }

  // True when nothing is left. False when what is left must be ended.
  bool watch() {
    while (true) {
      std::array<pollfd, 2> inputs{{{signals_.descriptor(), POLLIN}, {control_.get(), POLLIN}}};
      ::poll(inputs.data(), inputs.size(), -1);
      if (inputs[0].revents != 0) {
        if (signals_.asked_to_end()) return false;
        const bool any_left = reap();
        if (const auto status = std::exchange(status_, std::nullopt)) {
          send_message(control_, {any_left ? word::lingering : word::finished, std::to_string(*status)});
        }
        if (!any_left) return true;
      }
      if (inputs[1].revents != 0 && !answer()) return false;
    }
  }

  // Whether any process is left.
  bool reap() {
    for (int status = 0;;) {
      const pid_t pid = ::waitpid(-1, &status, WNOHANG);
      if (pid <= 0) return pid == 0;
      if (pid != command_) continue;
      status_ = status;
      command_ = 0;
    }
  }

  bool answer() {
    if (!receive_message(control_)) return false;
    std::vector<std::string> fields{word::running, std::to_string(::getpid())};
    for (auto& each : platform::descendants()) fields.push_back(std::move(each.name));
    send_message(control_, fields);
    return true;
  }

  Signals& signals_;
  Fd control_;
  pid_t command_ = 0;
  std::optional<int> status_;  // Until it is reported.
};

class ForkServer {
 public:
  void run() {
    while (true) {
      std::array<pollfd, 2> inputs{{{signals_.descriptor(), POLLIN}, {daemon_.get(), POLLIN}}};
      ::poll(inputs.data(), inputs.size(), -1);
      if (inputs[0].revents != 0) {
        signals_.asked_to_end();
        reap();
        if (!bereft_.empty()) end_all_but([this](pid_t pid) { return supervisors_.contains(pid); });
        if (signals_.asked_to_end()) break;
      }
      if (inputs[1].revents != 0) {
        auto request = receive_message(daemon_);
        if (!request) break;
        if (request->descriptors.empty()) obey(*request);
        if (request->descriptors.size() == 1) hand_over_socket(*request);
        if (request->descriptors.size() == 3) fork_supervisor(std::move(*request));
      }
    }
    daemon_.close();
    end_all_but({});
  }

 private:
  void obey(const Message& message) {
    const auto orders = std::span(message.fields).subspan(1);
    try {
      trouble_.clear();
      if (message.fields[0] == word::enclose) enclosure_.emplace(orders);
      if (message.fields[0] == word::prepare && enclosure_) enclosure_->prepare(orders);
    } catch (const Error& error) {
      trouble_ = error.what();
    }
    if (message.fields[0] == word::enclose) send_message(daemon_, {enclosure_ ? word::ready : word::failed, trouble_});
  }

  void fork_supervisor(Message request) {
    Fd control = std::move(request.descriptors[0]);
    if (!trouble_.empty()) return static_cast<void>(send_message(control, {word::failed, trouble_}));
    const pid_t pid = ::fork();
    if (pid == 0) {
      daemon_.close();
      supervisors_.clear();
      if (platform::follow_parent(self_)) Supervisor(signals_, std::move(control)).run(std::move(request), enclosure_);
      if (::getppid() == self_) ::kill(self_, SIGCONT);  // In case the command stopped it.
      ::_exit(0);
    }
    if (pid > 0) {
      supervisors_.emplace(pid, std::move(control));
    } else {
      send_message(control, {word::failed, "cannot start a process: there are too many, or memory is short"});
    }
  }

  void reap() {
    int status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0;) {
      if (WIFSTOPPED(status)) {
        ::kill(pid, SIGCONT);
      } else if (auto supervisor = supervisors_.extract(pid); supervisor && status != 0) {
        bereft_.push_back(std::move(supervisor.mapped()));
      }
    }
  }

  void end_all_but(const std::function<bool(pid_t)>& spared) {
    end_descendants(signals_, [this] { reap(); }, spared);
    bereft_.clear();
  }

  const pid_t self_ = ::getpid();
  Fd daemon_{STDIN_FILENO};
  Signals signals_;
  std::optional<Enclosure> enclosure_;
  std::string trouble_;  // Why the next command cannot be confined.
  // The runner holds each control socket too, so that the daemon sees it close only when all processes are gone.
  std::map<pid_t, Fd> supervisors_;
  std::vector<Fd> bereft_;  // Those of supervisors that were killed.
};

}  // namespace

int runner_main(const fs::path& socket) {
  if (!socket.empty()) {
    const Fd daemon = rpc::connect_local(socket);
    std::vector<std::string> hello = assignments(current_environment());
    hello.insert(hello.begin(), word::ready);
    if (!send_message(daemon, hello) || ::dup2(daemon.get(), STDIN_FILENO) < 0) throw_errno("cannot reach the daemon");
  }
  try {
    platform::adopt_orphans("tenon-runner");
    fs::current_path("/");
    ForkServer().run();
    return 0;
  } catch (const std::exception&) {
    return 1;  // The daemon sees the socket close, and says so.
  }
}

}  // namespace tenon::tools
