#include "daemon/gateway/platforms/platform.hpp"

#include <fmt/format.h>

#include "daemon/gateway/text/signatures.hpp"
#include "daemon/mcp/web.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto longest_silence = 60s;  // A long poll takes half of that.
constexpr std::size_t max_signed_body = std::size_t{1} << 20;

// In seconds, wherever this platform puts it.
double wait_asked_for(const net::HttpResponse& response, Peek body) {
  const auto header = [&](std::string_view name) {
    return std::strtod(mcp::header_of(response, name).c_str(), nullptr);
  };
  if (response.status != 429)
    return mcp::header_of(response, "x-ratelimit-remaining") == "0" ? header("x-ratelimit-reset-after") : 0;
  return std::max({0.0, header("retry-after"), body["retry_after"].number(), body["parameters"]["retry_after"].number(),
                   body["retry_after_ms"].number() / 1000});
}

std::string_view complaint_in(Peek body) {
  for (const Peek place : {body["description"], body["message"], body["error"]["message"], body["error"]}) {
    if (!place.text().empty()) return place.text();
  }
  return "no reason was given";
}

net::Task<> call_quietly(std::shared_ptr<Line> line, std::string path, json::value body) try {
  co_await line->call("POST", std::move(path), std::move(body));
} catch (const Error&) {
  co_return;
}

}  // namespace

net::Task<> Line::wait_until(const Time& time) const {
  while (Clock::now() < time)
    co_await net::sleep(std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()), stop);
}

net::Task<json::value> Line::call(std::string method, std::string path, json::value body, net::Headers instead) {
  return exchange(calls_wait_until_, std::move(method), std::move(path), std::move(body), std::move(instead));
}

net::Task<json::value> Line::post(std::string method, std::string path, json::value body, net::Headers instead) {
  return exchange(posts_wait_until_, std::move(method), std::move(path), std::move(body), std::move(instead));
}

net::Task<json::value> Line::exchange(Time& limit, std::string method, std::string path, json::value body,
                                      net::Headers instead) {
  co_await wait_until(limit);
  const std::string text = body.is_null() ? "" : serialize(body);
  net::HttpRequest request{std::move(method), url + path, instead.empty() ? headers : instead, {text}, longest_silence};
  if (!text.empty()) request.headers.emplace_back("Content-Type", "application/json; charset=utf-8");
  const net::HttpResponse response = co_await http_.send(request, environment, stop);
  if (stop.stop_requested()) throw Cancelled();

  json::value answer = mcp::body_of(response);
  if (const double seconds = wait_asked_for(response, Peek(answer)); seconds > 0) {
    const std::chrono::duration<double> wait(std::min(seconds, 86'400.0));
    limit = std::max(limit, Clock::now() + std::chrono::ceil<std::chrono::milliseconds>(wait));
  }
  if (response.ok() && (!answer.is_null() || response.status == 204)) co_return answer;
  const std::string message =
      fmt::format("{} answered {}: {}", mcp::Url(url).origin, response.status,
                  response.ok() ? "that is not JSON" : summary(complaint_in(Peek(answer)), 400));
  if (response.status / 100 != 4 || response.status == 429 || response.status == 408) throw Error(message);
  if (response.status == 401) throw TokenRefused(message);
  throw Refused(message, Peek(answer)["error"]["code"].integer());
}

void Line::call_and_forget(std::string path, json::value body) {
  net::spawn(call_quietly(shared_from_this(), std::move(path), std::move(body)));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): overrides are coroutines.
net::Task<net::Served> Platform::receive(net::Visit /*visit*/) { throw Stranger("a wrong or missing signature"); }

net::Task<bool> Platform::take(Peek delivery) const {
  const std::vector<Heard> all = heard_in(delivery);
  for (const Heard& heard : all) co_await line->hear(heard);
  co_return !all.empty();
}

std::pair<std::string, std::string> halves_of(std::string_view chat) {
  const std::size_t slash = chat.find('/');
  return {std::string(chat.substr(0, slash)), std::string(slash == npos ? "" : chat.substr(slash + 1))};
}

std::string chat_of(std::string_view outer, std::string_view inner) {
  return fmt::format("{}{}{}", outer, inner.empty() ? "" : "/", inner);
}

Place place_of(std::string_view id) {
  std::string digits(id);
  std::erase(digits, '.');
  return std::strtoll(digits.c_str(), nullptr, 10);
}

net::Task<SignedBody> read_signed(const net::Visit& visit, std::string secret) {
  if (visit.method != "POST" || !is_signed(visit.headers)) throw Stranger("a wrong or missing signature");
  SignedBody read;
  read.body = co_await visit.read_body(max_signed_body);
  read.delivery = checked_delivery(visit.headers, read.body, secret, std::time(nullptr));
  co_return read;
}

}  // namespace tenon::gateway
