// Slack's Web API, with events by Socket Mode: https://docs.slack.dev/apis/events-api/using-socket-mode
#include <fmt/format.h>

#include "daemon/gateway/platforms/platform.hpp"
#include "daemon/gateway/text/pieces.hpp"
#include "protocol/net/web_socket.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::gateway {
namespace {

class Slack final : public Platform {
 public:
  explicit Slack(std::shared_ptr<Line> line) : Platform(std::move(line), {.room = 3'000, .buttons = 8}) {}

  net::Task<> listen() override {
    const json::value me = co_await call("auth.test", json::object(), line->tokens[0]);
    self_ = Peek(me)["user_id"].text();
    const json::value opened = co_await call("apps.connections.open", json::object(), line->tokens[1]);
    const auto socket = co_await net::WebSocket::open(std::string(Peek(opened)["url"].text()), line->environment,
                                                      std::chrono::seconds(90), line->stop);  // Slack pings.
    for (;;) {
      const json::value received = parse_json(co_await socket->receive(line->stop));
      const Peek envelope(received);
      const std::string_view type = envelope["type"].text();
      if (type == "hello") line->connected();
      co_await take(envelope);
      if (const Peek id = envelope["envelope_id"]) socket->send(serialize(json::object({{"envelope_id", id.text()}})));
      if (type == "disconnect") co_return;
    }
  }

  std::vector<Heard> heard_in(Peek envelope) const override {
    if (envelope["type"].text() == "interactive") return press_in(envelope["payload"]);
    return envelope["type"].text() == "events_api" ? message_in(envelope["payload"]["event"]) : std::vector<Heard>();
  }

  net::Task<Sent> send(Post post) override {
    const auto [channel, thread] = halves_of(post.chat);
    // `text` is only for notifications.
    json::object body{{"channel", channel},
                      {"text", for_slack(summary(post.text, 150))},
                      {"blocks", blocks_of(post)},
                      {"parse", "none"},
                      {"link_names", false}};
    if (post.replaces.empty()) {
      for (const char* wish : {"mrkdwn", "unfurl_links", "unfurl_media"}) body[wish] = false;
      if (!thread.empty()) body["thread_ts"] = thread;
    } else {
      body["ts"] = post.replaces;
    }
    const json::value sent =
        co_await call(post.replaces.empty() ? "chat.postMessage" : "chat.update", std::move(body), line->tokens[0]);
    const std::string id(Peek(sent)["ts"].text());
    co_return Sent{id, place_of(id)};
  }

  std::chrono::milliseconds gap(std::string_view /*chat*/) const override { return std::chrono::seconds(1); }

 private:
  net::Task<json::value> call(std::string method, json::object body, std::string token) const {
    net::Headers headers{{"Authorization", "Bearer " + token}};
    const auto send = method.starts_with("chat.") ? &Line::post : &Line::call;
    json::value answer = co_await std::invoke(send, *line, "POST", '/' + method, std::move(body), std::move(headers));
    if (Peek(answer)["ok"].is_true()) co_return answer;
    const std::string error = summary(Peek(answer)["error"].text(), 80);
    const std::string message = fmt::format("Slack's {} failed: {}", method, error);
    if (is_one_of(error, "ratelimited rate_limited internal_error fatal_error service_unavailable request_timeout"))
      throw Error(message);
    if (is_one_of(error, "invalid_auth token_revoked token_expired account_inactive missing_scope"))
      throw TokenRefused(message);
    throw Refused(message);
  }

  static json::object holder(std::string_view type, json::array elements) {
    return {{"type", type}, {"elements", std::move(elements)}};
  }

  // Slack reads nothing into the text of a rich text block.
  static json::array blocks_of(const Post& post) {
    const json::array text(1, json::object{{"type", "text"}, {"text", post.text}});
    json::array blocks(1, holder("rich_text", json::array(1, holder("rich_text_section", text))));
    json::array buttons;
    for (const Button& button : post.buttons) {
      const json::object label{{"type", "plain_text"}, {"text", summary(button.label, 70)}, {"emoji", false}};
      buttons.push_back(json::object{{"type", "button"}, {"text", label}, {"action_id", button.data}});
    }
    if (!buttons.empty()) blocks.push_back(holder("actions", std::move(buttons)));
    return blocks;
  }

  // In a channel, each mention that is in no thread starts one, and with it a session.
  std::vector<Heard> message_in(Peek event) const {
    const bool is_mention = event["type"].text() == "app_mention";
    const bool is_direct = event["type"].text() == "message" && event["channel_type"].text() == "im";
    const bool is_typed = !event["subtype"] || is_one_of(event["subtype"].text(), "file_share thread_broadcast");
    if ((!is_mention && !is_direct) || !is_typed || event["bot_id"] || event["user"].text() == self_) return {};
    const std::string_view channel = event["channel"].text();
    return {Heard{.id = fmt::format("{} {}", channel, event["ts"].text()),
                  .chat = chat_of(channel, event[event["thread_ts"] || is_direct ? "thread_ts" : "ts"].text()),
                  .sender = std::string(event["user"].text()),
                  .text = from_slack(event["text"].text(), self_),
                  .unreadable = event["files"].items().empty() ? "" : "a message with a file",
                  .place = place_of(event["ts"].text())}};
  }

  static std::vector<Heard> press_in(Peek payload) {
    if (payload["type"].text() != "block_actions") return {};
    const Peek action = payload["actions"][0];
    const std::string_view thread = payload["message"]["thread_ts"].text();
    return {
        Heard{.id = fmt::format("press {} {}", action["action_id"].text(), action["action_ts"].text()),
              .chat = chat_of(payload["channel"]["id"].text(), thread == payload["message"]["ts"].text() ? "" : thread),
              .sender = std::string(payload["user"]["id"].text()),
              .text = std::string(action["action_id"].text()),
              .is_press = true}};
  }

  std::string self_;
};

}  // namespace

std::shared_ptr<Platform> make_slack(std::shared_ptr<Line> line) { return std::make_shared<Slack>(std::move(line)); }

}  // namespace tenon::gateway
