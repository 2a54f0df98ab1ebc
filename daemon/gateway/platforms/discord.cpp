// Discord's REST API and its Gateway, version 10: https://discord.com/developers/docs/events/gateway
#include <fmt/format.h>

#include "daemon/gateway/platforms/platform.hpp"
#include "daemon/gateway/text/pieces.hpp"
#include "protocol/net/web_socket.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::gateway {
namespace {

class Discord final : public Platform {
 public:
  explicit Discord(std::shared_ptr<Line> given)
      : Platform(std::move(given), {.room = 2'000, .escaped = discord_markup, .buttons = 5}) {
    line->headers = {{"Authorization", "Bot " + line->tokens[0]},
                     {"User-Agent", fmt::format("DiscordBot (tenon, {})", version())}};
  }

  net::Task<> listen() override {
    const json::value offered = co_await line->call("GET", "/gateway/bot", nullptr);
    if (session_.empty() && !line->cursor().empty()) session_ = parse_json(line->cursor()).as_object();
    const json::value former = session_;
    const std::string url((session_.empty() ? Peek(offered) : Peek(former))["url"].text());
    const auto pulse = std::make_shared<Pulse>();
    try {
      pulse->socket = co_await net::WebSocket::open(url + "?v=10&encoding=json", line->environment,
                                                    std::chrono::seconds(120), line->stop);
      for (bool goes_on = true; goes_on;) {
        const json::value frame = parse_json(co_await pulse->socket->receive(line->stop));
        goes_on = co_await follow(Peek(frame), pulse);
      }
    } catch (const net::SocketClosed& closed) {
      if (closed.code == 4'004 || closed.code >= 4'010) throw Refused(closed.what());  // The token, or a wish.
      if (closed.code == 4'007 || closed.code == 4'009) forget_session();
      throw;
    } catch (const Error&) {
      if (!pulse->socket && !line->stop.stop_requested()) forget_session();
      throw;
    }
  }

  std::vector<Heard> heard_in(Peek frame) const override {
    if (is_press(frame["t"].text(), frame["d"])) return press_in(frame["d"]);
    return frame["t"].text() == "MESSAGE_CREATE" ? message_in(frame["d"]) : std::vector<Heard>();
  }

  net::Task<Sent> send(Post post) override {
    constexpr int no_embeds = 1 << 2, no_notification = 1 << 12;
    json::array buttons;
    for (const Button& button : post.buttons) {
      buttons.push_back(
          json::object{{"type", 2}, {"style", 2}, {"label", summary(button.label, 70)}, {"custom_id", button.data}});
    }
    json::object body{{"content", for_discord(post.text)}, {"flags", no_embeds}};
    body["allowed_mentions"].emplace_object()["parse"].emplace_array();
    body["components"] = json::array(buttons.empty() ? 0 : 1, json::object{{"type", 1}, {"components", buttons}});
    std::string path = fmt::format("/channels/{}/messages", post.chat);
    if (post.replaces.empty()) {
      body["nonce"] = post.nonce;
      body["enforce_nonce"] = true;
      if (post.is_quiet) body["flags"] = no_embeds | no_notification;
    } else {
      path += '/' + post.replaces;
    }
    const json::value sent = co_await line->post(post.replaces.empty() ? "POST" : "PATCH", path, std::move(body));
    const std::string id(Peek(sent)["id"].text());
    co_return Sent{id, place_of(id)};
  }

 private:
  enum Op : std::uint8_t { dispatch, heartbeat, identify, resume = 6, reconnect, invalid = 9, hello, heartbeat_ack };

  // What the heartbeats of one connection need.
  struct Pulse {
    void send(Op op, const json::value& data) const {
      socket->send(serialize(json::object{{"op", static_cast<int>(op)}, {"d", data}}));
    }

    std::shared_ptr<net::WebSocket> socket;
    json::value sequence;
    bool is_answered = true;
  };

  static net::Task<> beat(std::weak_ptr<Pulse> weak, std::chrono::milliseconds interval) {
    const auto jitter = static_cast<int>(std::stoul(random_id().substr(0, 2), nullptr, 16));
    for (auto wait = interval * jitter / 256;; wait = interval) {
      co_await net::sleep(wait, {});
      const auto pulse = weak.lock();
      if (!pulse) co_return;
      if (!std::exchange(pulse->is_answered, false)) co_return pulse->socket->drop();
      pulse->send(heartbeat, pulse->sequence);
    }
  }

  // False if the connection is to be made anew.
  net::Task<bool> follow(Peek frame, std::shared_ptr<Pulse> pulse) {
    const std::int64_t op = frame["op"].integer();
    if (op == hello) {
      const std::int64_t interval = std::clamp<std::int64_t>(frame["d"]["heartbeat_interval"].integer(), 50, 100'000);
      net::spawn(beat(pulse, std::chrono::milliseconds(interval)));
      introduce(*pulse);
    } else if (op == heartbeat) {
      pulse->send(heartbeat, pulse->sequence);
    } else if (op == heartbeat_ack) {
      pulse->is_answered = true;
    } else if (op == invalid && !frame["d"].is_true()) {
      forget_session();
    } else if (op == dispatch) {
      note_event(frame["t"].text(), frame["d"]);
      const bool was_heard = co_await take(frame);
      session_["seq"] = pulse->sequence = frame["s"].value();
      if (was_heard || frame["t"].text() == "READY") line->set_cursor(serialize(session_));
    }
    co_return op != reconnect&& op != invalid;
  }

  void introduce(Pulse& pulse) {
    // Without the privileged intent, a bot still gets the text of direct messages and of those that mention it.
    constexpr int guild_messages = 1 << 9, direct_messages = 1 << 12;
    if (session_.empty()) {
      const json::object properties{{"os", "linux"}, {"browser", "tenon"}, {"device", "tenon"}};
      return pulse.send(identify, json::object{{"token", line->tokens[0]},
                                               {"intents", guild_messages | direct_messages},
                                               {"properties", properties}});
    }
    pulse.sequence = session_["seq"];
    pulse.send(resume,
               json::object{{"token", line->tokens[0]}, {"session_id", session_["id"]}, {"seq", pulse.sequence}});
  }

  void forget_session() {
    session_.clear();
    line->set_cursor("");
  }

  void note_event(std::string_view type, Peek data) {
    if (type == "READY") {
      session_ = json::object{{"id", data["session_id"].text()},
                              {"url", data["resume_gateway_url"].text()},
                              {"self", data["user"]["id"].text()}};
    }
    if (type == "READY" || type == "RESUMED") line->connected();
    if (is_press(type, data)) {
      constexpr int will_edit_later = 6;
      line->call_and_forget(fmt::format("/interactions/{}/{}/callback", data["id"].text(), data["token"].text()),
                            json::object({{"type", will_edit_later}}));
    }
  }

  static bool is_press(std::string_view type, Peek data) {
    constexpr int of_component = 3;
    return type == "INTERACTION_CREATE" && data["type"].integer() == of_component;
  }

  std::vector<Heard> message_in(Peek message) const {
    const std::string_view self = session_.contains("self") ? Peek(session_.at("self")).text() : "";
    const bool mentions_us = std::ranges::any_of(
        message["mentions"].items(), [&](const json::value& user) { return Peek(user)["id"].text() == self; });
    const bool is_typed = message["type"].integer() == 0 || message["type"].integer() == 19;  // The second is a reply.
    if (!is_typed || message["author"]["bot"].is_true() || (message["guild_id"] && !mentions_us)) return {};
    return {Heard{.id = std::string(message["id"].text()),
                  .chat = std::string(message["channel_id"].text()),
                  .sender = std::string(message["author"]["id"].text()),
                  .text = without(std::string(message["content"].text()), fmt::format("<@{}>", self)),
                  .unreadable = message["attachments"].items().empty() ? "" : "a message with a file",
                  .place = place_of(message["id"].text())}};
  }

  static std::vector<Heard> press_in(Peek press) {
    return {Heard{.id = std::string(press["id"].text()),
                  .chat = std::string(press["channel_id"].text()),
                  .sender = std::string((press["member"] ? press["member"] : press)["user"]["id"].text()),
                  .text = std::string(press["data"]["custom_id"].text()),
                  .is_press = true}};
  }

  json::object session_;  // What is needed to resume it, even by the next daemon.
};

}  // namespace

std::shared_ptr<Platform> make_discord(std::shared_ptr<Line> line) {
  return std::make_shared<Discord>(std::move(line));
}

}  // namespace tenon::gateway
