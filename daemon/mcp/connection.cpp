#include "daemon/mcp/connection.hpp"

#include <ranges>

#include <fmt/format.h>

#include "protocol/rpc/message.hpp"
#include "protocol/types/text.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;
using net::Task;

constexpr int max_rounds = 32;
constexpr std::size_t max_inbox = 64;
constexpr int max_unsent = 1'000;
constexpr int needs_a_visit = -32042;

// A response that is read to its end leaves its connection for the next request.
Task<> stop_soon(std::stop_source source) {
  co_await net::sleep(2s, {});
  source.request_stop();
}

std::string progress_line(Peek news) {
  const std::string amount = news["total"] ? fmt::format("{}/{}", news["progress"].number(), news["total"].number())
                                           : fmt::to_string(news["progress"].number());
  return fmt::format("{} {}", amount, news["message"].text());
}

}  // namespace

void Connection::close(std::string why) {
  if (!is_open()) return;
  why_closed_ = std::move(why);
  closing_.request_stop();
  transport_->close();
  bell_.ring();
}

Task<json::value> Connection::request(std::string method, json::object params, const Caller& caller,
                                      net::Headers headers) {
  const auto self = shared_from_this();
  for (int round = 0; round < max_rounds; ++round) {
    json::value result;
    std::optional<rpc::RpcError> detour;
    try {
      result = co_await exchange(method, params, caller, Patience(launch_.call_ms), headers);
    } catch (const rpc::RpcError& error) {
      if (static_cast<int>(error.code) != needs_a_visit || round > 0) throw;
      detour = error;
    }
    if (detour) {
      for (const json::value& visit : Peek(detour->data)["elicitations"].items()) {
        const json::value answer = co_await elicit(launch_, visit, caller, true);
        if (Peek(answer)["action"].text() != "accept") throw rpc::RpcError(*detour);
      }
      continue;
    }
    const Peek peek(result);
    if (peek["resultType"].text() != "input_required") co_return result;

    json::object answers;
    for (const auto& each : peek["inputRequests"].members()) {
      const Peek asked(each.value());
      if (asked["method"].text() != "elicitation/create")
        throw Error(fmt::format("it asks for {}, which tenon does not offer", summary(asked["method"].text(), 60)));
      json::value answer = co_await elicit(launch_, asked["params"].value(), caller, true);
      answers[each.key()] = std::move(answer);
    }
    if (answers.empty()) co_await net::sleep(250ms * round, caller.stop);
    params.erase("inputResponses");
    params.erase("requestState");
    if (!answers.empty()) params["inputResponses"] = std::move(answers);
    if (peek["requestState"]) params["requestState"] = peek["requestState"].value();
  }
  throw Error("it kept asking for more");
}

Task<json::value> Connection::exchange(std::string method, json::object params, const Caller& caller, Patience patience,
                                       net::Headers headers) {
  if (!is_open()) throw Error(why_closed_);
  if (caller.stop.stop_requested()) throw Cancelled();
  const std::int64_t id = ++last_id_;
  const auto pending = pending_[id] = std::make_shared<Pending>(Pending{&caller});
  if (caller.on_progress) params["_meta"].emplace_object()["progressToken"] = id;
  json::object message{{"id", id}, {"method", method}, {"params", std::move(params)}};
  net::spawn(deliver(shared_from_this(), pending, envelope(std::move(message), std::move(headers))));

  json::value answer;
  try {
    answer = co_await await_answer(*pending, patience);
  } catch (...) {
    // On stateless HTTP, closing the stream says it.
    if (!pending->failure && method != "initialize" && method != "server/discover" &&
        (!is_stateless() || launch_.kind == Kind::stdio)) {
      json::object notice{{"method", "notifications/cancelled"}, {"params", json::object()}};
      notice["params"].as_object()["requestId"] = id;
      post(std::move(notice));
    }
    finish(id, true);
    throw;
  }
  finish(id, false);
  if (const Peek error = Peek(answer)["error"]) {
    throw rpc::RpcError(static_cast<rpc::Code>(error["code"].integer()),
                        fmt::format("{} (error {})", head(error["message"].text(), 4'000), error["code"].integer()),
                        error["data"].value());
  }
  co_return std::move(answer.as_object()["result"]);
}

// Progress starts the time anew, and the user's time does not count.
Task<json::value> Connection::await_answer(Pending& pending, Patience patience) {
  const auto has_news = [&] { return !pending.inbox.empty() || pending.failure || !is_open(); };
  while (co_await bell_.wait(has_news, net::in(patience), pending.caller->stop)) {
    if (pending.inbox.empty() && pending.failure) std::rethrow_exception(pending.failure);
    if (pending.inbox.empty()) throw Error(why_closed_);
    json::value message = std::move(pending.inbox.front());
    pending.inbox.pop_front();
    if (!Peek(message)["method"]) co_return message;
    if (Peek(message)["id"]) {
      co_await take_question(std::move(message), pending);
    } else if (pending.caller->on_progress) {
      pending.caller->on_progress(progress_line(Peek(message)["params"]));
    }
  }
  throw Error(fmt::format("it did not answer in {:g} s", std::chrono::duration<double>(patience).count()));
}

Task<> Connection::take_question(json::value question, Pending& pending) {
  pending.is_asking = true;
  try {
    json::value result = co_await elicit(launch_, Peek(question)["params"].value(), *pending.caller, false);
    post({{"id", question.at("id")}, {"result", std::move(result)}});
  } catch (const Error&) {
    refuse(question);
  }
  pending.is_asking = false;
}

Task<> Connection::deliver(std::shared_ptr<Connection> /*self*/, std::shared_ptr<Pending> pending, Outgoing outgoing) {
  try {
    co_await transport_->send(std::move(outgoing), pending->over.get_token());
  } catch (const std::exception& error) {
    pending->failure = std::current_exception();
    if (dynamic_cast<const Expired*>(&error) != nullptr) close(error.what());
    bell_.ring();
  }
}

void Connection::finish(std::int64_t id, bool abandoned) {
  const std::shared_ptr<Pending> pending = pending_.extract(id).mapped();
  for (const json::value& message : pending->inbox) {
    if (Peek(message)["method"] && Peek(message)["id"]) refuse(message);
  }
  if (abandoned || launch_.kind == Kind::stdio) {
    pending->over.request_stop();
  } else {
    net::spawn(stop_soon(pending->over));
  }
}

void Connection::post(json::object message) {
  if (unsent_ == max_unsent) close("it asks faster than it reads the answers");
  if (!is_open()) return;
  ++unsent_;
  net::spawn(send_quietly(shared_from_this(), envelope(std::move(message))));
}

// Nobody waits for it, and the next request will meet the same trouble.
Task<> Connection::send_quietly(std::shared_ptr<Connection> /*self*/, Outgoing outgoing) try {
  const std::shared_ptr<void> counted(nullptr, [this](void*) { --unsent_; });
  co_await transport_->send(std::move(outgoing), closing_.get_token());
} catch (const std::exception&) {
  co_return;
}

void Connection::refuse(const json::value& request) {
  const json::object error{{"code", static_cast<int>(rpc::Code::unknown_method)},
                           {"message", "tenon cannot answer that now"}};
  post({{"id", request.at("id")}, {"error", error}});
}

// A stateful server's question names no request. It goes to the latest whose user is there and free.
Connection::Pending* Connection::asker(std::int64_t request) {
  if (const auto own = pending_.find(request); own != pending_.end()) return own->second.get();
  const auto rank = [](const auto& each) {
    return std::tuple(each.second->caller->session != nullptr, !each.second->is_asking, each.first);
  };
  return pending_.empty() ? nullptr : std::ranges::max_element(pending_, {}, rank)->second.get();
}

void Connection::receive(json::value message, std::int64_t request) {
  if (!is_open()) return;
  const Peek peek(message);
  const std::string_view method = peek["method"].text();
  Pending* pending = nullptr;
  if (method.empty() || method == "notifications/progress") {
    const auto found = pending_.find((method.empty() ? peek["id"] : peek["params"]["progressToken"]).integer());
    if (found != pending_.end() && found->second->inbox.size() <= (method.empty() ? max_inbox : 0))
      pending = found->second.get();
  } else if (!peek["id"]) {
    if (method == "notifications/tools/list_changed") on_change("tools");
    if (method == "notifications/prompts/list_changed") on_change("prompts");
    if (method == "notifications/subscriptions/acknowledged") on_change("");
  } else if (method == "ping") {
    post({{"id", peek["id"].value()}, {"result", json::object()}});
  } else {
    if (method == "elicitation/create") pending = asker(request);
    if (pending == nullptr || pending->inbox.size() >= max_inbox) return refuse(message);
  }
  if (pending == nullptr) return;
  pending->inbox.push_back(std::move(message));
  bell_.ring();
}

}  // namespace tenon::mcp
