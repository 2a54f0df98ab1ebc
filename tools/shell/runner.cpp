#include "tools/shell/runner.hpp"

#include <algorithm>
#include <cerrno>
#include <thread>

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "tools/shell/channel.hpp"
#include "tools/shell/platform.hpp"

namespace tenon::tools {

Runner::Runner(fs::path program) : program_(std::move(program)) {}

Runner::~Runner() { release_child(); }

void Runner::configure(Environment environment, mode_t umask) {
  const std::scoped_lock lock(mutex_);
  environment_ = std::move(environment);
  umask_ = umask;
}

std::optional<fs::path> Runner::find_program(std::string_view name) {
  std::unique_lock lock(mutex_);
  const std::string folders = variable(environment_, "PATH") + ":/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin:";
  lock.unlock();
  for (std::size_t at = 0; at < folders.size(); at = folders.find(':', at) + 1) {
    if (folders[at] != '/') continue;  // A relative entry would let a project choose the program.
    fs::path path = fs::path(folders.substr(at, folders.find(':', at) - at)) / name;
    std::error_code ignored;
    if (::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored)) return path;
  }
  return std::nullopt;
}

Process Runner::start(const Command& command) {
  const std::vector<std::string> request = request_for(command);
  SocketPair control;
  Pipe output;
  std::optional<Pipe> errors;
  if (command.separate_errors) errors.emplace();
  const std::vector<int> descriptors{control.theirs.get(), output.write.get(), (errors ? *errors : output).write.get()};

  Process process;
  process.control_ = std::move(control.ours);
  process.output_pipe_ = std::move(output.read);
  if (errors) process.error_pipe_ = std::move(errors->read);

  const std::scoped_lock lock(child_mutex_);
  if (!socket_ || !send_message(socket_, request, descriptors)) {
    start_child();
    if (!send_message(socket_, request, descriptors)) throw_errno("cannot reach the process that starts commands");
  }
  return process;
}

std::optional<Job> Runner::keep(Process& process, std::string command) {
  if (!process.hand_over()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  forget_finished_jobs();
  jobs_.push_back(
      {{++last_job_, std::move(command), process.supervisor_, process.names_}, std::move(process.control_)});
  return jobs_.back().job;
}

std::vector<Job> Runner::jobs() {
  const std::scoped_lock lock(mutex_);
  forget_finished_jobs();
  std::vector<Job> list;
  list.reserve(jobs_.size());
  for (const KeptJob& each : jobs_) list.push_back(each.job);
  return list;
}

bool Runner::stop_job(int id) {
  const std::scoped_lock lock(mutex_);
  forget_finished_jobs();
  return std::erase_if(jobs_, [&](const KeptJob& each) { return each.job.id == id; }) > 0;
}

std::vector<std::string> Runner::request_for(const Command& command) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> fields{command.folder, std::to_string(umask_), std::to_string(command.arguments.size())};
  fields.insert(fields.end(), command.arguments.begin(), command.arguments.end());
  if (std::ranges::any_of(fields, [](const std::string& field) { return field.find('\0') != std::string::npos; })) {
    throw BadInput("a command, pattern or path cannot hold a NUL character; write it as an escape, such as \\x00");
  }
  const auto add = [&](const auto& entry) { fields.push_back(entry.first + '=' + entry.second); };
  for (const auto& entry : environment_) {
    if (!command.variables.contains(entry.first)) add(entry);
  }
  std::ranges::for_each(command.variables, add);
  return fields;
}

void Runner::start_child() {
  release_child();
  SocketPair pair;
  const std::array<std::string, 2> arguments{program_, "--runner"};
  child_ = platform::spawn(arguments, {}, {pair.theirs.get(), -1, -1});
  socket_ = std::move(pair.ours);
}

// The child ends its processes when the socket closes. That may take a second, so a thread waits for it.
void Runner::release_child() noexcept {
  socket_.close();
  const pid_t child = std::exchange(child_, 0);
  if (child == 0) return;
  const auto reap = [child](int options) {
    while (::waitpid(child, nullptr, options) < 0 && errno == EINTR) continue;
  };
  try {
    std::thread(reap, 0).detach();
  } catch (const std::exception&) {
    reap(WNOHANG);
  }
}

void Runner::forget_finished_jobs() {
  std::erase_if(jobs_, [](const KeptJob& each) {
    pollfd control{each.control.get(), POLLIN};
    return ::poll(&control, 1, 0) > 0 && (control.revents & POLLHUP) != 0;
  });
}

}  // namespace tenon::tools
