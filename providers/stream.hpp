#pragma once

#include "protocol/net/http.hpp"
#include "providers/errors.hpp"

namespace tenon::providers {

// One try at a reply. Deltas that arrive together are passed on as one. Throws ProviderError or Cancelled.
// `spent` is kept up with the usage that has been reported, for when it throws.
net::Task<AssistantMessage> stream_reply(net::HttpClient& http, const Model& model, const Environment& environment,
                                         Request request, const OnDelta& on_delta, std::stop_token stop,
                                         Usage* spent = nullptr);

}  // namespace tenon::providers
