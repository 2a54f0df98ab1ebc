// Streamable HTTP, and the older transport that posts messages and hears all answers on one stream of events.
#include <fmt/format.h>

#include "daemon/mcp/grants.hpp"
#include "daemon/mcp/transport.hpp"
#include "daemon/mcp/web.hpp"
#include "protocol/net/bell.hpp"
#include "protocol/net/sse.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/types/text.hpp"
#include "tools/mcp/headers.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;
using net::HttpResponse;
using net::Task;

Error refusal_in(const HttpResponse& response) {
  const json::value body = body_of(response);
  const std::string_view message = Peek(body)["error"]["message"].text();
  const std::string said = summary(message.empty() && !response.body.starts_with('<') ? response.body : message, 300);
  return Error(fmt::format("it answered HTTP {}{}{}", response.status, said.empty() ? "" : ": ", said));
}

bool answers(const json::value& message, std::int64_t request) {
  return request != 0 && !Peek(message)["method"] && Peek(message)["id"].integer() == request;
}

// One stream of events, which several responses may carry in turn.
struct Stream {
  std::int64_t request = 0;
  bool opens_session = false;
  bool answered = false;
  std::string last_id;
  std::chrono::milliseconds pause = 1s;  // Before it is taken up again.
};

class Http final : public Transport, public std::enable_shared_from_this<Http> {
 public:
  Http(Launch launch, Grants& grants) : launch_(std::move(launch)), grants_(grants) {}

  Task<> send(Outgoing outgoing, std::stop_token stop) override {
    const auto self = shared_from_this();
    if (launch_.kind == Kind::sse && endpoint_.empty()) co_await open_older(stop);
    const Peek message(outgoing.message);
    const std::string body = serialize(outgoing.message);
    net::HttpRequest request{"POST", endpoint_.empty() ? launch_.url : endpoint_, outgoing.headers, {body}};
    request.headers.emplace_back("Content-Type", "application/json");
    request.headers.emplace_back("Accept", "application/json, text/event-stream");
    // A request that dies on a kept connection is sent again, and a tool must not run twice.
    net::HttpClient unused;
    net::HttpClient& client = message["method"].text() == "tools/call" ? unused : grants_.http;

    Stream stream{message["method"] ? message["id"].integer() : 0, message["method"].text() == "initialize"};
    const HttpResponse response = co_await exchange(client, request, stream, stop);
    json::value whole = body_of(response);
    const bool is_answer = answers(whole, stream.request);
    if (!session_.empty() && (response.status == 404 || (response.status == 400 && !is_answer))) {
      session_.clear();
      throw Expired();
    }
    if (response.ok() || is_answer) {
      hear(std::move(whole), stream);
    } else if (stream.opens_session && endpoint_.empty() && response.status / 100 == 4 && co_await is_older(stop)) {
      co_return co_await send(std::move(outgoing), stop);
    } else {
      throw refusal_in(response);
    }
    if (stream.request == 0 || stream.answered || !endpoint_.empty()) co_return;
    if (!stream.last_id.empty() && !message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"])
      co_await resume(stream, outgoing.headers, stop);
    if (!stream.answered)
      throw Error(trim(response.body).empty() ? "it hung up without an answer" : "its answer cannot be read");
  }

  // What it says before the stream is open would be lost. But some servers send no headers until they have an event.
  Task<> listen(net::Headers headers, std::stop_token stop) override {
    if (!endpoint_.empty()) co_return;
    usual_headers_ = std::move(headers);
    net::spawn(keep_listening(shared_from_this()));
    co_await bell_.wait([this] { return has_stream_; }, net::in(1s), stop);
  }

  void close() override {
    closing_.request_stop();
    if (!session_.empty()) net::spawn(take_leave(shared_from_this()));
  }

 private:
  void hear(json::value message, Stream& stream) {
    stream.answered = stream.answered || answers(message, stream.request);
    on_message(std::move(message), stream.request);
  }

  void hear_event(std::string_view name, std::string_view data, Stream& stream) {
    if (name == "endpoint" && endpoint_.empty() && seeks_endpoint_) {
      endpoint_ = resolved_within(launch_.url, trim(data));
      bell_.ring();
    } else if (trim(data).starts_with('{')) {
      hear(parse_json(data), stream);
    }
  }

  // Events are heard as they come; any other body is returned. A stream that can be taken up again may break.
  Task<HttpResponse> exchange(net::HttpClient& client, net::HttpRequest request, Stream& stream, std::stop_token stop) {
    net::SseParser events([&](std::string_view data) { hear_event(events.name, data, stream); });
    HttpResponse begun;
    request.patience = 24h;  // The connection keeps the time.
    request.drain = [&](HttpResponse& so_far) -> Task<> {
      if (so_far.body.size() > rpc::max_frame_size)
        throw Error(fmt::format("it sent a message of over {} MiB", rpc::max_frame_size >> 20));
      if (stream.opens_session && session_.empty()) session_ = header_of(so_far, "mcp-session-id");
      if (!lowercase(header_of(so_far, "content-type")).starts_with("text/event-stream")) co_return;
      if (begun.status == 0) begun = {so_far.status, so_far.headers};
      if (stream.request == 0) has_stream_ = has_stream_ || request.method == "GET";
      bell_.ring();
      events.feed(std::exchange(so_far.body, ""));
      if (!events.last_id.empty()) stream.last_id = events.last_id;
      if (!events.retry.empty())
        stream.pause = 1ms * std::clamp(std::strtol(events.retry.c_str(), nullptr, 10), 50L, 600'000L);
    };
    try {
      HttpResponse response = co_await signed_in(client, request, stop);
      events.finish();
      co_return response;
    } catch (const net::NetworkError&) {
      if (begun.status == 0 || stream.last_id.empty()) throw;
    }
    co_return begun;
  }

  Task<HttpResponse> signed_in(net::HttpClient& client, const net::HttpRequest& plain, std::stop_token stop) {
    const bool has_own_key =
        std::ranges::any_of(launch_.headers, [](const auto& each) { return lowercase(each.first) == "authorization"; });
    for (bool renewed = false;; renewed = true) {
      net::HttpRequest request = plain;
      request.headers.insert(request.headers.end(), launch_.headers.begin(), launch_.headers.end());
      if (!session_.empty()) request.headers.emplace_back("Mcp-Session-Id", session_);
      std::string token;
      if (!has_own_key) token = co_await grants_.token(launch_);
      if (!token.empty()) request.headers.emplace_back("Authorization", "Bearer " + token);

      HttpResponse response = co_await fetch(client, std::move(request), launch_.plain, stop);
      std::string challenge = header_of(response, "www-authenticate");
      const bool wants_more =
          response.status == 403 && tools::mcp::challenge_part(challenge, "error") == "insufficient_scope";
      if (response.status != 401 && !wants_more) co_return response;
      if (has_own_key) throw Error(fmt::format("{}. Check its Authorization header", refusal_in(response).what()));
      if (wants_more || renewed || !co_await grants_.renew(launch_, token)) throw Unauthorized(std::move(challenge));
    }
  }

  Task<HttpResponse> get_events(Stream& stream, net::Headers headers, std::stop_token stop) {
    headers.emplace_back("Accept", "text/event-stream");
    if (!stream.last_id.empty()) headers.emplace_back("Last-Event-ID", stream.last_id);
    return exchange(grants_.http, {"GET", launch_.url, std::move(headers)}, stream, std::move(stop));
  }

  // Until it is answered, or three tries in a row have brought nothing.
  Task<> resume(Stream& stream, const net::Headers& headers, std::stop_token stop) try {
    for (int idle = 0; !stream.answered && idle < 3;) {
      const std::string before = stream.last_id;
      co_await net::sleep(stream.pause, stop);
      if (const HttpResponse response = co_await get_events(stream, headers, stop); !response.ok())
        throw refusal_in(response);
      idle = stream.last_id == before ? idle + 1 : 0;
    }
  } catch (const Unauthorized&) {
    throw Error("the sign-in lapsed in the middle of the request");  // Which must not be made again.
  }

  // A server need not offer this stream, so a refusal ends it quietly.
  Task<> keep_listening(std::shared_ptr<Http> /*self*/) {
    const std::stop_token stop = closing_.get_token();
    Stream stream;
    for (auto trouble = 0s; !stop.stop_requested();) {
      try {
        co_await net::sleep(trouble, stop);
        const HttpResponse response = co_await get_events(stream, usual_headers_, stop);
        if (!response.ok() || !has_stream_) break;
        trouble = 0s;
        co_await net::sleep(stream.pause, stop);
      } catch (const net::NetworkError&) {
        trouble = std::clamp(trouble * 2, 1s, 60s);
      } catch (const std::exception&) {
        break;
      }
    }
    has_stream_ = true;
    bell_.ring();
  }

  Task<bool> is_older(std::stop_token stop) try {
    co_await open_older(std::move(stop));
    co_return true;
  } catch (const Unauthorized&) {
    throw;
  } catch (const Error&) {
    co_return false;
  }

  Task<> open_older(std::stop_token stop) {
    seeks_endpoint_ = true;
    net::spawn(hear_older(shared_from_this()));
    co_await bell_.wait([this] { return !endpoint_.empty() || failure_; }, net::Deadline::max(), stop);
    if (failure_) std::rethrow_exception(failure_);
  }

  Task<> hear_older(std::shared_ptr<Http> /*self*/) {
    try {
      Stream stream;
      const HttpResponse response = co_await get_events(stream, {}, closing_.get_token());
      throw response.ok() ? Error("it closed its stream of events") : refusal_in(response);
    } catch (const std::exception& error) {
      failure_ = std::current_exception();
      if (!endpoint_.empty()) on_end(error.what());
    }
    bell_.ring();
  }

  Task<> take_leave(std::shared_ptr<Http> /*self*/) try {
    const net::HttpRequest request{"DELETE", launch_.url, usual_headers_};
    co_await signed_in(grants_.http, request, {});
  } catch (const std::exception&) {
    co_return;  // It will forget the session by itself.
  }

  const Launch launch_;
  Grants& grants_;
  std::string session_;
  net::Headers usual_headers_;
  bool has_stream_ = false;
  net::Bell bell_;
  std::stop_source closing_;

  // Of the older transport.
  bool seeks_endpoint_ = false;
  std::string endpoint_;
  std::exception_ptr failure_;
};

}  // namespace

std::shared_ptr<Transport> http_transport(const Launch& launch, Grants& grants) {
  return std::make_shared<Http>(launch, grants);
}

}  // namespace tenon::mcp
