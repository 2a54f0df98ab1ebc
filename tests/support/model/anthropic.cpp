// Anthropic Messages, with the rules of its strictest models.
#include <array>
#include <set>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tests/support/model/dialect.hpp"

namespace tenon::test {
namespace {

json::array blocks_of(Peek content) {
  if (!content.value().is_string()) return content.items();
  return {json::object{{"type", "text"}, {"text", content.text()}}};
}

class AnthropicReader {
 public:
  explicit AnthropicReader(Request& request) : request_(request) {}

  void read() {
    const Peek body(request_.body);
    read_settings(body);
    for (const json::value& tool : body["tools"].items()) {
      if (Peek(tool)["type"].text() != "web_search_20250305")
        add_tool(request_, Peek(tool)["name"].text(), Peek(tool)["input_schema"]);
      add_to_prompt("tool", tool);
    }
    for (const json::value& block : blocks_of(body["system"])) {
      request_.system += text_in(Peek(block));
      add_to_prompt("system", block);
    }
    require(body["messages"][0]["role"].text() == "user", "the first message must be the user's");
    for (const json::value& message : body["messages"].items()) read_message(Peek(message));
    require(role_ != "assistant", "the conversation must end with a user message");
    require_results();
    require(markers_ + (body["cache_control"] ? 1 : 0) <= 4, "at most 4 blocks may have cache_control");
  }

 private:
  void read_settings(Peek body) {
    const std::string version = header(request_, "anthropic-version");
    require(version == "2023-06-01" || version == "2026-10-21", "anthropic-version is missing or unknown");
    request_.model = body["model"].text();
    request_.key = header(request_, "x-api-key") + bearer_key(request_);
    require(header(request_, "x-api-key").empty() || bearer_key(request_).empty(), "send the key in only one header");
    require(body["stream"].is_true(), "only streaming is scripted");
    require(body["max_tokens"].integer() > 0, "max_tokens is required");
    require(!body["temperature"] && !body["top_p"] && !body["top_k"], "sampling parameters are not supported");
    const std::string_view choice = body["tool_choice"]["type"].text();
    require(choice != "any" && choice != "tool", "a forced tool_choice is not supported");
    if (body["thinking"]["type"].text() == "enabled") {
      const std::int64_t budget = body["thinking"]["budget_tokens"].integer();
      require(budget >= 1024 && budget < body["max_tokens"].integer(), "budget_tokens is out of range");
    }
    const std::set<std::string_view> efforts{"", "low", "medium", "high", "xhigh", "max"};
    require(efforts.contains(body["output_config"]["effort"].text()), "unsupported effort level");
  }

  void read_message(Peek message) {
    const std::string_view role = message["role"].text();
    require(role == "user" || role == "assistant" || role == "system", "unknown role");
    require(role != "system" || role_ == "user", "a system message must follow a user turn");
    require(role != "user" || role_ != "system", "a system message must be last or precede an assistant turn");
    if (role != role_) {  // Adjacent turns of one role are merged.
      if (role != "user") require_results();
      if (role == "assistant") binding_ = binding(request_);
      role_ = role;
    }
    const json::array blocks = blocks_of(message["content"]);
    require(!blocks.empty() || role == "system", "a message's content must not be empty");
    for (const json::value& block : blocks) {
      role == "assistant" ? read_assistant_block(Peek(block)) : read_user_block(Peek(block));
      add_to_prompt(role, block);
    }
  }

  void read_assistant_block(Peek block) {
    const std::string_view type = block["type"].text();
    if (type == "tool_use") {
      require(is_name(block["id"].text()), "invalid tool_use id");
      add_call(request_, block["id"].text(), block["name"].text(), block["input"]);
      unanswered_.emplace(block["id"].text());
    } else if (type == "thinking") {
      require(!block["cache_control"], "a thinking block takes no cache_control");
      require(block["signature"].text() == sign(binding_, block["thinking"].text()),
              "invalid signature in a thinking block: it is bound to a different conversation");
      request_.thoughts.emplace_back(block["thinking"].text());
    } else if (type != "redacted_thinking") {
      request_.assistant_texts.push_back(text_in(block));
    }
  }

  void read_user_block(Peek block) {
    if (block["type"].text() != "tool_result") {
      require_results();
      if (!read_media(block)) request_.user_texts.push_back(text_in(block));
      return;
    }
    Request::Result result{std::string(block["tool_use_id"].text()), "", block["is_error"].is_true()};
    require(unanswered_.erase(result.call) == 1, "unexpected tool_use_id in a tool_result: " + result.call);
    for (const json::value& part : block["content"].items()) {
      if (read_media(Peek(part))) {
        require(!result.failed, "a tool_result with is_error may hold only text");
      } else {
        result.text += text_in(Peek(part));
      }
    }
    result.text += block["content"].text();
    require(!result.failed || !result.text.empty(), "a tool_result with is_error must have content");
    request_.results.push_back(std::move(result));
  }

  bool read_media(Peek block) {
    if (block["type"].text() != "image" && block["type"].text() != "document") return false;
    add_image(request_, block["source"]["media_type"].text(), block["source"]["data"].text());
    return true;
  }

  static std::string text_in(Peek block) {
    require(block["type"].text() == "text", fmt::format("unexpected block of type '{}'", block["type"].text()));
    require(!trim(block["text"].text()).empty(), "text blocks must not be blank");
    return std::string(block["text"].text());
  }

  void require_results() const {
    require(unanswered_.empty(), "each tool_use needs its tool_result at the start of the next message");
  }

  void add_to_prompt(std::string_view place, const json::value& block) {
    json::object plain;
    for (const auto& member : Peek(block).members()) {
      if (member.key() != "cache_control") plain.insert(member);
    }
    if (Peek(block)["cache_control"]) ++markers_;
    request_.prompt.push_back(fmt::format("{} {}", place, serialize(plain)));
  }

  Request& request_;
  std::string role_;
  std::string binding_;
  std::set<std::string> unanswered_;
  int markers_ = 0;
};

class AnthropicSpeaker : public Speaker {
 public:
  using Speaker::Speaker;

  void begin() override {
    const json::object usage{{"input_tokens", request_.input_tokens - request_.cached_tokens},
                             {"cache_read_input_tokens", request_.cached_tokens},
                             {"cache_creation_input_tokens", 0},
                             {"output_tokens", 1}};
    send({{"type", "message_start"},
          {"message",
           {{"id", "msg_" + random_id()}, {"role", "assistant"}, {"model", request_.model}, {"usage", usage}}}});
    send({{"type", "ping"}});
  }

  void say(const std::string& text) override {
    if (open_ != "text") open({{"type", "text"}, {"text", ""}});
    stream("text_delta", "text", text);
  }

  void think(const std::string& text) override {
    open({{"type", "thinking"}, {"thinking", ""}, {"signature", ""}});
    stream("thinking_delta", "thinking", text);
    delta("signature_delta", "signature", sign(binding(request_), text));
  }

  void call(const Calls& call, const std::string& id) override {
    open({{"type", "tool_use"}, {"id", id}, {"name", call.name}, {"input", json::object()}});
    stream("input_json_delta", "partial_json", call.arguments);
  }

  void end(Finish finish) override {
    constexpr std::array reasons{"end_turn", "tool_use", "max_tokens", "refusal"};
    if (finish != Finish::length) close();
    send({{"type", "message_delta"},
          {"delta", {{"stop_reason", reasons.at(static_cast<int>(finish))}}},
          {"usage", {{"output_tokens", output_tokens}}}});
    send({{"type", "message_stop"}});
  }

 private:
  void open(const json::object& block) {
    close();
    open_ = std::string_view(block.at("type").as_string());
    send({{"type", "content_block_start"}, {"index", ++index_}, {"content_block", block}});
  }

  void close() {
    if (!open_.empty()) send({{"type", "content_block_stop"}, {"index", index_}});
  }

  void delta(const char* type, const char* field, std::string_view text) {
    send({{"type", "content_block_delta"}, {"index", index_}, {"delta", {{"type", type}, {field, text}}}});
  }

  void stream(const char* type, const char* field, std::string_view text) {
    for (const std::string_view piece : pieces(text)) delta(type, field, piece);
  }

  std::string open_;  // The type of the current block.
  int index_ = -1;
};

json::value error(int status, std::string_view message) {
  const std::map<int, const char*> types{{400, "invalid_request_error"}, {401, "authentication_error"},
                                         {403, "permission_error"},      {404, "not_found_error"},
                                         {429, "rate_limit_error"},      {529, "overloaded_error"}};
  const char* type = types.contains(status) ? types.at(status) : "api_error";
  return {{"type", "error"}, {"error", {{"type", type}, {"message", message}}}};
}

}  // namespace

const Dialect anthropic_dialect{Format::anthropic, "/v1/messages",
                                [](Request& request) { AnthropicReader(request).read(); },
                                make_speaker<AnthropicSpeaker>, error};

}  // namespace tenon::test
