#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/gateway/platforms/platform.hpp"
#include "daemon/gateway/text/chat_request.hpp"
#include "daemon/gateway/text/pieces.hpp"
#include "daemon/gateway/text/signatures.hpp"
#include "daemon/gateway/text/wording.hpp"
#include "protocol/net/web_frames.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

void web_frames(std::string_view input) {
  const auto messages_in = [](const std::vector<std::string>& arrivals) {
    return unless_refused<BadInput>([&] {
      net::WebFrameReader reader;
      std::vector<net::WebMessage> messages;
      for (const std::string& bytes : arrivals) {
        reader.feed(bytes);
        while (auto message = reader.next()) messages.push_back(std::move(*message));
      }
      return messages;
    });
  };
  require(messages_in({std::string(input)}) == messages_in(pieces(input)), "how the bytes arrive does not matter");

  const net::WebMessage message{net::Opcode::binary, std::string(input)};
  std::string frame = net::web_frame(message, std::string(4, '\0'));
  frame[1] = static_cast<char>(frame[1] & 0x7F);  // As a server sends it: without a mask.
  frame.erase(frame.size() - input.size() - 4, 4);
  require(messages_in({frame}) == std::vector{message}, "a frame is read as it was written");
}

void chat_text(std::string_view input) {
  const std::string text = as_text(input);
  const std::size_t room = 8 + input.size() % 40;
  const std::vector<std::string> all = gateway::split(text, room, gateway::discord_markup);
  require(fmt::to_string(fmt::join(all, "")) == text, "the pieces are the text");
  for (const std::string& piece : all)
    require(is_utf8(piece) && gateway::for_discord(piece).size() <= room, "each piece is text, and fits when escaped");

  require(gateway::from_slack(gateway::for_slack(text), "U1") == trim(text), "Slack's escapes can be read back");
  require(is_utf8(gateway::from_slack(text, "U1")), "what Slack sends stays text");
  const std::string monospaced = gateway::for_whatsapp(text);
  require(monospaced == text || monospaced.find("```", 4) == monospaced.size() - 3, "WhatsApp's fence ends at the end");
  for (const gateway::Stretch& name : gateway::names_in(text))
    require(name.offset + name.length <= text.size(), "a name is in the text");
  const std::string attached = gateway::attachment("a", text).text;
  require(attached.find("</attached>") == attached.rfind("</attached>"), "an attachment cannot end itself");
}

void chat_answers(std::string_view input) {
  const std::string words = as_text(input);
  const gateway::Asking asking(event::Confirmation{"Go on", "", "Go"}, "/");
  if (const auto answer = asking.answer_in(words); answer && answer->choice == event::Answer::allow) {
    const std::string plain = lowercase(trim(words));
    require(plain == "1" || (plain.starts_with('y') && plain.find_first_not_of("yes \t\r\n,.:;!") == npos),
            "only a plain yes approves");
  }
  if (const auto command = gateway::command_of(words)) require(!command->name.empty(), "a command has a name");
}

void chat_requests(std::string_view input) {
  const auto request = unless_refused<BadInput>([&] { return gateway::ChatRequest(input); });
  if (!request) return;
  require(!request->message.empty() && is_utf8(text_of(request->message)), "a request has a message");
  require(gateway::ChatRequest(input, "key").own_mark != request->own_mark, "another key is another request");
  require(request->mark_after("a") != request->mark_after("b"), "another reply is another conversation");
}

void chat_deliveries(std::string_view input) {
  const auto delivery = unless_refused<BadInput>([&] { return parse_json(input); });
  if (!delivery) return;
  for (const auto make : {gateway::make_telegram, gateway::make_slack, gateway::make_discord, gateway::make_matrix,
                          gateway::make_whatsapp}) {
    const auto line = std::make_shared<gateway::Line>();
    line->tokens = {"made-up"};
    const auto platform = make(line);
    const auto heard_in = [&](const json::value& value) {
      std::string all;
      for (const gateway::Heard& heard : platform->heard_in(Peek(value))) {
        require(heard.text.size() <= 3 * input.size(), "a message is no longer than what brought it");
        require(!heard.is_press || heard.unreadable.empty(), "a press can be read");
        all += fmt::format("{} {} {} {}\n", heard.id, heard.chat, heard.sender, heard.text);
      }
      return all;
    };
    require(is_utf8(heard_in(*delivery)), "what is heard is text");
    json::value again = *delivery;
    for (const char* envelope : {"update_id", "envelope_id", "s"}) {
      if (again.is_object()) again.get_object()[envelope] = 7;
    }
    require(heard_in(again) == heard_in(*delivery), "a message is the same in another envelope");
  }
}

void webhook_signatures(std::string_view input) {
  const auto [id, stamp, signature, body] = fields<4>(input);
  const gateway::RequestHeaders headers{
      {"webhook-id", id}, {"webhook-timestamp", stamp}, {"webhook-signature", signature}};
  const auto delivery =
      unless_refused<gateway::Stranger>([&] { return gateway::checked_delivery(headers, body, "whsec_a2V5", 1'000); });
  require(!delivery || (id == "a" && stamp == "1000" && body == "{}"), "only what was signed passes");
}

}  // namespace

Targets gateway_targets() {
  using namespace std::string_literals;
  return {
      {"web_frames",
       web_frames,
       {"\x81\x02hi", "\x01\x01h\x89\x00\x80\x01i"s, "\x88\x02\x0F\xA4", "\x82\x7E\x00\x80"s + std::string(128, 'x'),
        "\x81\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"}},
      {"chat_text",
       chat_text,
       {"😀 @name *a* ```b``` <@U1> &amp; <http://a.py|a.py>\n\n# é https://a.example/a_b </attached>", "````", "<a"}},
      {"chat_answers", chat_answers, {"Yes!", "yes, but", "no, not there", "1", "/revert 3", "!stop"}},
      {"chat_requests",
       chat_requests,
       {R"({"messages": [{"role": "system", "content": "a"}, {"role": "user", "content": [{"type": "text", "text": "b"},)"
        R"( {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]}], "stream": true})",
        R"({"messages": [{"role": "user", "content": "a"}], "response_format": {"type": "json_object"}})"}},
      {"chat_deliveries",
       chat_deliveries,
       {R"({"update_id": 1, "message": {"message_id": 2, "from": {"id": 3}, "chat": {"id": 3, "type": "private"}, "text": "é"}})",
        R"({"callback_query": {"id": "q", "from": {"id": 3}, "message": {"chat": {"id": -3}}, "data": "a:1"}})",
        R"({"type": "events_api", "payload": {"event": {"type": "app_mention", "channel": "C", "user": "U", "ts": "1.2",
            "text": "<@B> <http://a.py|a> &lt;"}}})",
        R"({"type": "interactive", "payload": {"type": "block_actions", "actions": [{"action_id": "a:1"}]}})",
        R"({"t": "MESSAGE_CREATE", "s": 1, "d": {"id": "9", "type": 19, "author": {"id": "3"}, "content": "<@1> a"}})",
        R"({"t": "INTERACTION_CREATE", "d": {"id": "9", "type": 3, "member": {"user": {"id": "3"}}, "data": {"custom_id": "a"}}})",
        R"({"join": {"!r": {"timeline": {"events": [{"event_id": "$e", "sender": "@a:b", "content": {"msgtype": "m.text",
            "body": "> <@c> d\n\ne", "m.relates_to": {"m.in_reply_to": {}}}}]}}}})",
        R"({"messages": [{"id": "w", "from": "1", "timestamp": "5", "type": "text", "text": {"body": "a"}}]})"}},
      {"webhook_signatures", webhook_signatures, {"a¦1000¦v1,x v1,n3T9z+r6Ds7N+GJIf5vWy2cJv+NJGfJYQ69NfVKya10=¦{}"}},
  };
}

}  // namespace tenon::fuzz
