#include "protocol/types/job_methods.hpp"

#include <fmt/format.h>

#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/sessions.hpp"
#include "tools/shell/jobs.hpp"

namespace tenon::server {
namespace {

void list(const Parts& parts, Peer& /*peer*/, const method::ListJobs& /*params*/, const Reply& reply) {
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
                                                  static_cast<std::int64_t>(piece.next), piece.running, piece.state});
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

void stop(const Parts& parts, Peer& /*peer*/, const method::StopJob& params, const Reply& reply) {
  if (params.id == tools::Jobs::foreground) throw BadInput("that command is no job; interrupt its turn to end it");
  if (!parts.sessions.get(params.sessionId)->runner().stop_job(params.id)) {
    throw NotFound(fmt::format("that session has no job {}; `tenon jobs` lists them", params.id));
  }
  reply.ok();
}

}  // namespace

void add_job_methods(Router& router, const Parts& parts) {
  router.bind(parts, list);
  router.bind(parts, read_output);
  router.bind(parts, type);
  router.bind(parts, send_to_background);
  router.bind(parts, stop);
}

}  // namespace tenon::server
