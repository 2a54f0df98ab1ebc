#include "protocol/types/job_methods.hpp"

#include <fmt/format.h>

#include "daemon/server/parts.hpp"
#include "daemon/session/sessions.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::server {
namespace {

void list(const Parts& parts, Peer& /*peer*/, const method::ListJobs& /*params*/, const Reply& reply) {
  method::ListJobs::Result result;
  for (const auto& [id, session] : parts.sessions.live()) {
    for (const tools::Job& job : session->runner().jobs()) result.jobs.push_back({id, job.id, job.command});
  }
  reply.ok(to_json(result));
}

void stop(const Parts& parts, Peer& /*peer*/, const method::StopJob& params, const Reply& reply) {
  if (!parts.sessions.get(params.sessionId)->runner().stop_job(params.id)) {
    throw NotFound(fmt::format("that session has no job {}; `tenon jobs` lists them", params.id));
  }
  reply.ok();
}

}  // namespace

void add_job_methods(Router& router, const Parts& parts) {
  router.bind(parts, list);
  router.bind(parts, stop);
}

}  // namespace tenon::server
