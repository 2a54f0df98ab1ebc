#include "protocol/types/job_methods.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/server/known_keys.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/session/transcript.hpp"
#include "protocol/types/text.hpp"
#include "tools/quiet_host.hpp"
#include "tools/shell/jobs.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::server {
namespace {

void list_jobs(const Parts& parts, Peer& /*peer*/, const method::ListJobs& /*params*/, const Reply& reply) {
  method::ListJobs::Result result;
  for (const auto& [id, session] : parts.sessions.live()) {
    for (const tools::Job& job : session->runner().job_table()->running(true)) {
      result.jobs.push_back({id, job.id, session->secrets.hidden(job.command), job.confined});
    }
  }
  reply.ok(to_json(result));
}

void read_output(const Parts& parts, Peer& /*peer*/, const method::ReadJob& params, const Reply& reply) {
  answer_later(
      reply, [params, session = parts.sessions.get(params.sessionId)](std::stop_token stop) -> net::Task<json::value> {
        if (!params.wait) stop = {};
        const tools::Jobs::Piece piece = co_await net::offload([&] {
          return session->runner().job_table()->read(params.id, std::max<std::int64_t>(params.from, 0), stop);
        });
        co_return to_json(method::ReadJob::Result{piece.id, session->secrets.hidden(piece.text),
                                                  static_cast<std::int64_t>(piece.next), piece.running, piece.state,
                                                  piece.is_secret});
      });
}

void type(const Parts& parts, Peer& /*peer*/, const method::TypeIntoJob& params, const Reply& reply) {
  parts.sessions.get(params.sessionId)->runner().job_table()->type(params.id, params.text);
  reply.ok();
}

void send_to_background(const Parts& parts, Peer& /*peer*/, const method::SendToBackground& params,
                        const Reply& reply) {
  parts.sessions.get(params.sessionId)->runner().job_table()->send_to_background();
  reply.ok();
}

void stop_job(const Parts& parts, Peer& /*peer*/, const method::StopJob& params, const Reply& reply) {
  if (params.id == tools::Jobs::foreground) throw BadInput("that command is no job; interrupt its turn to end it");
  if (!parts.sessions.get(params.sessionId)->runner().stop_job(params.id)) {
    throw NotFound(fmt::format("that session has no job {}; `tenon jobs` lists them", params.id));
  }
  reply.ok();
}

class ShowingHost : public tools::QuietHost {
 public:
  ShowingHost(std::shared_ptr<session::Session> session, std::string call)
      : session_(std::move(session)), call_(std::move(call)) {}

  void show_output(std::string text) override {
    net::post([session = session_, call = call_, text = std::move(text)] { session->show_output(call, text); });
  }

 private:
  std::shared_ptr<session::Session> session_;
  std::string call_;
};

// The user's own command, which no rule or sandbox holds back. Clients see it as a call.
net::Task<> run_for_user(const Parts& parts, agent::Invocation invocation) {
  constexpr std::size_t output_limit = 16'000;
  const std::string& command = invocation.argument;
  if (invocation.unattended)
    throw BadInput("/run is for a person at a client, as a script's prompt may hold anyone's words");
  if (command.empty()) throw BadInput("expected a command after /run");
  session::Session& session = *invocation.session;
  if (!session.origin) session.origin = invocation.origin;
  const auto origin = session.origin;
  const config::Config config = co_await config_or_defaults_of(parts.home, session, origin->environment);
  learn_keys(parts, *invocation.origin, session, config);
  session.equip(config);

  const ToolCall call{.id = random_id(), .name = "bash", .arguments = serialize(json::object{{"command", command}})};
  const tools::Call bash = tools::prepare(call);
  session.audience.tell(session::describe(call, bash.intent, session.workspace()));
  session.audience.tell(event::CallStarted{call.id});
  ShowingHost host(invocation.session, call.id);
  tools::Context context{session.workspace(), session.runner(), host, session.prompts.stop_token(), output_limit};
  ToolResult result = co_await net::offload([&] { return bash.run(context); });
  result.call = call.id;
  result = std::get<ToolResult>(session.secrets.hidden(Entry(std::move(result))));
  session.audience.tell(result);
  session.inform(
      {"run", fmt::format("The user ran this command:\n{}\nIt printed:\n{}", command, text_of(result.content))});
  if (session.prompts.stop_token().stop_requested()) throw Cancelled();
}

}  // namespace

void add_job_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_jobs);
  router.bind(parts, read_output);
  router.bind(parts, type);
  router.bind(parts, send_to_background);
  router.bind(parts, stop_job);
  agent::add_command({"run",
                      "Run a command yourself, and show the model its output",
                      "COMMAND",
                      {},
                      {},
                      [&parts](agent::Invocation call) { return run_for_user(parts, std::move(call)); }});
}

}  // namespace tenon::server
