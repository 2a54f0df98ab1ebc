// Telegram's Bot API, by long polling: https://core.telegram.org/bots/api
#include <fmt/format.h>

#include "daemon/gateway/platforms/platform.hpp"
#include "daemon/gateway/text/pieces.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

class Telegram final : public Platform {
 public:
  explicit Telegram(std::shared_ptr<Line> line) : Platform(std::move(line), {.room = 4'096, .buttons = 8}) {}

  net::Task<> listen() override {
    const json::value me = co_await call("getMe", json::object());
    self_ = Peek(me)["result"]["id"].integer();
    name_ = fmt::format("@{}", Peek(me)["result"]["username"].text());

    // The first poll returns at once, which shows that no webhook takes the updates.
    json::object poll{{"timeout", 0}, {"allowed_updates", json::array{"message", "callback_query"}}};
    for (;; poll["timeout"] = 30) {
      const json::value updates = co_await call("getUpdates", poll);
      line->connected();
      poll.erase("offset");  // It has confirmed what came before. After a quiet week, ids may start lower.
      for (const json::value& update : Peek(updates)["result"].items()) {
        co_await take(Peek(update));
        if (const Peek press = Peek(update)["callback_query"]) {
          line->call_and_forget(path_of("answerCallbackQuery"),
                                json::object({{"callback_query_id", press["id"].text()}}));
        }
        poll["offset"] = Peek(update)["update_id"].integer() + 1;
      }
    }
  }

  std::vector<Heard> heard_in(Peek update) const override {
    if (const Peek press = update["callback_query"]) return press_in(press);
    return update["message"] ? message_in(update["message"]) : std::vector<Heard>();
  }

  net::Task<Sent> send(Post post) override {
    const auto [chat, topic] = halves_of(post.chat);
    json::object body{{"chat_id", chat}, {"text", post.text}};
    body["link_preview_options"].emplace_object()["is_disabled"] = true;
    json::array& entities = body["entities"].emplace_array();
    for (const Stretch& name : names_in(post.text))  // What is code is no mention.
      entities.push_back(json::object{{"type", "code"}, {"offset", name.offset}, {"length", name.length}});
    json::array rows;
    for (const Button& button : post.buttons)
      rows.push_back(json::array(1, json::object{{"text", summary(button.label, 60)}, {"callback_data", button.data}}));
    if (!rows.empty()) body["reply_markup"].emplace_object()["inline_keyboard"] = std::move(rows);
    if (post.replaces.empty()) {
      body["disable_notification"] = post.is_quiet;
      if (!topic.empty()) body["message_thread_id"] = std::stoll(topic);
    } else {
      body["message_id"] = std::stoll(post.replaces);
    }
    const json::value sent = co_await line->post(
        "POST", path_of(post.replaces.empty() ? "sendMessage" : "editMessageText"), std::move(body));
    const std::int64_t id = Peek(sent)["result"]["message_id"].integer();
    co_return Sent{std::to_string(id), id};
  }

  // One a second, and 20 a minute in a group, whose id is negative.
  std::chrono::milliseconds gap(std::string_view chat) const override {
    return std::chrono::seconds(chat.starts_with('-') ? 3 : 1);
  }

 private:
  std::string path_of(std::string_view method) const { return fmt::format("/bot{}/{}", line->tokens[0], method); }

  net::Task<json::value> call(std::string_view method, json::object body) const {
    return line->call("POST", path_of(method), std::move(body));
  }

  static std::string chat_with(Peek message) {
    return chat_of(std::to_string(message["chat"]["id"].integer()),
                   message["is_topic_message"].is_true() ? std::to_string(message["message_thread_id"].integer()) : "");
  }

  std::vector<Heard> message_in(Peek message) const {
    const std::string_view text = message[message["text"] ? "text" : "caption"].text();
    const std::string_view first = text.substr(0, text.find_first_of(" \n"));
    const bool is_for_us = message["chat"]["type"].text() == "private" || text.find(name_) != npos ||
                           message["reply_to_message"]["from"]["id"].integer() == self_ ||
                           (first.starts_with('/') && first.find('@') == npos);
    if (!is_for_us) return {};
    return {
        Heard{.id = fmt::format("{} {} {}", self_, message["chat"]["id"].integer(), message["message_id"].integer()),
              .chat = chat_with(message),
              .sender = std::to_string(message["from"]["id"].integer()),
              .text = without(std::string(text), name_),
              .unreadable = message["text"] ? "" : "a message that is not text",
              .place = message["message_id"].integer()}};
  }

  static std::vector<Heard> press_in(Peek press) {
    return {Heard{.id = fmt::format("press {}", press["id"].text()),
                  .chat = chat_with(press["message"]),
                  .sender = std::to_string(press["from"]["id"].integer()),
                  .text = std::string(press["data"].text()),
                  .is_press = true}};
  }

  std::int64_t self_ = 0;
  std::string name_;
};

}  // namespace

std::shared_ptr<Platform> make_telegram(std::shared_ptr<Line> line) {
  return std::make_shared<Telegram>(std::move(line));
}

}  // namespace tenon::gateway
