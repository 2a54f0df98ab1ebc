#include <fmt/format.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/finding.hpp"
#include "protocol/types/job_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

int list_jobs(const Home& home, const Given& given) {
  json::array objects;
  std::string lines;
  for (const method::JobInfo& job : Client::open(home).call(method::ListJobs{}).jobs) {
    objects.push_back(
        {{"session_id", job.sessionId}, {"id", job.id}, {"command", job.command}, {"confined", job.confined}});
    lines += fmt::format("{}  {}  {}\n", job.sessionId, job.id, summary(job.command, 200));
  }
  if (given.has("--json")) return print_json(objects);
  print_error(lines.empty()
                  ? "No command is running.\n"
                  : styled(Style::dim, "SESSION           ID COMMAND (0: the session is waiting for it)") + '\n');
  print(lines);
  return 0;
}

int job_id(const Given& given) { return given.number("ID", 0, 1'000'000).value_or(0); }

int show_output(const Home& home, const Given& given) {
  method::ReadJob request{given.text("SESSION").value_or(""), job_id(given), 0, given.has("--follow")};
  Client client = Client::open(home);
  while (true) {
    const method::ReadJob::Result piece = client.call(request);
    print(printable(piece.text));
    if (!piece.running) print_error(fmt::format("[It is {}]\n", printable(piece.state)));
    if (!piece.running || !request.wait) return 0;
    request.id = piece.id;
    request.from = piece.next;
  }
}

int type(const Home& home, const Given& given) {
  method::TypeIntoJob request{given.text("SESSION").value_or(""), job_id(given)};
  request.text = to_utf8(given.text("TEXT").value_or("")) + (given.has("--no-enter") ? "" : "\n");
  Client::open(home).call(request);
  return 0;
}

int send_to_background(const Home& home, const Given& given) {
  Client client = Client::open(home);
  client.call(method::SendToBackground{session_meant(client, given.text("SESSION"))});
  return 0;
}

int stop_job(const Home& home, const Given& given) {
  const method::StopJob job{given.text("SESSION").value_or(""), job_id(given)};
  Client::open(home).call(job);
  return 0;
}

}  // namespace

Commands job_commands() {
  const Parameter session{"SESSION", "As `tenon jobs` lists it", "", Times::required};
  const Parameter id{"ID", "The job, or 0 for the command that the session is waiting for", "", Times::required};
  return {
      {"jobs", "List the commands that are running", list_jobs, {json_flag()}},
      {"jobs output", "Print a command's output", show_output, {session, id, {"--follow,-f", "Go on until it ends"}}},
      {"jobs type",
       "Type a line into a command",
       type,
       {session, id, {"TEXT", "What to type"}, {"--no-enter", "Do not press Enter after it"}}},
      {"jobs background",
       "Make a job of the command that a session is waiting for",
       send_to_background,
       {{"SESSION", "By default, this folder's last"}}},
      {"jobs stop", "End a job", stop_job, {session, {"ID", "The job", "", Times::required}}},
  };
}

}  // namespace tenon::cli
