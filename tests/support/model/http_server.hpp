// A small HTTP/1.1 server on loopback, with a thread for each connection. One port takes plain and TLS clients alike,
// and also acts as a proxy to itself.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include <openssl/types.h>

#include "protocol/types/fd.hpp"

namespace tenon::test {

using Headers = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string target;
  Headers headers;  // With names in lower case.
  std::string body;
  int connection = 0;  // Counts from 1.
  bool encrypted = false;
};

// A loopback port that is ours. Until someone listens on `socket`, it refuses connections.
struct LoopbackPort {
  LoopbackPort();
  std::string url(std::string_view scheme = "http") const;

  Fd socket;
  int number = 0;
};

class HttpConnection {
 public:
  // Ends the connection when thrown. Reads and writes throw it once the client has gone.
  struct Closed {};

  HttpConnection(int socket, int number);
  HttpRequest read_request();

  void start_response(int status, const Headers& headers);
  void write_chunk(std::string_view bytes);
  void end_response() { write("0\r\n\r\n"); }

  // Waits until `fd` can be read, or throws Closed as soon as the client hangs up.
  void wait_for(int fd) const;

 private:
  void accept_tls();
  void read_more();
  std::string take(std::size_t size);
  std::string take_line();
  void write(std::string_view bytes);

  int socket_;
  int number_;
  std::shared_ptr<SSL> tls_;
  std::string buffer_;
};

class HttpServer {
 public:
  using Handler = std::function<void(HttpRequest, HttpConnection&)>;

  explicit HttpServer(Handler handler);
  ~HttpServer();

  const LoopbackPort& port() const { return port_; }

  // Hangs up on every client without warning, as servers do on idle connections.
  void close_connections();

 private:
  void accept_all();
  void serve(int socket, int number) const;

  Handler handler_;
  LoopbackPort port_;
  std::mutex mutex_;
  std::list<Fd> sockets_;
  std::list<std::jthread> threads_;
  std::jthread acceptor_;
};

}  // namespace tenon::test
