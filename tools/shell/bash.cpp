#include "tools/shell/bash.hpp"

#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/shell/hints.hpp"
#include "tools/shell/jobs.hpp"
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
  Follower(Process& process, Jobs::Foreground& listing, Context& context)
      : process_(process), listing_(listing), host_(context.host), excerpt_(context.output_limit) {}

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

  std::string finish() {
    collect();
    show();
    std::string text = excerpt_.text();
    if (text.empty() && excerpt_.total() > 0) add_note(text, fmt::format("{} unprintable bytes", excerpt_.total()));
    return text;
  }

 private:
  void collect() {
    excerpt_.add(process_.output);
    live_.add(process_.output);
    listing_.add_output(process_.output);
    process_.output.clear();
  }

  void show() {
    if (std::string piece = live_.take(Clock::now()); !piece.empty()) host_.show_output(std::move(piece));
  }

  Process& process_;
  Jobs::Foreground& listing_;
  Host& host_;
  Excerpt excerpt_;
  LiveOutput live_;
};

std::string describe(const Job& job) {
  const std::set<std::string> names(job.processes.begin(), job.processes.end());
  return fmt::format("Still running as job {}: {}", job.id, summary(fmt::to_string(fmt::join(names, ", ")), 200));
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
  Intent intent{ToolKind::execute, summary(command, 120), {}, command, outside->value_or(false)};
  if (!workdir->value_or("").empty()) intent.paths.push_back(**workdir);
  return intent;
}

Clock::duration time_limit(std::optional<double> seconds) {
  double given = seconds.value_or(0);
  if (given > max_seconds && std::fmod(given, 1000) == 0) given /= 1000;  // Other agents count milliseconds.
  return std::chrono::round<Clock::duration>(
      std::chrono::duration<double>(given > 0 ? std::min(given, max_seconds) : default_seconds));
}

ToolResult Bash::run(Context& context) const {
  if (context.stop.stop_requested()) throw Cancelled();
  const bool in_background = background->value_or(false);
  const fs::path shell = context.runner.find_program("bash", context.workspace.options().root).value_or("/bin/sh");
  Command request{.arguments = {shell, "-c", "--", command, shell.filename()},
                  .folder = context.workspace.absolute(workdir->value_or(".")),
                  .variables = unattended(),
                  .input = in_background ? Input::pipe : Input::none,
                  .confinement = context.confinement};
  request.container = context.runner.container();
  if (request.container)
    request.arguments = {"/bin/sh", "-c", R"sh(exec "$(command -v bash || echo sh)" -c -- "$0")sh", command};
  if (terminal->value_or(false)) {
    request.input = Input::terminal;
    request.variables.erase("GIT_TERMINAL_PROMPT");
  }
  Process process = context.runner.start(request, context.stop);
  Jobs::Foreground listing(*context.runner.job_table(),
                           {.command = command, .confined = context.confinement != nullptr},
                           std::move(process.keyboard));
  const std::stop_callback interrupt(context.stop, [&] { listing.release().request_stop(); });
  const std::stop_token released = listing.release().get_token();

  Follower follower(process, listing, context);
  const Clock::duration limit = in_background ? first_moment : time_limit(*timeout);
  follower.until([&] { return process.status().has_value(); }, Clock::now() + limit, released);
  if (process.status()) follower.until_gone(in_background ? first_moment : last_moment, released);

  const bool interrupted = context.stop.stop_requested();
  const bool sent_back = released.stop_requested() && !interrupted;
  if (!process.gone() && (interrupted || (!process.status() && !in_background && !sent_back))) {
    process.end();
    follower.until_gone(time_to_end);
    std::string text = follower.finish();
    const std::string_view fate = process.gone() ? "It was ended with all that it started" : "It is being ended";
    if (interrupted) {
      add_note(text, fmt::format("Interrupted. {}, but may have had effects", fate));
      return ToolResult::interrupted(std::move(text));
    }
    add_note(text, fmt::format(
                       "Timed out after {:g} s. {}, but may have had effects. Give a longer timeout, or set background",
                       std::chrono::duration<double>(limit).count(), fate));
    return ToolResult::failure(std::move(text));
  }

  std::optional<Process::Census> left = process.census();
  const std::optional<int> status = process.status();
  std::string text = follower.finish();
  const bool failed = status ? *status != 0 : !left;
  const std::string hint = context.confinement ? sandbox_hint(command, text, failed, *context.confinement) : "";
  if (status) add_note(text, describe_status(*status));
  if (left && sent_back) add_note(text, "The user sent it to the background");
  if (left) add_note(text, describe(listing.keep(std::move(process), std::move(*left))));
  if (!status && !left) {
    add_note(text,
             "The process that supervised this command was killed, so the command was ended with all that it started. "
             "It may have had effects. The next command will run as usual");
  }
  if (!hint.empty()) add_note(text, hint);
  return failed ? ToolResult::failure(std::move(text)) : ToolResult::ok(std::move(text));
}

}  // namespace tenon::tools
