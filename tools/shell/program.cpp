#include "tools/shell/program.hpp"

#include <csignal>
#include <thread>

#include <fmt/format.h>
#include <sys/wait.h>

#include "protocol/types/error.hpp"

namespace tenon::tools {
namespace {

constexpr std::chrono::seconds slow{3};
constexpr std::chrono::seconds time_to_go{4};

// On a thread of its own, as the program may print before it has read all, or never read.
void feed(Process& process, std::string input) {
  std::thread([pipe = process.keyboard.release(), input = std::move(input)] {
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    ::pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    std::ignore = write_all(pipe.get(), input);
  }).detach();
}

// Returns why it must be ended, or nothing if it has exited.
std::string await_status(Process& process, const Patience& patience, const std::stop_token& stop) {
  const Clock::time_point deadline = Clock::now() + std::chrono::round<Clock::duration>(patience.limit);
  Clock::time_point remark = patience.when_slow ? Clock::now() + slow : Clock::time_point::max();
  while (!process.status()) {
    if (process.gone() || stop.stop_requested()) return "was ended";
    if (Clock::now() >= deadline) return fmt::format("timed out after {:g} s", patience.limit.count());
    if (process.output.size() + process.errors.size() > patience.max_printed)
      return fmt::format("printed more than {} MB", patience.max_printed >> 20);
    if (Clock::now() >= remark) {
      remark = Clock::time_point::max();
      patience.when_slow();
    }
    process.wait(std::min(deadline, remark), stop);
  }
  return "";
}

}  // namespace

fs::path require_program(Runner& runner, std::string_view name, std::string_view package, const fs::path& project) {
  if (std::optional<fs::path> program = runner.find_program(name, project)) return std::move(*program);
  throw Error(fmt::format("{} is not installed: install the package {}", name, package));
}

Exit run_to_end(Runner& runner, Command command, std::string input, const Patience& patience,
                const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
  command.separate_errors = true;
  command.input = input.empty() ? Input::none : Input::pipe;
  Exit exit;
  try {
    const auto process = std::make_shared<Process>(runner.start(command, stop));
    if (!input.empty()) feed(*process, std::move(input));
    exit.failure = await_status(*process, patience, stop);
    exit.output = std::move(process->output);
    exit.errors = std::move(process->errors);
    if (const std::optional<int> status = process->status(); !status) {
      process->end();
      outwait(*process, Clock::now() + time_to_go);
    } else if (WIFEXITED(*status)) {
      exit.code = WEXITSTATUS(*status);
      if (exit.code != 0) exit.failure = fmt::format("exited with status {}", WEXITSTATUS(*status));
      if (!process->gone()) exit.left = process;
    } else {
      exit.failure = fmt::format("was ended by signal {}", WTERMSIG(*status));
    }
  } catch (const Error& error) {
    exit.failure = fmt::format("did not start: {}", error.what());
  }
  if (stop.stop_requested()) throw Cancelled();
  return exit;
}

void outwait(Process& process, Clock::time_point deadline, const std::stop_token& stop) {
  while (!process.gone() && Clock::now() < deadline && !stop.stop_requested()) {
    process.wait(deadline, stop);
    process.output.clear();
    process.errors.clear();
  }
}

}  // namespace tenon::tools
