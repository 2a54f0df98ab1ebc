#pragma once

#include "protocol/net/http.hpp"

namespace tenon::fetch {

// One request, from a worker, within a minute and max_page_size. The body comes unpacked. Throws Error and Cancelled.
net::HttpResponse exchange(net::HttpClient& http, net::HttpRequest request, const Environment& environment,
                           const std::stop_token& stop);

// Empty if it has none. `name` is in lower case.
std::string header_of(const net::HttpResponse& response, std::string_view name);

}  // namespace tenon::fetch
