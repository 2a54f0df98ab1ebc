// Addresses and requests, for servers and for signing in to them.
#pragma once

#include "daemon/mcp/launch.hpp"
#include "protocol/net/http.hpp"

namespace tenon::mcp {

using Form = std::vector<std::pair<std::string, std::string>>;

struct Url {
  explicit Url(std::string_view text);  // Throws Error unless it is an http:// or https:// address.

  std::string origin;  // In lower case, and without the usual port.
  std::string path;    // Without a last slash.
  bool is_secure = false;
  bool is_local = false;
};

// Throws Error unless it stays at the origin of `base`, where alone a server's credentials may go.
std::string resolved_within(const std::string& base, std::string_view reference);

std::string escaped(std::string_view text);
std::string encoded(const Form& form);  // Without its empty values.
std::map<std::string, std::string> query_of(std::string_view target);

// Several of one name are joined by commas.
std::string header_of(const net::HttpResponse& response, std::string_view name);

// Null unless the body is JSON.
json::value body_of(const net::HttpResponse& response);

// Follows redirects within the origin.
net::Task<net::HttpResponse> fetch(net::HttpClient& client, net::HttpRequest request, const Environment& environment,
                                   std::stop_token stop);

}  // namespace tenon::mcp
