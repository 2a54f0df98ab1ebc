#include "protocol/net/http.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::net {
namespace {

namespace http = boost::beast::http;
using Stage = NetworkError::Stage;

constexpr std::size_t max_body = std::size_t{64} << 20;
constexpr std::size_t max_head = std::size_t{256} << 10;
constexpr std::size_t max_idle_links = 128;
constexpr std::chrono::seconds idle_life{55};  // Under the minute after which many gateways drop one without a word.

std::string request_head(const HttpRequest& request, const Destination& destination) {
  const Route& route = destination.route;
  const bool forwarded = route.proxy && !route.server.tls;
  std::string head =
      fmt::format("{} {}{} HTTP/1.1\r\nHost: {}\r\n", request.method,
                  forwarded ? "http://" + route.server.authority : "", destination.target, route.server.authority);
  if (std::ranges::none_of(request.headers, [](const auto& header) { return header.first == "User-Agent"; }))
    head += fmt::format("User-Agent: tenon/{}\r\n", version());
  if (forwarded) head += basic_auth_header("Proxy-Authorization", *route.proxy);
  head += basic_auth_header("Authorization", route.server);
  for (const auto& [name, value] : request.headers) {
    const auto is_control = [](unsigned char c) { return c < ' ' && c != '\t'; };
    if (std::ranges::any_of(name, is_control) || std::ranges::any_of(value, is_control)) {
      throw Error(fmt::format("the header {} holds a line break or another control character", summary(name, 40)));
    }
    head.append(name).append(": ").append(value).append("\r\n");
  }
  std::size_t length = 0;
  for (const std::string_view piece : request.body) length += piece.size();
  if (request.method != "GET") head += fmt::format("Content-Length: {}\r\n", length);
  return head + "\r\n";
}

// A string that does not reserve the announced length, which may be gigabytes.
struct Body {
  using value_type = std::string;
  struct reader : http::string_body::reader {
    using http::string_body::reader::reader;
    static void init(const boost::optional<std::uint64_t>& /*length*/, boost::system::error_code& error) { error = {}; }
  };
};

class ResponseReader {
 public:
  ResponseReader(Link& link, const HttpRequest& request) : link_(link), request_(request) { start(); }

  Task<HttpResponse> read() {
    HttpResponse response;
    while (!parser_->is_done()) {
      const std::string_view bytes = co_await link_.read();
      began_ = began_ || !bytes.empty();
      parse(bytes);
      if (response.status == 0 && parser_->is_header_done() && parser_->get().result_int() / 100 != 1) {
        response.status = static_cast<int>(parser_->get().result_int());
        for (const auto& field : parser_->get())
          response.headers.emplace_back(lowercase(field.name_string()), field.value());
      }
      std::string& body = parser_->get().body();
      if (request_.on_body && !body.empty() && response.ok()) {
        request_.on_body(body);
        body.clear();
      } else if (request_.drain && response.ok()) {
        response.body.swap(body);
        co_await request_.drain(response);
        response.body.swap(body);
      }
      if (body.size() > max_body || unparsed_.size() > max_head) fail("sent too large a response");
    }
    response.body = std::move(parser_->get().body());
    co_return response;
  }

  bool began() const { return began_; }
  bool reusable() const { return parser_->keep_alive() && unparsed_.empty(); }

 private:
  void start() {
    parser_.emplace().eager(true);
    parser_->header_limit(max_head);
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  void parse(std::string_view bytes) {
    boost::system::error_code error;
    if (bytes.empty()) {
      if (parser_->is_header_done()) parser_->put_eof(error);
      if (error || !parser_->is_done()) fail("closed the connection early");
      return;
    }
    unparsed_ += bytes;
    std::size_t used = 0;
    while (used < unparsed_.size() && !error && !parser_->is_done()) {
      used += parser_->put(asio::buffer(unparsed_) + used, error);
      if (parser_->is_done() && parser_->get().result_int() / 100 == 1) start();  // Such as 103 Early Hints.
    }
    unparsed_.erase(0, used);
    if (error && error != http::error::need_more) fail("did not answer in HTTP: " + error.message());
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw NetworkError(Stage::exchanging, fmt::format("{} {}", link_.route().server.authority, what));
  }

  Link& link_;
  const HttpRequest& request_;
  std::optional<http::response_parser<Body>> parser_;
  std::string unparsed_;
  bool began_ = false;
};

}  // namespace

Task<HttpResponse> HttpClient::send(const HttpRequest& request, const Environment& environment, std::stop_token stop) {
  Destination destination = destination_of(request.url, environment);
  destination.route.addresses = request.addresses;
  const std::string head = request_head(request, destination);
  std::vector<std::string_view> pieces{head};
  pieces.insert(pieces.end(), request.body.begin(), request.body.end());

  for (std::shared_ptr<Link> link = take_idle(destination.route);; link = nullptr) {
    const bool reused = link != nullptr;
    std::optional<ResponseReader> reader;
    try {
      if (!reused) link = co_await Link::open(destination.route, stop);
      const std::stop_callback on_stop(stop, [&] { link->close(); });
      link->set_patience(request.patience);
      co_await link->write(pieces);
      HttpResponse response = co_await reader.emplace(*link, request).read();
      if (reader->reusable()) keep(link);
      co_return response;
    } catch (const NetworkError&) {
      if (stop.stop_requested()) throw Cancelled();
      const bool closed_while_idle = reused && reader && !reader->began() && !link->timed_out();
      if (!closed_while_idle) throw;
    }
  }
}

Task<> HttpClient::connect_ahead(std::string url, const Environment& environment) {
  const Route route = destination_of(url, environment).route;
  if (std::ranges::any_of(idle_, [&](const auto& link) { return link->is_open() && link->route() == route; }))
    co_return;
  keep(co_await Link::open(route, {}));
}

std::shared_ptr<Link> HttpClient::take_idle(const Route& route) {
  std::erase_if(idle_, [](const auto& link) { return !link->is_open(); });
  const auto found =
      std::find_if(idle_.rbegin(), idle_.rend(), [&](const auto& link) { return link->route() == route; });
  if (found == idle_.rend()) return nullptr;
  std::shared_ptr<Link> link = std::move(*found);
  idle_.erase(std::next(found).base());
  return link;
}

void HttpClient::keep(std::shared_ptr<Link> link) {
  link->set_patience(idle_life);
  if (idle_.size() == max_idle_links) idle_.erase(idle_.begin());
  idle_.push_back(std::move(link));
}

}  // namespace tenon::net
