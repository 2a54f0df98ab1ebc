// Background jobs, and input to the running command.
#include <fmt/format.h>

#include "clients/tui/menus/menus.hpp"
#include "protocol/types/job_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

void follow(App& app, const std::weak_ptr<Pager>& weak, method::ReadJob request, const std::string& so_far) {
  app.session.link.ask(request, [&app, weak, request, so_far](const method::ReadJob::Result& output) mutable {
    constexpr std::size_t kept = 256 << 10;
    const auto pager = weak.lock();
    if (!pager) return;
    const std::string text(tail(so_far + output.text, kept));
    pager->replace(fmt::format("Job {}: {}", output.id, output.state), lines_of(printable(text)));
    request.from = output.next;
    request.wait = true;
    if (output.running) follow(app, weak, request, text);
  });
}

void pick_job_action(App& app, const method::JobInfo& job) {
  const auto read = [&app, job] { follow(app, app.show<Pager>("", Lines(), true), {job.sessionId, job.id}, ""); };
  const auto stop = [&app, job] {
    app.session.link.request(method::StopJob{job.sessionId, job.id},
                             [&app](const json::value&) { app.flash("stopped"); });
  };
  app.show<Picker>(summary(job.command, 50),
                   std::vector<Item>{{"Show its output", "", read},
                                     {"Type into it", "", [&app, job] { type_into_job(app, job.sessionId, job.id); }},
                                     {"Stop it", "", stop}});
}

}  // namespace

void pick_job(App& app) {
  std::vector<Item> items;
  for (const method::JobInfo& job : app.session.link.client().call(method::ListJobs{}).jobs) {
    items.push_back({summary(job.command, 200),
                     fmt::format("job {}{}", job.id, job.sessionId == app.session.id ? "" : " of another session"),
                     [&app, job] { pick_job_action(app, job); }});
  }
  if (items.empty()) return app.flash("no job is running");
  app.show<Picker>("Jobs", std::move(items));
}

void type_into_job(App& app, const std::string& session, int job) {
  const bool secret = app.session.link.client().call(method::ReadJob{session, job}).secret;
  app.show<TextPanel>(
      "Input for the command", "enter sends the line · esc closes",
      [&app, session, job](const std::string& text) {
        app.session.link.request(method::TypeIntoJob{session, job, text + '\n'});
      },
      secret);
}

}  // namespace tenon::tui
