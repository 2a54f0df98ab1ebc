// HTTP and WebSockets on loopback, for the loop's thread.
#pragma once

#include <map>

#include "protocol/net/async.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::net {

struct Visit {
  std::string method;
  std::string target;
  std::string host;
  std::optional<std::string> origin;
  bool wants_socket = false;
  std::uint16_t from_port = 0;
  std::uint16_t to_port = 0;
  std::map<std::string, std::string, std::less<>> headers;  // With lowercase names.
  // Nothing of a body is read until this is called, once. It throws TooLarge.
  std::function<Task<std::string>(std::size_t limit)> read_body;
  std::stop_token left;  // Fires when a visitor whose body was read hangs up.

  std::string_view header(std::string_view name) const;  // Empty if there is none.
};

struct TooLarge : BadInput {
  using BadInput::BadInput;
};

using SendPiece = std::function<Task<>(std::string)>;

struct Served {
  unsigned status = 200;
  std::map<std::string, std::string> headers;
  std::string body;
  Fd lines;  // Accepts a WebSocket: each of its messages is a line on this local socket, both ways.
  std::function<Task<>(SendPiece)> stream;  // Writes the body piece by piece.
  std::stop_token until;                    // Ends the connection, if that is a WebSocket or a stream.
};

// Destroying it ends its connections too.
class HttpServer {
 public:
  using Handler = std::function<Task<Served>(Visit)>;

  HttpServer(std::uint16_t port, Handler handler);  // Any free port for 0. Throws Error.
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer() { closing_.request_stop(); }

  std::uint16_t port() const { return port_; }

 private:
  std::uint16_t port_ = 0;
  std::stop_source closing_;
};

// Whose process made a visit, where the system says. It blocks.
std::optional<uid_t> visitor_of(const Visit& visit);

}  // namespace tenon::net
