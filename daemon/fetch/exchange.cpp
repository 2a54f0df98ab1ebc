#include "daemon/fetch/exchange.hpp"

#include "daemon/fetch/body.hpp"
#include "protocol/net/blocking.hpp"
#include "protocol/net/side_by_side.hpp"

namespace tenon::fetch {
namespace {

net::Task<> check_length(net::HttpResponse& so_far) {
  const std::size_t announced = std::strtoull(header_of(so_far, "content-length").c_str(), nullptr, 10);
  if (std::max(announced, so_far.body.size()) > max_page_size) throw Error("it is larger than 20 MB");
  co_return;
}

net::Task<net::HttpResponse> send_in_time(net::HttpClient& http, const net::HttpRequest& request,
                                          const Environment& environment, std::stop_token stop) {
  if (stop.stop_requested()) throw Cancelled();
  const net::TimeLimit deadline(std::chrono::minutes(1), stop);
  try {
    co_return co_await http.send(request, environment, deadline.token());
  } catch (const Cancelled&) {
    if (stop.stop_requested()) throw;
    throw Error("it did not arrive within a minute");
  }
}

}  // namespace

net::HttpResponse exchange(net::HttpClient& http, net::HttpRequest request, const Environment& environment,
                           const std::stop_token& stop) {
  request.headers.emplace_back("Accept-Encoding", "gzip");
  request.drain = check_length;
  net::HttpResponse response = net::wait_for(send_in_time(http, request, environment, stop));
  response.body = unpacked(std::move(response.body), header_of(response, "content-encoding"));
  return response;
}

std::string header_of(const net::HttpResponse& response, std::string_view name) {
  const auto found = std::ranges::find_if(response.headers, [&](const auto& each) { return each.first == name; });
  return found == response.headers.end() ? "" : found->second;
}

}  // namespace tenon::fetch
