#include <fmt/format.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "protocol/types/job_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

int list_jobs(const Home& home, const Given& given) {
  const bool as_json = given.has("--json");
  json::array objects;
  std::string lines;
  for (const method::JobInfo& job : Client::open(home).call(method::ListJobs{}).jobs) {
    objects.push_back({{"session_id", job.sessionId}, {"id", job.id}, {"command", job.command}});
    lines += fmt::format("{}  {}  {}\n", job.sessionId, job.id, summary(job.command, 200));
  }
  if (!as_json && lines.empty()) print_error("No command has left anything running.\n");
  print(as_json ? serialize(objects) + '\n' : lines);
  return 0;
}

int stop_job(const Home& home, const Given& given) {
  const method::StopJob job{given.text("SESSION").value_or(""), given.number("ID", 1, 1'000'000).value_or(0)};
  Client::open(home).call(job);
  return 0;
}

}  // namespace

Commands job_commands() {
  return {
      {"jobs", "List what commands have left running", list_jobs, {json_flag()}},
      {"jobs stop", "End a job", stop_job, {{"SESSION", "", "", Times::required}, {"ID", "", "", Times::required}}},
  };
}

}  // namespace tenon::cli
