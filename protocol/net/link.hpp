#pragma once

#include <span>

#include "protocol/net/async.hpp"
#include "protocol/net/route.hpp"
#include "protocol/types/error.hpp"

namespace tenon::net {

struct NetworkError : Error {
  enum class Stage { connecting, verifying, exchanging };

  NetworkError(Stage stage, const std::string& message) : Error(message), stage(stage) {}

  Stage stage;
};

// A byte stream to a server, through its proxy and verified TLS where the route has them.
// It closes itself when it has been silent for longer than its patience. Failures are NetworkErrors.
class Link {
 public:
  static Task<std::shared_ptr<Link>> open(Route route, std::stop_token stop);

  virtual ~Link() = default;

  virtual const Route& route() const = 0;
  virtual bool is_open() const = 0;
  virtual bool timed_out() const = 0;
  virtual void set_patience(std::chrono::seconds patience) = 0;
  virtual void close() = 0;

  // A failure shows in the next read, as the server may have answered before it hung up.
  virtual Task<> write(std::span<const std::string_view> pieces) = 0;
  // Empty at the end of the stream. Valid until the next read.
  virtual Task<std::string_view> read() = 0;
};

// Of the route's server. Behind a proxy, which looks names up itself, there is one only if the host is a number.
Task<std::vector<std::string>> addresses_of(Route route, std::stop_token stop);

// "Name: Basic ...\r\n", or nothing if the address has no credentials.
std::string basic_auth_header(std::string_view name, const Address& address);

}  // namespace tenon::net
