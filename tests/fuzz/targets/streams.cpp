// Replies as they stream in: the four formats, think tags, and calls written as text.
#include <fmt/ranges.h>

#include "protocol/types/codec.hpp"
#include "providers/errors.hpp"
#include "providers/formats/formats.hpp"
#include "providers/formats/think_tags.hpp"
#include "providers/text_calls.hpp"
#include "providers/tool_modes.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::fuzz {
namespace {

using providers::Channel;

const Prefix offered{.system = "Help.", .tools = {{"read", "Reads.", R"({"type":"object"})"}}};

struct Deltas {
  providers::OnDelta sink() {
    return [this](Channel channel, std::string_view delta) { (channel == Channel::text ? text : reasoning) += delta; };
  }
  bool operator==(const Deltas&) const = default;
  std::string text, reasoning;
};

// Whatever a model says, the session can store it, load it and go on.
void require_usable(AssistantMessage reply, const providers::Model& model) {
  const std::string stored = serialize(to_json(reply));
  require(is_json(stored) && from_json<AssistantMessage>(parse_json(stored)).text == reply.text, "it can be stored");
  require(reply.usage.input >= 0 && reply.usage.output >= 0 && reply.usage.cost >= 0, "nothing is refunded");
  for (ToolCall& call : reply.calls) {
    require(is_json(call.arguments) && parse_json(call.arguments).is_object(), "arguments are an object");
    call.id += std::to_string(&call - reply.calls.data());
  }
  const auto encoder = providers::encoder_in_tool_mode(model, offered, "session");
  encoder->add_user({Text{"Go."}});
  encoder->add_assistant(reply, true);
  for (const ToolCall& call : reply.calls) encoder->add_result({.call = call.id, .content = {Text{"Done."}}});
  encoder->add_user({Text{"Go on."}});
  require(is_json(fmt::to_string(fmt::join(encoder->request().body, ""))), "the next request is JSON");
}

// An event a line.
template <const providers::Format& format>
void stream(std::string_view input) {
  const providers::Model model{.provider = "test", .id = "model", .format = &format};
  Deltas shown;
  const auto decoder = format.decoder(model, shown.sink());
  const auto reply = unless_refused<providers::ProviderError>([&] {
    for (const std::string_view event : tools::split_lines(input)) decoder->on_event(event);
    return decoder->finish();
  });
  if (!reply) return;
  require(shown == Deltas{reply->text, reply->reasoning}, "the deltas add up to the reply");
  require_usable(*reply, model);
}

void think_tags(std::string_view input) {
  const auto read = [](const std::vector<std::string>& parts) {
    Deltas deltas;
    providers::ThinkTags tags(deltas.sink());
    for (const std::string& part : parts) tags.feed(part);
    tags.finish();
    return deltas;
  };
  const Deltas whole = read({std::string(input)});
  require(whole == read(pieces(input)), "the result is the same however the text is split");
  require(trim(input).starts_with("<think>") || whole == Deltas{std::string(input)}, "other text is left alone");
}

AssistantMessage reply_of(const std::vector<std::string>& parts, const providers::Model& model, bool at_limit) {
  const auto encoder = providers::encoder_in_tool_mode(model, offered, "session");
  encoder->add_user({Text{"Go."}});
  Deltas shown;
  const auto decoder = encoder->request().decoder(shown.sink());
  for (const std::string& part : parts) {
    std::string event = R"({"choices":[{"delta":{"content":)";
    append_quoted(event, part);
    decoder->on_event(event + "}}]}");
  }
  decoder->on_event(fmt::format(R"({{"choices":[{{"finish_reason":"{}"}}]}})", at_limit ? "length" : "stop"));
  AssistantMessage reply = decoder->finish();
  require(!reply.calls.empty() || shown.text == reply.text, "text that holds no call is all shown");
  return reply;
}

void text_calls(std::string_view input) {
  const auto [text, cut_off] = fields<2>(as_text(input));
  for (const auto mode : {providers::ToolMode::native, providers::ToolMode::xml}) {
    const providers::Model model{.format = &providers::chat_format, .tools = mode, .recover_calls = true};
    const auto read = [&](const std::vector<std::string>& parts) {
      return unless_refused<providers::ProviderError>([&] { return reply_of(parts, model, !cut_off.empty()); });
    };
    const auto whole = read({text}), split = read(text_pieces(text));
    if (!whole) continue;
    require(split && to_json(whole->calls) == to_json(split->calls) && trim(whole->text) == trim(split->text),
            "the reply is the same however the text is split");
    require_usable(*whole, model);
  }
}

constexpr const char* anthropic_seed =
    R"({"type":"message_start","message":{"model":"m","usage":{"input_tokens":9,"cache_read_input_tokens":2}}}
{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"Hm"}}
{"type":"content_block_delta","index":0,"delta":{"signature":"c2ln"}}
{"type":"content_block_delta","index":1,"delta":{"text":"Hi \ud83d"}}
{"type":"content_block_delta","index":1,"delta":{"text":"\ude00"}}
{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"a","name":"read","input":{}}}
{"type":"content_block_delta","index":2,"delta":{"partial_json":"{\"path\": 1.5}"}}
{"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"output_tokens":3}}
{"type":"message_stop"})";

constexpr const char* chat_seed = R"({"model":"m","choices":[{"delta":{"content":"<think>a</think>Hi"}}]}
{"choices":[{"delta":{"reasoning":"Hm","reasoning_details":[{"type":"reasoning.text","text":"H","index":0}]}}]}
{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","text":"m","signature":"s","index":0}]}}]}
{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"read","arguments":"{\"p\":"}}]}}]}
{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":"1}"},"extra_content":{"a":1}}]}}]}
{"choices":[{"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":9,"total_tokens":12,"cost":0.5}}
[DONE])";

constexpr const char* responses_seed = R"({"type":"response.reasoning_summary_text.delta","delta":"Hm"}
{"type":"response.output_item.done","item":{"type":"reasoning","id":"r","encrypted_content":"x","summary":[]}}
{"type":"response.output_text.delta","output_index":1,"delta":"H"}
{"type":"response.output_item.done","output_index":1,"item":{"type":"message","content":[{"text":"Hi"}]}}
{"type":"response.output_item.added","output_index":2,"item":{"type":"function_call","id":"f","name":"read"}}
{"type":"response.function_call_arguments.delta","output_index":2,"delta":"{}"}
{"type":"response.completed","response":{"output":[{"type":"function_call","id":"f","call_id":"a"}]}})";

constexpr const char* gemini_seed =
    R"({"candidates":[{"content":{"parts":[{"text":"Hm","thought":true},{"text":"Hi"}]}}]}
{"candidates":[{"content":{"parts":[{"functionCall":{"name":"read","args":{"p":1}},"thoughtSignature":"s"}]}}]}
{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":9,"thoughtsTokenCount":2}})";

}  // namespace

Targets stream_targets() {
  return {
      {"anthropic", stream<providers::anthropic_format>, {anthropic_seed, R"({"type":"error","error":{"type":"x"}})"}},
      {"chat",
       stream<providers::chat_format>,
       {chat_seed, R"({"choices":[{"delta":{"content":[{"thinking":[{"text":"a"}]}]},"finish_reason":"length"}]})",
        R"({"choices":[{"finish_reason":"stop"}],"usage":{"cost":1e999}})",
        R"({"choices":[{"finish_reason":"stop"}],"usage":{"cost":-1}})"}},
      {"responses",
       stream<providers::responses_format>,
       {responses_seed,
        R"({"type":"response.incomplete","response":{"output":[{"type":"reasoning","encrypted_content":"x"}]}})"}},
      {"gemini", stream<providers::gemini_format>, {gemini_seed, R"({"promptFeedback":{"blockReason":"SAFETY"}})"}},
      {"think_tags", think_tags, {" \n<think>a < b</thin</think>\n\nHi <think>", "<thinking>"}},
      {"text_calls",
       text_calls,
       {"Let me look.\n<tool_call>\n<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>\nOk",
        "```json\n{\"name\": \"read\", \"arguments\": {\"path\": \"a}\"}}\n```",
        R"(<function_calls><invoke name="read"><parameter name="path">a</parameter></invoke></function_calls>)",
        "[TOOL_CALLS]read[ARGS]{\"path\": 1}\n<tool_result>", "[{\"name\": \"read\", \"parameters\": {\"p¦cut off",
        "For example:\n{\"name\":\"x\",\"arguments\":{}}\n~~~\n{\n"}},
  };
}

}  // namespace tenon::fuzz
