#include "protocol/net/link.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>

#include "protocol/net/trust.hpp"
#include "protocol/types/text.hpp"

namespace tenon::net {
namespace {

using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Stage = NetworkError::Stage;

constexpr std::chrono::seconds connect_patience{15};

// It checks no certificate: require_trusted does, off the loop. The first call starts OpenSSL, so it is for a worker.
asio::ssl::context* tls_context() {
  static asio::ssl::context* const context = [] {
    auto* made = new asio::ssl::context(asio::ssl::context::tls_client);
    SSL_CTX_set_min_proto_version(made->native_handle(), TLS1_2_VERSION);
    SSL_CTX_set_options(made->native_handle(), SSL_OP_NO_RENEGOTIATION);  // That could bring an unchecked one.
    return made;
  }();
  return context;
}

std::vector<tcp::endpoint> look_up(const Address& address, tcp::resolver::flags flags = {}) {
  error_code error;
  const auto found = tcp::resolver(loop()).resolve(address.host, address.port, flags, error);
  if (error) throw NetworkError(Stage::connecting, fmt::format("cannot find {}: {}", address.host, error.message()));
  return {found.begin(), found.end()};
}

bool is_numeric(const std::string& host) {
  error_code error;
  asio::ip::make_address(host, error);
  return !error;
}

class TcpLink final : public Link, public std::enable_shared_from_this<TcpLink> {
 public:
  explicit TcpLink(Route route) : route_(std::move(route)) {}

  Task<> connect(std::stop_token stop) {
    const std::stop_callback on_stop(stop, [this] { close(); });
    std::optional<Offloaded<asio::ssl::context*>> context;
    if (route_.server.tls) context.emplace(tls_context);
    const Address& first = route_.proxy ? *route_.proxy : route_.server;
    std::vector<tcp::endpoint> endpoints;
    if (!route_.proxy && !route_.addresses.empty()) {
      for (const std::string& address : route_.addresses)
        endpoints.push_back(look_up({.host = address, .port = first.port}, tcp::resolver::numeric_host).at(0));
    } else if (is_numeric(first.host)) {
      endpoints = look_up(first, tcp::resolver::numeric_host);
    } else {
      endpoints = co_await offload([first] { return look_up(first); }, stop);
    }

    error_code error;
    for (const tcp::endpoint& endpoint : endpoints) {
      close();
      timed_out_ = false;
      set_patience(connect_patience);
      std::tie(error) = co_await socket_.async_connect(endpoint, with_error);
      if (!error || stop.stop_requested()) break;
    }
    if (!error && !stop.stop_requested()) std::ignore = socket_.set_option(tcp::no_delay(true), error);
    if (error || stop.stop_requested()) {
      fail(Stage::connecting, fmt::format("cannot connect to {}{}", route_.proxy ? "the proxy " : "", first.authority),
           error);
    }
    if (route_.server.tls && route_.proxy) co_await tunnel();
    if (context) co_await handshake(co_await context->get(stop));
  }

  const Route& route() const override { return route_; }
  bool is_open() const override { return socket_.is_open(); }
  bool timed_out() const override { return timed_out_; }

  void set_patience(std::chrono::seconds patience) override {
    patience_ = patience;
    heard_ = Clock::now();
    if (!watching_ || heard_ + patience_ < watchdog_.expiry()) watch();  // Else it looks in time: no system call.
  }

  void close() override {
    error_code ignored;
    std::ignore = socket_.close(ignored);
  }

  Task<> write(std::span<const std::string_view> pieces) override {
    std::vector<asio::const_buffer> buffers;
    for (const std::string_view piece : pieces) buffers.emplace_back(piece.data(), piece.size());
    const auto all_at_once = [this](const error_code& error, std::size_t) -> std::size_t {
      heard_ = Clock::now();
      return error ? 0 : std::numeric_limits<int>::max();  // Asio's default is 64 KB a call.
    };
    if (tls_) {
      co_await asio::async_write(*tls_, buffers, all_at_once, with_error);
    } else {
      co_await asio::async_write(socket_, buffers, all_at_once, with_error);
    }
  }

  Task<std::string_view> read() override {
    const auto into = asio::buffer(buffer_);
    const auto [error, count] =
        tls_ ? co_await tls_->async_read_some(into, with_error) : co_await socket_.async_read_some(into, with_error);
    if (error && error != asio::error::eof && error != asio::ssl::error::stream_truncated) {
      fail(Stage::exchanging, "lost the connection to " + route_.server.authority, error);
    }
    heard_ = Clock::now();
    co_return std::string_view(buffer_.data(), count);
  }

 private:
  Task<> tunnel() {
    const Address& server = route_.server;
    const std::string host = server.host.find(':') == std::string::npos ? server.host : "[" + server.host + "]";
    const std::string request = fmt::format("CONNECT {0}:{1} HTTP/1.1\r\nHost: {0}:{1}\r\n{2}\r\n", host, server.port,
                                            basic_auth_header("Proxy-Authorization", *route_.proxy));
    const std::array<std::string_view, 1> pieces{request};
    co_await write(pieces);
    std::string reply;
    while (reply.find("\r\n\r\n") == std::string::npos && reply.size() < buffer_.size()) {
      const std::string_view more = co_await read();
      if (more.empty()) break;
      reply += more;
    }
    if (!reply.starts_with("HTTP/1.") || reply.find(" 2") != 8) {
      throw NetworkError(Stage::connecting, fmt::format("the proxy {} refused to connect to {}: {}",
                                                        route_.proxy->authority, server.authority, summary(reply, 80)));
    }
  }

  Task<> handshake(asio::ssl::context* context) {
    SSL* const ssl = tls_.emplace(socket_, *context).native_handle();
    const std::string& host = route_.server.host;
    if (!is_numeric(host)) SSL_set_tlsext_host_name(ssl, host.c_str());
    const auto [error] = co_await tls_->async_handshake(asio::ssl::stream_base::client, with_error);
    if (error) fail(Stage::connecting, "cannot start TLS with " + route_.server.authority, error);
    co_await offload([this, ssl] { require_trusted(ssl, route_); });
  }

  void watch() {
    watching_ = true;
    watchdog_.expires_at(heard_ + patience_);
    watchdog_.async_wait([weak = weak_from_this()](const error_code& replaced) {
      const auto self = weak.lock();
      if (replaced || !self) return;
      if (Clock::now() < self->heard_ + self->patience_) return self->watch();
      self->watching_ = false;
      self->timed_out_ = true;
      self->close();
    });
  }

  [[noreturn]] void fail(Stage stage, std::string_view what, const error_code& error) const {
    const std::string cause = timed_out_ ? fmt::format("no answer for {} s", patience_.count()) : error.message();
    throw NetworkError(stage, fmt::format("{}: {}", what, cause));
  }

  Route route_;
  tcp::socket socket_{loop()};
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer watchdog_{loop()};
  Clock::time_point heard_;
  std::chrono::seconds patience_{};
  bool watching_ = false;
  bool timed_out_ = false;
  std::array<char, 65'536> buffer_;
};

}  // namespace

Task<std::shared_ptr<Link>> Link::open(Route route, std::stop_token stop) {
  auto link = std::make_shared<TcpLink>(std::move(route));
  co_await link->connect(std::move(stop));
  co_return link;
}

Task<std::vector<std::string>> addresses_of(Route route, std::stop_token stop) {
  const auto flags = route.proxy ? tcp::resolver::numeric_host : tcp::resolver::flags{};
  const auto find = [server = route.server, flags] { return look_up(server, flags); };
  std::vector<std::string> addresses;
  try {
    for (const tcp::endpoint& endpoint : co_await offload(find, stop))
      addresses.push_back(endpoint.address().to_string());
  } catch (const NetworkError&) {
    if (!route.proxy) throw;
  }
  co_return addresses;
}

std::string basic_auth_header(std::string_view name, const Address& address) {
  return address.credentials.empty() ? "" : fmt::format("{}: Basic {}\r\n", name, to_base64(address.credentials));
}

}  // namespace tenon::net
