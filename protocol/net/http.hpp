#pragma once

#include <vector>

#include "protocol/net/link.hpp"

namespace tenon::net {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct HttpResponse;

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  Headers headers;
  std::vector<std::string_view> body;
  std::chrono::seconds patience{30};  // The longest silence to bear. There is no limit on the whole.

  // If set, it takes the body of a 2xx response as it arrives, once for each read of the socket.
  std::function<void(std::string_view)> on_body;

  // Or, for a download: it takes the body out of a 2xx response after each read, and the next read waits for it.
  std::function<Task<>(HttpResponse& so_far)> drain;

  std::vector<std::string> addresses;  // As in Route.
};

struct HttpResponse {
  int status = 0;
  Headers headers;   // With lowercase names.
  std::string body;  // Up to 64 MB, unless on_body or drain took it.

  bool ok() const { return status / 100 == 2; }
};

// HTTP/1.1 on kept-alive connections.
class HttpClient {
 public:
  // Throws NetworkError or Cancelled, or Error for a request that cannot be written. The arguments must outlive it.
  Task<HttpResponse> send(const HttpRequest& request, const Environment& environment, std::stop_token stop);

  // Makes sure that a connection is waiting for a request to this URL.
  Task<> connect_ahead(std::string url, const Environment& environment);

 private:
  std::shared_ptr<Link> take_idle(const Route& route);
  void keep(std::shared_ptr<Link> link);

  std::vector<std::shared_ptr<Link>> idle_;
};

}  // namespace tenon::net
