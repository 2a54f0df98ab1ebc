#include "tools/shell/bash.hpp"

#include <cmath>
#include <cstring>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include "protocol/types/text.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/runner.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::tools {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_command = 128'000;  // Linux takes 128 KiB in one argument.
constexpr double default_seconds = 120;
constexpr double max_seconds = 3600;
constexpr auto first_moment = 500ms;  // Long enough for most programs to say that they cannot start.
constexpr auto last_moment = 100ms;   // For helpers, as in >(tee log), that finish just after the command.
constexpr auto time_to_end = 4s;

// Nobody is there to page, edit or type a password. Git goes on with the text that it proposed.
Environment unattended() {
  return {{"PAGER", "cat"},
          {"GIT_PAGER", "cat"},
          {"GH_PAGER", "cat"},
          {"MANPAGER", "cat"},
          {"AWS_PAGER", ""},
          {"EDITOR", "false"},
          {"VISUAL", "false"},
          {"GIT_EDITOR", "true"},
          {"GIT_SEQUENCE_EDITOR", "true"},
          {"GIT_TERMINAL_PROMPT", "0"},
          {"GIT_ASKPASS", ""},
          {"SSH_ASKPASS_REQUIRE", "never"},
          {"GCM_INTERACTIVE", "never"},
          {"GH_PROMPT_DISABLED", "1"},
          {"GPG_TTY", ""},
          {"DEBIAN_FRONTEND", "noninteractive"},
          {"TERM", "dumb"}};
}

// Passes a process's output on while waiting for it.
class Follower {
 public:
  Follower(Process& process, Context& context)
      : process_(process), host_(context.host), excerpt_(context.output_limit) {}

  template <class Done>
  void until(Done done, Clock::time_point deadline, const std::stop_token& stop = {}) {
    while (!process_.gone() && !done() && !stop.stop_requested() && Clock::now() < deadline) {
      process_.wait(std::min(deadline, live_.due()), stop);
      collect();
      if (Clock::now() >= live_.due()) show();
    }
  }

  void until_gone(Clock::duration limit, const std::stop_token& stop = {}) {
    until([] { return false; }, Clock::now() + limit, stop);
  }

  // The output, then each note in brackets on a line of its own.
  std::string finish(const std::vector<std::string>& notes) {
    collect();
    show();
    std::string text = excerpt_.text();
    for (const std::string& note : notes) text += (text.empty() || text.ends_with('\n') ? "[" : "\n[") + note + ']';
    return text;
  }

 private:
  void collect() {
    excerpt_.add(process_.output);
    live_.add(process_.output);
    process_.output.clear();
  }

  void show() {
    if (std::string piece = live_.take(Clock::now()); !piece.empty()) host_.show_output(std::move(piece));
  }

  Process& process_;
  Host& host_;
  Excerpt excerpt_;
  LiveOutput live_;
};

std::string describe(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("Exit status {}", WEXITSTATUS(status));
  return fmt::format("Ended by signal {}: {}", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
}

std::string describe(const Job& job) {
  const std::set<std::string> names(job.processes.begin(), job.processes.end());
  return fmt::format("Still running as job {}: {}. Its further output is discarded. To stop all of it, run: kill {}",
                     job.id, summary(fmt::to_string(fmt::join(names, ", ")), 200), job.pid);
}

}  // namespace

Intent Bash::intent() const {
  if (trim(command).empty()) throw BadInput("command is empty");
  if (command.find('\0') != std::string::npos) {
    throw BadInput("command holds a NUL character; to print one, use printf '\\0'");
  }
  if (command.size() > max_command) {
    throw BadInput(
        fmt::format("command has {} bytes and the limit is {}; put long text or scripts in a file with write",
                    command.size(), max_command));
  }
  if (timeout->value_or(0) < 0 || std::isnan(timeout->value_or(0))) throw BadInput("timeout must be above 0");
  Intent intent{ToolKind::execute, summary(command, 120), {}, command};
  if (!workdir->value_or("").empty()) intent.paths.push_back(**workdir);
  return intent;
}

std::chrono::duration<double> Bash::time_limit() const {
  double seconds = timeout->value_or(0);
  if (seconds > max_seconds && std::fmod(seconds, 1000) == 0) seconds /= 1000;  // Other agents count milliseconds.
  return std::chrono::duration<double>(seconds > 0 ? std::min(seconds, max_seconds) : default_seconds);
}

ToolResult Bash::run(Context& context) const {
  if (context.stop.stop_requested()) throw Cancelled();
  const fs::path shell = context.runner.find_program("bash").value_or("/bin/sh");
  Process process = context.runner.start({.arguments = {shell, "-c", "--", command, shell.filename()},
                                          .folder = context.workspace.absolute(workdir->value_or(".")),
                                          .variables = unattended()});
  Follower follower(process, context);
  const bool in_background = background->value_or(false);
  const Clock::duration limit = in_background ? first_moment : duration_cast<Clock::duration>(time_limit());
  follower.until([&] { return process.status().has_value(); }, Clock::now() + limit, context.stop);
  if (process.status()) follower.until_gone(in_background ? first_moment : last_moment, context.stop);

  const bool interrupted = context.stop.stop_requested();
  if (!process.gone() && (interrupted || (!process.status() && !in_background))) {
    process.end();
    follower.until_gone(time_to_end);
    const std::string_view fate = process.gone() ? "It was ended with all that it started" : "It is being ended";
    if (interrupted) {
      return ToolResult::interrupted(follower.finish({fmt::format("Interrupted. {}, but may have had effects", fate)}));
    }
    return ToolResult::failure(follower.finish(
        {fmt::format("Timed out after {:g} s. {}, but may have had effects. Give a longer timeout, or set background",
                     time_limit().count(), fate)}));
  }

  const std::optional<Job> job = context.runner.keep(process, command);
  std::vector<std::string> notes;
  if (process.status()) notes.push_back(describe(*process.status()));
  if (job) notes.push_back(describe(*job));
  if (notes.empty()) {
    return ToolResult::failure(follower.finish(
        {"The process that supervised this command was killed, so the command was ended with all that it started. "
         "It may have had effects. The next command will run as usual"}));
  }
  std::string text = follower.finish(notes);
  return process.status().value_or(0) == 0 ? ToolResult::ok(std::move(text)) : ToolResult::failure(std::move(text));
}

}  // namespace tenon::tools
