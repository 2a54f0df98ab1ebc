#pragma once

#include "daemon/server/router.hpp"
#include "protocol/net/async.hpp"

namespace tenon::server {

// Its stop is requested if the request is cancelled or its client leaves.
std::stop_source stop_for(const Reply& reply);

// Answers a request with what `work` returns or throws. `work` is kept until then, so its captures are safe to use.
// Its token fires if the request is cancelled or its client leaves.
void answer_later(const Reply& reply, std::function<net::Task<json::value>(std::stop_token)> work);

}  // namespace tenon::server
