#include "daemon/hooks/running.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include "protocol/net/workers.hpp"
#include "protocol/types/error.hpp"

namespace tenon::hooks {
namespace {

using tools::Clock;

constexpr std::size_t max_printed = std::size_t{16} << 20;
constexpr std::chrono::seconds slow{3};
constexpr std::chrono::seconds time_to_end{4};

// On a thread of its own, as the program may print before it has read all, or never read.
void feed(tools::Process& process, std::string input) {
  net::run_on_worker([pipe = std::make_shared<Fd>(process.keyboard.release()), input = std::move(input)] {
    std::ignore = write_all(pipe->get(), input);
  });
}

// Returns why it must be ended, or nothing if it has exited.
std::string await_status(tools::Process& process, const Patience& patience, const std::stop_token& stop) {
  const Clock::time_point deadline = Clock::now() + std::chrono::round<Clock::duration>(patience.limit);
  Clock::time_point remark = patience.when_slow ? Clock::now() + slow : Clock::time_point::max();
  while (!process.status()) {
    if (process.gone() || stop.stop_requested()) return "was ended";
    if (Clock::now() >= deadline) return fmt::format("timed out after {:g} s", patience.limit.count());
    if (process.output.size() + process.errors.size() > max_printed)
      return fmt::format("printed more than {} MB", max_printed >> 20);
    if (Clock::now() >= remark) {
      remark = Clock::time_point::max();
      patience.when_slow();
    }
    process.wait(std::min(deadline, remark), stop);
  }
  return "";
}

}  // namespace

Exit run_to_end(tools::Runner& runner, tools::Command command, std::string input, const Patience& patience,
                const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
  command.separate_errors = true;
  command.input = tools::Input::pipe;
  Exit exit;
  try {
    const auto process = std::make_shared<tools::Process>(runner.start(command, stop));
    feed(*process, std::move(input));
    exit.failure = await_status(*process, patience, stop);
    exit.output = std::move(process->output);
    exit.errors = std::move(process->errors);
    if (const std::optional<int> status = process->status(); !status) {
      process->end();
      outwait(*process, Clock::now() + time_to_end);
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

void outwait(tools::Process& process, Clock::time_point deadline, const std::stop_token& stop) {
  while (!process.gone() && Clock::now() < deadline && !stop.stop_requested()) {
    process.wait(deadline, stop);
    process.output.clear();
    process.errors.clear();
  }
}

}  // namespace tenon::hooks
