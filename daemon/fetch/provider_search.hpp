// A search that a model's provider makes. It is a request of its own, so the session's prompt and tools stay as they
// are.
#pragma once

#include "daemon/fetch/search_engines.hpp"
#include "protocol/net/http.hpp"

namespace tenon::fetch {

struct Findings {
  AssistantMessage reply;
  std::vector<Hit> sources;
};

bool can_search(const providers::Model& model);

// Throws Error and Cancelled.
net::Task<Findings> search_through(net::HttpClient& http, providers::Model model, const Query& query,
                                   const Environment& environment, std::stop_token stop);

}  // namespace tenon::fetch
