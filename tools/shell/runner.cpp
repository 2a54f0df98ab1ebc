#include "tools/shell/runner.hpp"

#include <algorithm>
#include <cerrno>
#include <thread>

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/channel.hpp"
#include "tools/shell/container.hpp"
#include "tools/shell/jobs.hpp"
#include "tools/shell/platform.hpp"
#include "tools/shell/sandbox.hpp"

namespace tenon::tools {
namespace {

std::vector<std::string> request_for(const Command& command, const Environment& environment, mode_t umask) {
  std::vector<std::string> fields{command.folder, std::to_string(umask),
                                  std::to_string(static_cast<int>(command.input)),
                                  std::to_string(command.arguments.size())};
  fields.insert(fields.end(), command.arguments.begin(), command.arguments.end());
  if (std::ranges::any_of(fields, [](const std::string& field) { return field.find('\0') != std::string::npos; })) {
    throw BadInput("a command, pattern or path cannot hold a NUL character; write it as an escape, such as \\x00");
  }
  const auto add = [&](const auto& entry) { fields.push_back(entry.first + '=' + entry.second); };
  for (const auto& entry : environment) {
    if (!command.variables.contains(entry.first)) add(entry);
  }
  std::ranges::for_each(command.variables, add);
  return fields;
}

// Sends a command to `child`, or to a new one if there is none, or it has gone or does not fit. Returns the one that
// took it.
template <class Child, class Start, class Send>
std::shared_ptr<Child> hand_over(std::mutex& mutex, std::shared_ptr<Child>& child, Start start, Send send) {
  const std::scoped_lock lock(mutex);
  if (child && send(*child)) return child;
  child = start();
  if (!send(*child)) throw_errno("cannot reach the process that starts commands");
  return child;
}

}  // namespace

struct Runner::Child {
  // It ends its processes when the socket closes. That may take a second, so a thread waits for it.
  ~Child() {
    socket.close();
    if (pid == 0) return;
    const auto reap = [child = pid](int options) {
      while (::waitpid(child, nullptr, options) < 0 && errno == EINTR) continue;
    };
    try {
      std::thread([reap, freed_there = std::move(sandbox), closed_there = std::move(engine_errors)] {
        reap(0);
      }).detach();
    } catch (const std::exception&) {
      reap(WNOHANG);
    }
  }

  pid_t pid = 0;
  Fd socket;
  std::mutex writing;  // To a sandbox's socket.
  std::unique_ptr<Sandbox> sandbox;
  bool has_own_network = false;
  Container container;
  Environment variables;  // In there.
  Fd engine_errors;
};

Runner::Runner(fs::path program)
    : program_(std::move(program)),
      jobs_(std::make_shared<Jobs>([this](std::string report) {
        if (on_job_end) on_job_end(std::move(report));
      })),
      environment_(std::make_shared<Environment>()) {}

Runner::~Runner() { jobs_->close(); }

std::shared_ptr<const Container> Runner::container() {
  const std::scoped_lock lock(mutex_);
  return container_;
}

void Runner::configure(Environment environment, mode_t umask, std::shared_ptr<const Container> container) {
  const std::scoped_lock lock(mutex_);
  container_ = std::move(container);
  environment_ = std::make_shared<Environment>(std::move(environment));
  umask_ = umask;
}

std::optional<fs::path> Runner::find_program(std::string_view name, const fs::path& project) {
  std::unique_lock lock(mutex_);
  const std::string folders = variable(*environment_, "PATH") + ":/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin:";
  lock.unlock();
  std::optional<fs::path> last_resort;
  for (std::size_t at = 0; at < folders.size(); at = folders.find(':', at) + 1) {
    if (folders[at] != '/') continue;  // A relative entry would let a project choose the program.
    fs::path path = fs::path(folders.substr(at, folders.find(':', at) - at)) / name;
    std::error_code ignored;
    if (::access(path.c_str(), X_OK) != 0 || !fs::is_regular_file(path, ignored)) continue;
    if (project.empty() || !is_inside(fs::canonical(path.parent_path(), ignored), project)) return path;
    if (!last_resort) last_resort = std::move(path);
  }
  return last_resort;
}

Process Runner::start(const Command& command, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const Environment> environment = environment_;
  const mode_t umask = umask_;
  if (command.confinement) last_confinement_ = command.confinement;
  lock.unlock();

  Process process;
  {
    rpc::SocketPair control;
    Pipe output;
    std::optional<Pipe> errors;
    if (command.separate_errors) errors.emplace();
    const std::vector<int> ends{control.theirs.get(), output.write.get(), (errors ? *errors : output).write.get()};
    process.input_ = command.input;
    process.control_ = std::move(control.ours);
    process.output_pipe_ = std::move(output.read);
    if (errors) process.error_pipe_ = std::move(errors->read);

    if (command.container) {
      process.sandbox_ = hand_over(
          contained_mutex_, contained_, [&] { return start_child(*command.container, *environment, stop); },
          [&](const Child& child) {
            return child.container == *command.container &&
                   send_message(child.socket, request_for(command, child.variables, umask), ends);
          });
    } else if (command.confinement) {
      process.sandbox_ = hand_over(
          child_mutex_, confined_, [&] { return start_child(command.confinement.get(), *environment); },
          [&](Child& child) {
            if (!child.sandbox->serves(*command.confinement)) return false;
            Sandbox::Terms terms = child.sandbox->terms(*command.confinement, *environment, stop);
            process.may_make_ = std::move(terms.may_make);
            const std::scoped_lock writing(child.writing);
            return send_message(child.socket, terms.orders) &&
                   send_message(child.socket, request_for(command, terms.environment, umask), ends);
          });
    } else {
      hand_over(
          child_mutex_, bare_, [&] { return start_child(nullptr, *environment); },
          [&](const Child& child) {
            return send_message(child.socket, request_for(command, *environment, umask), ends);
          });
    }
  }
  while (process.input_ != Input::none && !process.gone()) process.take_report();
  return process;
}

void Runner::renew_sandbox(const std::stop_token& stop) {
  if (std::ranges::none_of(jobs(), &Job::confined)) return;
  std::unique_lock lock(mutex_);
  const Command nothing{.arguments = {"/bin/sh", "-c", ":"}, .folder = "/", .confinement = last_confinement_};
  lock.unlock();
  Process process = start(nothing, stop);
  while (!process.gone() && !stop.stop_requested()) process.wait(Clock::time_point::max(), stop);
  if (stop.stop_requested()) throw Cancelled();
}

Runner::MakeSocket Runner::sandbox_sockets() {
  const std::scoped_lock lock(child_mutex_);
  return [weak = std::weak_ptr(confined_)](int family) {
    const std::shared_ptr<Child> child = weak.lock();
    if (!child || !child->has_own_network) return Fd();
    rpc::SocketPair pair;
    {
      const std::scoped_lock writing(child->writing);
      send_message(child->socket, {word::socket, std::to_string(family)}, {pair.theirs.get()});
    }
    pair.theirs.close();
    std::optional<Message> answer = receive_message(pair.ours);
    return answer && !answer->descriptors.empty() ? std::move(answer->descriptors[0]) : Fd();
  };
}

std::vector<Job> Runner::jobs() { return jobs_->running(false); }

bool Runner::stop_job(int id) { return jobs_->stop(id); }

std::shared_ptr<Runner::Child> Runner::start_child(const Confinement* confinement,
                                                   const Environment& environment) const {
  auto child = std::make_shared<Child>();
  rpc::SocketPair pair;
  child->socket = std::move(pair.ours);
  if (confinement == nullptr) {
    const std::array<std::string, 2> arguments{program_, "--runner"};
    child->pid = platform::spawn(arguments, {}, {pair.theirs.get(), -1, -1});
    return child;
  }

  // By its descriptor, as its file may be hidden in there, or have been replaced by an upgrade.
  const Fd program(::open(program_.c_str(), O_PATH | O_CLOEXEC));
  if (!program) throw_errno("cannot start " + program_.string());
  Pipe errors;
  child->sandbox = std::make_unique<Sandbox>(*confinement, environment);
  child->has_own_network = !confinement->network;
  child->pid = platform::spawn(child->sandbox->launch({"/proc/self/fd/3", "--runner"}), {},
                               {pair.theirs.get(), -1, errors.write.get(), program.get()});
  pair.theirs.close();
  errors.write.close();
  send_message(child->socket, child->sandbox->first_orders());
  const std::optional<Message> answer = receive_message(child->socket);
  if (!answer) throw Error("the sandbox did not start: " + summary(read_all(errors.read.get(), "why", 1 << 16), 300));
  if (answer->fields[0] != word::ready) throw Error(answer->fields.at(1));
  return child;
}

std::shared_ptr<Runner::Child> Runner::start_child(const Container& container, const Environment& environment,
                                                   const std::stop_token& stop) {
  std::optional<fs::path> engine = container.engine;
  if (!engine->is_absolute())
    engine = find_program(container.engine.empty() ? "podman" : container.engine, container.project);
  if (!engine && container.engine.empty()) engine = find_program("docker", container.project);
  if (!engine) {
    throw Error("the setting container.image needs " +
                (container.engine.empty() ? "podman or docker" : container.engine) + ", which is not installed");
  }
  auto child = std::make_shared<Child>();
  auto [socket, errors] = start_contained(container, *engine, environment, program_, child->pid, stop);
  child->socket = std::move(socket);
  child->engine_errors = std::move(errors);
  child->container = container;
  child->variables = container.variables;
  const std::optional<Message> hello = receive_message(child->socket);
  if (!hello) throw Error("the container ended at once");
  for (const std::string& each : std::span(hello->fields).subspan(1))
    child->variables.emplace(each.substr(0, each.find('=')), each.substr(each.find('=') + 1));
  return child;
}

}  // namespace tenon::tools
