// Anthropic Messages. `native` is the reply's blocks where some are signed, with a bare stand-in for each call.
#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "providers/formats/decoding.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/formats/formats.hpp"

namespace tenon::providers {
namespace {

constexpr Turn user_turn{R"({"role":"user","content":[)"};
constexpr Turn assistant_turn{R"({"role":"assistant","content":[)"};

std::string text_block(std::string_view text, std::string_view marker = "") {
  return fmt::format(R"({{"type":"text","text":{}{}}})", quote(text), marker);
}

std::string media_block(const Media& media) {
  return fmt::format(R"({{"type":"{}","source":{{"type":"base64","media_type":{},"data":{}}}}})",
                     is_pdf(media) ? "document" : "image", quote(media.mime), quote(media.data));
}

class AnthropicEncoder final : public GrowingEncoder {
 public:
  AnthropicEncoder(const Model& model, const Prefix& prefix, std::string_view session)
      : GrowingEncoder(model, "/messages", session) {
    set_key_header("x-api-key");
    set_header("anthropic-version", "2023-06-01");
    json::object fields{{"model", model.id}, {"max_tokens", model.max_output}, {"stream", true}};
    ask_for_thinking(fields);
    begin_body(std::move(fields));
    if (!prefix.tools.empty()) {
      const std::string_view closing = model.quirks.eager_arguments ? R"(,"eager_input_streaming":true})" : "}";
      add_field("tools", tool_list(prefix, "{", "input_schema", closing));
    }
    if (!trim(prefix.system).empty()) add_field("system", '[' + text_block(prefix.system, cache_marker()) + ']');
    begin_messages("messages");
  }

 private:
  void ask_for_thinking(json::object& fields) {
    const std::optional<Effort> effort = nearest_effort(model(), model().effort);
    if (!model().abilities.reasoning || effort == Effort::none) return;
    if (!model().quirks.thinking_budget) {
      fields["thinking"] = {{"type", "adaptive"}, {"display", "summarized"}};
      if (effort) fields["output_config"].emplace_object()["effort"] = name_of(*effort);
    } else if (const auto budget = thinking_budget(model(), effort.value_or(Effort::medium)); budget >= 1024) {
      fields["thinking"] = {{"type", "enabled"}, {"budget_tokens", budget}};
      set_header("anthropic-beta", "interleaved-thinking-2025-05-14");
    }
  }

  void write_user_block(std::string_view block) {
    next_part(user_turn) += block;
    mark_last_part();
  }

  void write_text(std::string_view text) override { write_user_block(text_block(text)); }
  void write_media(const Media& media) override { write_user_block(media_block(media)); }
  bool result_holds_media(bool failed) const override { return !failed; }

  void write_result(const WireResult& result) override {
    std::string content = result.media.empty() ? quote(result.text) : '[' + text_block(result.text);
    for (const Media* media : result.media) content += ',' + media_block(*media);
    write_user_block(fmt::format(R"({{"type":"tool_result","tool_use_id":"{}","content":{}{}{}}})", result.id, content,
                                 result.media.empty() ? "" : "]", result.failed ? R"(,"is_error":true)" : ""));
  }

  void write_call(const WireCall& call) {
    next_part(assistant_turn) +=
        fmt::format(R"({{"type":"tool_use","id":"{}","name":"{}","input":{}}})", call.id, call.name, call.arguments);
  }

  void write_reply(const WireReply& reply) override {
    auto call = reply.calls.begin();
    for (const json::value& block : reply.native.items()) {
      if (Peek(block)["type"].text() != "tool_use") {
        next_part(assistant_turn) += serialize(block);
      } else if (call != reply.calls.end()) {
        write_call(*call++);
      }
    }
    if (!reply.native && !reply.text.empty()) next_part(assistant_turn) += text_block(reply.text);
    while (call != reply.calls.end()) write_call(*call++);
  }
};

class AnthropicDecoder final : public EventDecoder {
 public:
  explicit AnthropicDecoder(OnDelta on_delta) : EventDecoder(std::move(on_delta)) {}

 private:
  struct Block {
    std::int64_t index = 0;
    std::string type;
    std::string text;       // Or thinking, or arguments.
    std::string signature;  // Or redacted data.
    ToolCall call;
  };

  void take(Peek event) override {
    const std::string_view type = event["type"].text();
    if (type == "content_block_delta") {
      add_to(block_at(blocks_, event["index"].integer()), event["delta"]);
    } else if (type == "content_block_start") {
      start_block(event["index"].integer(), event["content_block"]);
    } else if (type == "message_start") {
      note_model(event["message"]["model"]);
      take_usage(event["message"]["usage"]);
    } else if (type == "message_delta") {
      take_stop(event["delta"]);
      take_usage(event["usage"]);
    } else if (type == "message_stop") {
      ended_ = true;
    } else if (type == "error") {
      fail(event);
    }
  }

  void start_block(std::int64_t index, Peek start) {
    check_room(blocks_.size());
    Block& block = blocks_.emplace_back(Block{.index = index, .type = std::string(start["type"].text())});
    block.signature = start["data"].text();
    block.call = {.id = std::string(start["id"].text()), .name = std::string(start["name"].text())};
    // Gateways may send the arguments whole.
    if (std::string input = argument_text(start["input"]); input != "{}") block.call.arguments = std::move(input);
    add_to(block, start);
  }

  void add_to(Block& block, Peek delta) {
    const std::string_view text = delta["text"].text();
    const std::string_view thinking = delta["thinking"].text();
    if (block.type.empty() && !text.empty()) block.type = "text";
    count(delta["partial_json"].text());
    block.text.append(text).append(thinking).append(delta["partial_json"].text());
    block.signature += delta["signature"].text();
    emit(Channel::reasoning, thinking);
    emit(Channel::text, text);
  }

  void take_stop(Peek delta) {
    const std::string_view reason = delta["stop_reason"].text();
    if (reason == "max_tokens" || reason == "model_context_window_exceeded") {
      message_.stop = Stop::length;
    } else if (reason == "refusal") {
      message_.stop = Stop::refusal;
      if (message_.text.empty()) emit(Channel::text, delta["stop_details"]["explanation"].text());
    } else if (reason == "schema_enforcement_failed" || reason == "server_timeout") {
      throw ProviderError(Fault::transient, fmt::format("the reply ended with {}", reason));
    }
  }

  void take_usage(Peek counts) {
    Usage& usage = message_.usage;
    const auto update = [&](std::int64_t& count, std::string_view name) {
      if (counts[name]) count = tokens(counts[name]);
    };
    update(uncached_, "input_tokens");
    update(usage.cached, "cache_read_input_tokens");
    update(usage.cache_write, "cache_creation_input_tokens");
    update(usage.output, "output_tokens");
    usage.input = uncached_ + usage.cached + usage.cache_write;
  }

  void complete() override {
    json::array native;
    std::size_t kept = 0;  // A reply may not end in thinking.
    bool is_signed = false;
    for (Block& block : blocks_) {
      if (block.type == "tool_use") {
        if (!block.text.empty()) block.call.arguments = std::move(block.text);
        message_.calls.push_back(std::move(block.call));
        native.push_back(json::object{{"type", "tool_use"}});
        kept = native.size();
      } else if (block.type == "text" && !trim(block.text).empty()) {
        native.push_back(json::object{{"type", "text"}, {"text", block.text}});
        kept = native.size();
      } else if (block.type == "thinking" && !block.signature.empty()) {
        native.push_back(json::object{{"type", "thinking"}, {"thinking", block.text}, {"signature", block.signature}});
        is_signed = true;
      } else if (block.type == "redacted_thinking") {
        native.push_back(json::object{{"type", "redacted_thinking"}, {"data", block.signature}});
        is_signed = true;
      }
    }
    native.resize(kept);
    if (is_signed && kept > 0) message_.native = serialize(json::value(std::move(native)));
  }

  std::vector<Block> blocks_;
  std::int64_t uncached_ = 0;
};

}  // namespace

constinit const Format anthropic_format{"anthropic", make_encoder<AnthropicEncoder>, make_decoder<AnthropicDecoder>};

}  // namespace tenon::providers
