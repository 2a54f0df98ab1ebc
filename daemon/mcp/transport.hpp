// How messages reach a server and come back. All of daemon/mcp runs on the loop, unless it says otherwise.
#pragma once

#include "daemon/mcp/launch.hpp"
#include "protocol/net/http.hpp"

namespace tenon::mcp {

class Grants;

// The server wants the user to sign in, or to grant more.
struct Unauthorized : Error {
  explicit Unauthorized(std::string challenge) : Error("it refuses the sign-in"), challenge(std::move(challenge)) {}

  std::string challenge;  // Its WWW-Authenticate header.
};

// The server has forgotten this connection, and so did nothing.
struct Expired : Error {
  Expired() : Error("it has ended the connection") {}
};

struct Outgoing {
  json::value message;
  net::Headers headers;
};

class Transport {
 public:
  virtual ~Transport() = default;

  // Where a request has a stream of its own, this lasts as long as that does.
  virtual net::Task<> send(Outgoing outgoing, std::stop_token stop) = 0;

  // Opens the way on which a stateful server can speak unasked, if that is not open yet.
  virtual net::Task<> listen(net::Headers /*headers*/, std::stop_token /*stop*/) { co_return; }

  virtual void close() = 0;

  // `request` is the id of the one on whose stream the message came, or 0.
  std::function<void(json::value message, std::int64_t request)> on_message;
  std::function<void(std::string why)> on_end;
};

std::shared_ptr<Transport> stdio_transport(const Launch& launch);
std::shared_ptr<Transport> http_transport(const Launch& launch, Grants& grants);

}  // namespace tenon::mcp
