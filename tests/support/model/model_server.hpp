// A model that answers from a script, on loopback, in the wire format that each request's URL names.
// It is strict: what the real API would reject gets a 400, and is reported.
#pragma once

#include <condition_variable>

#include "tests/support/model/reply.hpp"
#include "tests/support/model/request.hpp"

namespace tenon::test {

// Chooses the reply to a request. Calls never overlap. Throwing BadInput rejects the request.
using Script = std::function<Reply(const Request&)>;

// Gives these replies one by one, and rejects any request after the last.
Script in_order(std::vector<Reply> replies);

class ModelServer {
 public:
  using Complain = std::function<void(const std::string& why)>;

  ModelServer(Script script, Complain complain);

  std::string url(std::string_view scheme = "http") const { return server_.port().url(scheme); }
  int port() const { return server_.port().number; }

  // The accepted requests so far.
  std::vector<Request> requests() const;

  // These wait for what they name, and throw if it does not come. Requests count from 0.
  Request request(std::size_t index) const;
  void wait_for_holds(int count) const;  // Until exactly so many replies are at a holds().

  Request last_request() const { return request(std::max<std::size_t>(requests().size(), 1) - 1); }

  // Lets one reply go past its holds(), now or when it gets there.
  void release() const;

  void close_connections() { server_.close_connections(); }

 private:
  void answer(HttpRequest http, HttpConnection& connection);
  void stream(const Reply& reply, class Speaker& speaker, const HttpConnection& connection);
  void hold(const HttpConnection& connection);
  void count_holds(int change);

  Script script_;
  Complain complain_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::vector<Request> requests_;
  int holds_ = 0;
  Pipe releases_;  // A byte for each.
  HttpServer server_;
};

}  // namespace tenon::test
