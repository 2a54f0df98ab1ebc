// Matrix's client-server API, in rooms without encryption: https://spec.matrix.org/latest/client-server-api
#include <fmt/format.h>

#include "daemon/gateway/platforms/platform.hpp"
#include "daemon/mcp/web.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

class Matrix final : public Platform {
 public:
  // An event may have 64 KiB, and an edit holds its text twice.
  explicit Matrix(std::shared_ptr<Line> given) : Platform(std::move(given), {.room = 12'000}) {
    line->url += "/_matrix/client/v3";
    line->headers = {{"Authorization", "Bearer " + line->tokens[0]}};
  }

  net::Task<> listen() override {
    constexpr std::string_view filter =
        R"({"presence":{"types":[]},"account_data":{"types":[]},"room":{"ephemeral":{"types":[]},)"
        R"("account_data":{"types":[]},"state":{"types":[]},)"
        R"("timeline":{"limit":100,"types":["m.room.message","m.room.encrypted","m.room.member"]}}})";
    const json::value me = co_await line->call("GET", "/account/whoami", nullptr);
    self_ = Peek(me)["user_id"].text();
    for (const char* timeout = "0";; timeout = "30000") {
      const std::string since = line->cursor();
      const mcp::Form query{{"filter", std::string(filter)}, {"timeout", timeout}, {"since", since}};
      const json::value synced = co_await line->call("GET", "/sync?" + mcp::encoded(query), nullptr);
      const Peek rooms = Peek(synced)["rooms"];
      for (const auto& room : rooms["invite"].members()) co_await take_invitation(room.key(), Peek(room.value()));
      if (!since.empty()) co_await take(rooms);  // What was said before the bot was first there is not for it.
      const std::string next(Peek(synced)["next_batch"].text());
      if (next.empty()) throw Error("the homeserver's answer to /sync has no next_batch");
      if (next != since) line->set_cursor(next);
      line->connected();
    }
  }

  // A room that was just joined comes with its past, of which only that counts which followed the invitation.
  std::vector<Heard> heard_in(Peek rooms) const override {
    std::vector<Heard> all;
    for (const auto& room : rooms["join"].members()) {
      const json::array& events = Peek(room.value())["timeline"]["events"].items();
      std::size_t first = events.size();
      while (first > 0 && !invites_us(events[first - 1])) --first;
      for (std::size_t n = first; n < events.size(); ++n) {
        if (auto heard = message_in(room.key(), Peek(events[n]))) all.push_back(std::move(*heard));
      }
    }
    return all;
  }

  net::Task<Sent> send(Post post) override {
    // With m.mentions there, even empty, no name and no @room in the text counts.
    json::object content{{"msgtype", post.is_quiet ? "m.notice" : "m.text"}, {"body", post.text}};
    content["m.mentions"].emplace_object();
    if (!post.replaces.empty()) {
      content["m.new_content"] = json::object(content);
      content["m.relates_to"] = json::object{{"rel_type", "m.replace"}, {"event_id", post.replaces}};
    }
    const json::value sent =
        co_await line->post("PUT", fmt::format("/rooms/{}/send/m.room.message/{}", mcp::escaped(post.chat), post.nonce),
                            std::move(content));
    const std::string id(Peek(sent)["event_id"].text());
    if (!post.asks || !post.replaces.empty()) co_return Sent{id};
    const std::string path = fmt::format("/rooms/{}/event/{}", mcp::escaped(post.chat), mcp::escaped(id));
    const json::value event = co_await line->call("GET", path, nullptr);
    co_return Sent{id, Peek(event)["origin_server_ts"].integer()};
  }

 private:
  bool invites_us(const json::value& value) const {
    const Peek event(value);
    return event["type"].text() == "m.room.member" && event["state_key"].text() == self_ &&
           event["content"]["membership"].text() == "invite";
  }

  net::Task<> take_invitation(std::string room, Peek invitation) const try {
    const json::array& events = invitation["invite_state"]["events"].items();
    const auto* const found =
        std::ranges::find_if(events, [this](const json::value& each) { return invites_us(each); });
    if (found == events.end()) co_return;
    const bool is_welcome = co_await line->is_listed(std::string(Peek(*found)["sender"].text()));
    if (is_welcome) co_await line->call("POST", fmt::format("/rooms/{}/join", mcp::escaped(room)), json::object());
  } catch (const Refused&) {
    co_return;  // It was taken back.
  }

  std::optional<Heard> message_in(std::string_view room, Peek event) const {
    const Peek content = event["content"];
    const bool is_encrypted = event["type"].text() == "m.room.encrypted";
    const std::string_view kind = content["msgtype"].text();
    if (event["sender"].text() == self_ || content["m.relates_to"]["rel_type"].text() == "m.replace") return {};
    if (!is_encrypted && (kind.empty() || kind == "m.notice")) return {};

    std::string_view text = content["body"].text();
    if (content["m.relates_to"]["m.in_reply_to"] && text.starts_with("> <"))  // Older clients quote what they answer.
      text.remove_prefix(std::min(text.find("\n\n"), text.size()));
    return Heard{.id = std::string(event["event_id"].text()),
                 .chat = std::string(room),
                 .sender = std::string(event["sender"].text()),
                 .text = std::string(trim(text)),
                 .unreadable = is_encrypted       ? "an encrypted message: use a room without encryption"
                               : kind == "m.text" ? ""
                                                  : "a message that is not text",
                 .place = event["origin_server_ts"].integer()};
  }

  std::string self_;
};

}  // namespace

std::shared_ptr<Platform> make_matrix(std::shared_ptr<Line> line) { return std::make_shared<Matrix>(std::move(line)); }

}  // namespace tenon::gateway
