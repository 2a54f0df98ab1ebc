// WhatsApp's Cloud API, which delivers by webhook: https://developers.facebook.com/docs/whatsapp/cloud-api
#include <fmt/format.h>

#include "daemon/gateway/platforms/platform.hpp"
#include "daemon/gateway/text/pieces.hpp"
#include "daemon/gateway/text/signatures.hpp"
#include "daemon/mcp/web.hpp"
#include "daemon/web/door.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

// A chat is the id of the business's number, and the person's number or, if they hide that, their id: US.1349120865.
class WhatsApp final : public Platform {
 public:
  explicit WhatsApp(std::shared_ptr<Line> given)
      : Platform(std::move(given),
                 {.room = 4'090, .escaped = "`", .buttons = 3, .room_beside_buttons = 1'018, .edits = false}) {
    line->headers = {{"Authorization", "Bearer " + line->tokens[0]}};
  }

  net::Task<> listen() override {
    line->connected();
    co_await net::Signal().wait(line->stop);
  }

  net::Task<net::Served> receive(net::Visit visit) override {
    if (visit.method == "GET") co_return confirm_address(visit.target);
    const SignedBody read = co_await read_signed(visit, line->tokens[1]);
    const json::value notification = parse_json(read.body);
    for (const json::value& entry : Peek(notification)["entry"].items()) {
      for (const json::value& change : Peek(entry)["changes"].items()) {
        const Peek news = Peek(change)["value"];
        co_await take(news);
        report_failure(news);
        for (const json::value& status : news["statuses"].items()) report_failure(Peek(status));
      }
    }
    co_return web::plain_answer(200, "Received.");
  }

  std::vector<Heard> heard_in(Peek news) const override {
    std::vector<Heard> all;
    for (const json::value& message : news["messages"].items()) {
      if (const std::string_view type = Peek(message)["type"].text(); type != "reaction" && type != "system")
        all.push_back(message_in(news["metadata"]["phone_number_id"].text(), Peek(message)));
    }
    return all;
  }

  net::Task<Sent> send(Post post) override try {
    const auto [number, person] = halves_of(post.chat);
    const char* const type = post.buttons.empty() ? "text" : "interactive";
    json::object body{{"messaging_product", "whatsapp"}, {"recipient_type", "individual"}, {"type", type}};
    body[person.find('.') == npos ? "to" : "recipient"] = person;
    body[type] = post.buttons.empty() ? json::object{{"body", for_whatsapp(post.text)}, {"preview_url", false}}
                                      : with_buttons(post);
    const json::value sent = co_await line->post("POST", fmt::format("/{}/messages", number), std::move(body));
    const std::string id(Peek(sent)["messages"][0]["id"].text());
    co_return Sent{id, std::time(nullptr)};  // Its answer names no time.
  } catch (const Refused& refused) {
    if (refused.code == 190) throw TokenRefused(refused.what());
    // Its rate limits come as a 400, and name no time.
    for (const int limit : {4, 80'007, 130'429, 131'056}) {
      if (refused.code == limit) throw Error(refused.what());
    }
    throw;
  }

  std::chrono::milliseconds gap(std::string_view /*chat*/) const override { return std::chrono::seconds(1); }

 private:
  static json::object with_buttons(const Post& post) {
    json::array buttons;
    for (const Button& button : post.buttons) {
      const json::object reply{{"id", button.data}, {"title", summary(button.label, 19)}};
      buttons.push_back(json::object{{"type", "reply"}, {"reply", reply}});
    }
    json::object interactive;
    interactive["type"] = "button";
    interactive["body"].emplace_object()["text"] = for_whatsapp(post.text);
    interactive["action"].emplace_object()["buttons"] = std::move(buttons);
    return interactive;
  }

  net::Served confirm_address(std::string_view target) const {
    auto query = mcp::query_of(target);
    if (query["hub.mode"] != "subscribe" || !web::is_same_secret(query["hub.verify_token"], line->tokens[2]))
      throw Stranger("a wrong or missing token");
    net::Served served = web::plain_answer(200, "");
    served.body = query["hub.challenge"];
    return served;
  }

  // A post that was accepted may still fail, as when the person has not written for 24 hours.
  void report_failure(Peek news) const {
    if (news["status"].text() == "failed") line->lost(news["id"].text());
    if (const Peek error = news["errors"][0]) {
      line->report(
          Error(fmt::format("WhatsApp reports error {}: {}. {}", error["code"].integer(),
                            summary(error["title"].text(), 200), summary(error["error_data"]["details"].text(), 400))));
    }
  }

  static Heard message_in(std::string_view number, Peek message) {
    const Peek press = message["interactive"]["button_reply"];
    const std::string person(message[message["from"].text().empty() ? "from_user_id" : "from"].text());
    return {.id = std::string(message["id"].text()),
            .chat = chat_of(number, person),
            .sender = person,
            .alias = std::string(message["from_user_id"].text()),
            .text = std::string((press ? press["id"] : message["text"]["body"]).text()),
            .is_press = static_cast<bool>(press),
            .unreadable = press || message["type"].text() == "text" ? "" : "a message that is not text",
            .place = place_of(message["timestamp"].text())};
  }
};

}  // namespace

std::shared_ptr<Platform> make_whatsapp(std::shared_ptr<Line> line) {
  return std::make_shared<WhatsApp>(std::move(line));
}

}  // namespace tenon::gateway
