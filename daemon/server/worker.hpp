#pragma once

#include "daemon/server/router.hpp"

namespace tenon::server {

// Answers a request with what `work`, which may block, returns or throws.
void answer_from_worker(const Reply& reply, std::function<json::value()> work);

}  // namespace tenon::server
