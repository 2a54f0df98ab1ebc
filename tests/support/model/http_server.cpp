#include "tests/support/model/http_server.hpp"

#include <array>
#include <csignal>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tests/support/model/authority.hpp"

namespace tenon::test {

LoopbackPort::LoopbackPort() : socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (::bind(socket.get(), generic, size) != 0 || ::getsockname(socket.get(), generic, &size) != 0) {
    throw_errno("cannot get a loopback port");
  }
  number = ntohs(address.sin_port);
}

std::string LoopbackPort::url(std::string_view scheme) const {
  return fmt::format("{}://127.0.0.1:{}", scheme, number);
}

HttpConnection::HttpConnection(int socket, int number) : socket_(socket), number_(number) {
  const int on = 1;
  ::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  accept_tls();
}

void HttpConnection::accept_tls() {
  constexpr char handshake_record = 0x16;
  char first = 0;
  if (::recv(socket_, &first, 1, MSG_PEEK) != 1 || first != handshake_record) return;
  tls_.reset(SSL_new(authority().server.get()), SSL_free);
  SSL_set_fd(tls_.get(), socket_);
  if (SSL_accept(tls_.get()) != 1) throw Closed();
}

void HttpConnection::read_more() {
  std::array<char, 65'536> bytes;
  const auto count = tls_ ? SSL_read(tls_.get(), bytes.data(), bytes.size()) : ::read(socket_, &bytes, bytes.size());
  if (count <= 0) throw Closed();
  buffer_.append(bytes.data(), count);
}

std::string HttpConnection::take(std::size_t size) {
  while (buffer_.size() < size) read_more();
  std::string taken = buffer_.substr(0, size);
  buffer_.erase(0, size);
  return taken;
}

std::string HttpConnection::take_line() {
  while (buffer_.find('\n') == std::string::npos) read_more();
  return std::string(trim(take(buffer_.find('\n') + 1)));
}

HttpRequest HttpConnection::read_request() {
  const std::string start = take_line();
  const std::size_t target = start.find(' ') + 1;
  HttpRequest request{.method = start.substr(0, target - 1),
                      .target = start.substr(target, start.rfind(' ') - target),
                      .connection = number_,
                      .encrypted = tls_ != nullptr};
  for (std::string line = take_line(); !line.empty(); line = take_line()) {
    const std::size_t colon = line.find(':');
    request.headers[lowercase(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  if (request.method == "CONNECT") {
    write("HTTP/1.1 200 Connected\r\n\r\n");
    accept_tls();
    return read_request();
  }
  if (request.headers.contains("content-length")) request.body = take(std::stoul(request.headers["content-length"]));
  return request;
}

void HttpConnection::write(std::string_view bytes) {
  const bool written = tls_ ? SSL_write(tls_.get(), bytes.data(), bytes.size()) > 0 : write_all(socket_, bytes);
  if (!written) throw Closed();
}

void HttpConnection::start_response(int status, const Headers& headers) {
  std::string start = fmt::format("HTTP/1.1 {} Scripted\r\ntransfer-encoding: chunked\r\n", status);
  for (const auto& [name, value] : headers) start += fmt::format("{}: {}\r\n", name, value);
  write(start + "\r\n");
}

void HttpConnection::write_chunk(std::string_view bytes) {
  if (!bytes.empty()) write(fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes));
}

void HttpConnection::wait_for(int fd) const {
  std::array<pollfd, 2> watched{{{socket_, POLLRDHUP}, {fd, POLLIN}}};
  while (::poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) continue;
  if (watched[0].revents != 0) throw Closed();
}

HttpServer::HttpServer(Handler handler) : handler_(std::move(handler)) {
  std::signal(SIGPIPE, SIG_IGN);
  if (::listen(port_.socket.get(), SOMAXCONN) != 0) throw_errno("cannot listen on loopback");
  acceptor_ = std::jthread([this] { accept_all(); });
}

HttpServer::~HttpServer() {
  ::shutdown(port_.socket.get(), SHUT_RDWR);
  acceptor_.join();
  close_connections();
}

void HttpServer::close_connections() {
  const std::lock_guard lock(mutex_);
  for (const Fd& socket : sockets_) ::shutdown(socket.get(), SHUT_RDWR);
}

void HttpServer::accept_all() {
  for (int number = 1;; ++number) {
    Fd socket(::accept4(port_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!socket && (errno == EINTR || errno == ECONNABORTED)) continue;
    if (!socket) return;
    const std::lock_guard lock(mutex_);
    threads_.emplace_back([this, fd = socket.get(), number] { serve(fd, number); });
    sockets_.push_back(std::move(socket));
  }
}

void HttpServer::serve(int socket, int number) const {
  try {
    HttpConnection connection(socket, number);
    while (true) handler_(connection.read_request(), connection);
  } catch (const HttpConnection::Closed&) {
    ::shutdown(socket, SHUT_RDWR);
  }
}

}  // namespace tenon::test
