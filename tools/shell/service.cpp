#include "tools/shell/service.hpp"

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/program.hpp"

namespace tenon::tools {
namespace {

Process start_service(Runner& runner, const Service& service, const std::stop_token& closing) {
  runner.configure(service.environment, service.umask);
  Command command{service.command, service.folder, {}, true, Input::pipe, service.confinement};
  if (std::string& program = command.arguments[0]; program.find('/') == npos) {
    const std::optional<fs::path> found = runner.find_program(program, service.folder);
    if (!found) throw Error(fmt::format("there is no program {} on the PATH", program));
    program = *found;
  }
  return runner.start(command, closing);
}

std::string last_words(const Process& process) {
  const std::optional<int> status = process.status();
  const std::string errors = printable(tail(process.errors, 1'500));
  return fmt::format("{} ({}){}{}", process_ended, status ? lowercase(describe_status(*status)) : "killed",
                     trim(errors).empty() ? "" : ", and last said: ", trim(errors));
}

}  // namespace

std::string Service::run(const std::stop_token& closing) const try {
  Runner runner;
  Process process = start_service(runner, *this, closing);
  on_start(process.keyboard.release());
  while (!closing.stop_requested()) {
    if (!process.output.empty()) on_output(std::exchange(process.output, ""));
    if (process.errors.size() > 4'000) process.errors.erase(0, process.errors.size() - 4'000);
    if (process.status() || process.gone()) return last_words(process);
    process.wait(Clock::time_point::max(), closing);
  }
  outwait(process, Clock::now() + std::chrono::seconds(1));  // Dropping the process then makes sure.
  return "it was stopped";
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace tenon::tools
