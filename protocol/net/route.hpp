// How a URL is reached, given a session's environment.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/types/environment.hpp"

namespace tenon::net {

struct Address {
  bool tls = false;
  std::string host;  // Without an IPv6 address's brackets.
  std::string port;
  std::string authority;    // As in a Host header.
  std::string credentials;  // "user:password", if the URL has them.

  bool operator==(const Address&) const = default;
};

// Requests with equal routes can share a connection.
struct Route {
  Address server;
  std::optional<Address> proxy;
  std::string ca_file;  // Trusted beside the system's, as is ca_folder.
  std::string ca_folder;
  std::vector<std::string> addresses;  // If there are any, the server is reached at one, and its name is not looked up.

  bool operator==(const Route&) const = default;
};

struct Destination {
  Route route;
  std::string target;  // Path and query.
};

// Obeys HTTPS_PROXY, HTTP_PROXY, ALL_PROXY, NO_PROXY (in either case), SSL_CERT_FILE and SSL_CERT_DIR.
// Loopback is always reached directly. Throws Error for a malformed URL.
Destination destination_of(std::string_view url, const Environment& environment);

}  // namespace tenon::net
