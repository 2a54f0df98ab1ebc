#include "daemon/server/worker.hpp"

#include "daemon/server/later.hpp"

namespace tenon::server {

void answer_from_worker(const Reply& reply, std::function<json::value()> work) {
  answer_later(reply, [work = std::move(work)](const std::stop_token& /*stop*/) { return net::offload(work); });
}

}  // namespace tenon::server
