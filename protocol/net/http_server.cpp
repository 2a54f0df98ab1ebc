#include "protocol/net/http_server.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <fcntl.h>
#include <fmt/format.h>

#include "protocol/types/error.hpp"

namespace tenon::net {
namespace {

using namespace std::chrono_literals;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::use_awaitable;
using Tcp = asio::ip::tcp;
using Local = asio::local::stream_protocol;
using Request = http::request<http::empty_body>;

constexpr std::size_t max_message = std::size_t{64} << 20;  // Above the protocol's own limit, which has an error.
constexpr long max_connections = 128;                       // So that strangers cannot use up the descriptors.

struct Connection {
  explicit Connection(Tcp::socket socket) : web(std::move(socket)) {}

  void close() {
    boost::system::error_code ignored;
    std::ignore = lines.close(ignored);
    web.next_layer().close();
  }

  beast::websocket::stream<beast::tcp_stream, false> web;
  Local::socket lines{loop()};
};

Task<> send_lines(std::shared_ptr<Connection> connection) try {
  for (std::string text;;) {
    const std::size_t size =
        co_await asio::async_read_until(connection->lines, asio::dynamic_buffer(text), '\n', use_awaitable);
    co_await connection->web.async_write(asio::buffer(text.data(), size - 1), use_awaitable);
    text.erase(0, size);
  }
} catch (const boost::system::system_error&) {
  connection->close();
}

Task<> receive_lines(Connection& connection) {
  for (;;) {
    std::string text;
    auto buffer = asio::dynamic_buffer(text);
    co_await connection.web.async_read(buffer, use_awaitable);
    std::ranges::replace(text, '\n', ' ');
    co_await asio::async_write(connection.lines, asio::buffer(text += '\n'), use_awaitable);
  }
}

Visit visit_of(const Request& request, const Tcp::socket& socket) {
  const auto origin = request.find(http::field::origin);
  return {request.method_string(),
          request.target(),
          request[http::field::host],
          origin == request.end() ? std::nullopt : std::optional<std::string>(origin->value()),
          beast::websocket::is_upgrade(request),
          socket.remote_endpoint().port(),
          socket.local_endpoint().port()};
}

Task<> serve(Tcp::socket socket, std::shared_ptr<HttpServer::Handler> handler, std::stop_token closing) {
  const auto connection = std::make_shared<Connection>(std::move(socket));
  const std::stop_callback on_closing(closing, [&] { connection->close(); });
  beast::tcp_stream& stream = connection->web.next_layer();
  try {
    ::fcntl(stream.socket().native_handle(), F_SETFD, FD_CLOEXEC);
    stream.socket().set_option(Tcp::no_delay(true));
    for (beast::flat_buffer buffer;;) {
      Request request;
      stream.expires_after(30s);
      co_await http::async_read(stream, buffer, request, use_awaitable);
      Served served = co_await (*handler)(visit_of(request, stream.socket()));
      if (served.lines) {
        stream.expires_never();
        connection->lines.assign(Local(), served.lines.release());
        connection->web.read_message_max(max_message);
        connection->web.set_option(beast::websocket::stream_base::timeout{30s, 120s, true});  // A tunnel may die.
        connection->web.auto_fragment(false);
        co_await connection->web.async_accept(request, use_awaitable);
        spawn(send_lines(connection));
        co_await receive_lines(*connection);
      }
      http::response<http::string_body> response(http::status{served.status}, 11, std::move(served.body));
      for (const auto& [name, value] : served.headers) response.set(name, value);
      response.keep_alive(request.keep_alive() && served.status == 200);
      response.prepare_payload();
      co_await http::async_write(stream, response, use_awaitable);
      if (!response.keep_alive()) break;
    }
  } catch (const std::exception&) {
    connection->close();
  }
}

Task<> accept(Tcp::acceptor acceptor, std::shared_ptr<HttpServer::Handler> handler, std::stop_token closing) {
  const std::stop_callback on_closing(closing, [&] { acceptor.close(); });
  while (!closing.stop_requested()) {
    auto [error, socket] = co_await acceptor.async_accept(with_error);
    if (!error && handler.use_count() <= max_connections) spawn(serve(std::move(socket), handler, closing));
    if (error && !closing.stop_requested()) co_await sleep(100ms, {});
  }
}

}  // namespace

HttpServer::HttpServer(std::uint16_t port, Handler handler) try {
  Tcp::acceptor acceptor(loop(), {asio::ip::address_v4::loopback(), port});
  ::fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  port_ = acceptor.local_endpoint().port();
  spawn(accept(std::move(acceptor), std::make_shared<Handler>(std::move(handler)), closing_.get_token()));
} catch (const boost::system::system_error& error) {
  throw Error(fmt::format("cannot listen on port {}: {}", port, error.code().message()));
}

std::optional<uid_t> visitor_of(const Visit& visit) {
  const std::string from = fmt::format(":{:04X}", visit.from_port);
  const std::string to = fmt::format("0100007F:{:04X}", visit.to_port);
  for (const char* name : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream table(name);
    for (std::string row; std::getline(table, row);) {
      std::string local, remote, state, skipped;
      uid_t user = 0;
      std::istringstream(row) >> skipped >> local >> remote >> state >> skipped >> skipped >> skipped >> user;
      if (local.ends_with(from) && remote.ends_with(to) && state == "01") return user;
    }
  }
  return std::nullopt;
}

}  // namespace tenon::net
