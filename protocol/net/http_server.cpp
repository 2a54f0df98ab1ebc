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

#include "protocol/types/text.hpp"

namespace tenon::net {
namespace {

using namespace std::chrono_literals;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::use_awaitable;
using Tcp = asio::ip::tcp;
using Local = asio::local::stream_protocol;
using Request = http::request<http::string_body>;
using RequestParser = http::request_parser<http::string_body>;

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
  beast::flat_buffer unparsed;
  std::optional<RequestParser> parser;
  bool is_watched = false;
  std::stop_source left;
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

Task<> discard_to_end(std::shared_ptr<Connection> connection) {
  Tcp::socket& socket = connection->web.next_layer().socket();
  std::array<char, 16'384> ignored;
  while (!std::get<0>(co_await socket.async_read_some(asio::buffer(ignored), with_error))) continue;
  connection->left.request_stop();
}

void watch_for_end(const std::shared_ptr<Connection>& connection) {
  if (!std::exchange(connection->is_watched, true)) spawn(discard_to_end(connection));
}

Task<> write_text(std::shared_ptr<Connection> connection, std::string text) {
  connection->web.next_layer().expires_after(30s);
  co_await asio::async_write(connection->web.next_layer(), asio::buffer(text), use_awaitable);
}

Task<std::string> read_body(std::shared_ptr<Connection> connection, RequestParser* parser, std::size_t limit) {
  const auto too_large = [&] { return TooLarge(fmt::format("the request's body may be at most {} KiB", limit >> 10)); };
  if (parser->content_length().value_or(0) > limit) throw too_large();
  parser->body_limit(limit);
  if (beast::iequals(parser->get()[http::field::expect], "100-continue"))
    co_await write_text(connection, "HTTP/1.1 100 Continue\r\n\r\n");
  const auto [error, size] =
      co_await http::async_read(connection->web.next_layer(), connection->unparsed, *parser, with_error);
  if (error == http::error::body_limit) throw too_large();
  if (error) throw BadInput("cannot read the request's body: " + error.message());
  watch_for_end(connection);
  co_return std::move(parser->get().body());
}

Visit visit_of(RequestParser& parser, const std::shared_ptr<Connection>& connection) {
  const Request& request = parser.get();
  const Tcp::socket& socket = connection->web.next_layer().socket();
  const auto origin = request.find(http::field::origin);
  Visit visit{request.method_string(),
              request.target(),
              request[http::field::host],
              origin == request.end() ? std::nullopt : std::optional<std::string>(origin->value()),
              beast::websocket::is_upgrade(request),
              socket.remote_endpoint().port(),
              socket.local_endpoint().port()};
  for (const auto& field : request) visit.headers.emplace(lowercase(field.name_string()), field.value());
  visit.read_body = std::bind_front(read_body, connection, &parser);
  visit.left = connection->left.get_token();
  return visit;
}

Task<> serve_socket(std::shared_ptr<Connection> connection, const Request& request, Fd lines) {
  connection->web.next_layer().expires_never();
  connection->lines.assign(Local(), lines.release());
  connection->web.read_message_max(max_message);
  connection->web.set_option(beast::websocket::stream_base::timeout{30s, 120s, true});  // A tunnel may die.
  connection->web.auto_fragment(false);
  co_await connection->web.async_accept(request, use_awaitable);
  spawn(send_lines(connection));
  co_await receive_lines(*connection);
}

Task<> send_chunk(std::shared_ptr<Connection> connection, std::string piece) {
  if (!piece.empty()) co_await write_text(std::move(connection), fmt::format("{:x}\r\n{}\r\n", piece.size(), piece));
}

Task<> respond(std::shared_ptr<Connection> connection, Served served, bool keeps_alive) {
  http::response<http::string_body> response(http::status{served.status}, 11, std::move(served.body));
  for (const auto& [name, value] : served.headers) response.set(name, value);
  response.keep_alive(keeps_alive);
  if (!served.stream) {
    response.prepare_payload();
    connection->web.next_layer().expires_after(30s);
    co_await http::async_write(connection->web.next_layer(), response, use_awaitable);
    co_return;
  }
  response.chunked(true);
  co_await write_text(connection, (std::ostringstream() << response.base()).str());
  co_await served.stream(std::bind_front(send_chunk, connection));
  co_await write_text(connection, "0\r\n\r\n");
}

Task<> serve(Tcp::socket socket, std::shared_ptr<HttpServer::Handler> handler, std::stop_token closing) {
  const auto connection = std::make_shared<Connection>(std::move(socket));
  const std::stop_callback on_closing(closing, [&] { connection->close(); });
  beast::tcp_stream& stream = connection->web.next_layer();
  try {
    ::fcntl(stream.socket().native_handle(), F_SETFD, FD_CLOEXEC);
    stream.socket().set_option(Tcp::no_delay(true));
    for (bool keeps_alive = true; keeps_alive;) {
      RequestParser& parser = connection->parser.emplace();
      parser.body_limit(std::numeric_limits<std::uint64_t>::max());  // The handler has the say.
      stream.expires_after(30s);
      co_await http::async_read_header(stream, connection->unparsed, parser, use_awaitable);
      Served served = co_await (*handler)(visit_of(parser, connection));
      const std::stop_callback on_end(served.until, [&] { connection->close(); });
      if (served.lines) co_await serve_socket(connection, parser.get(), std::move(served.lines));
      keeps_alive = parser.keep_alive() && parser.is_done() && !connection->is_watched && served.status == 200;
      co_await respond(connection, std::move(served), keeps_alive);
    }
    // To close with a body unread would reset the connection, and the visitor might never see the answer.
    stream.socket().shutdown(Tcp::socket::shutdown_send);
    watch_for_end(connection);
    co_await sleep(2s, connection->left.get_token());
    connection->close();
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

std::string_view Visit::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? std::string_view() : found->second;
}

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
