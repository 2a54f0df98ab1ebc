#include "codec_support.hpp"

#include <boost/json/parse.hpp>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "protocol/net/sse.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/vendors.hpp"

namespace tenon::providers::testing {

Model model_named(std::string_view name) {
  return resolve_model(name, {}, {{std::string(name.substr(0, name.find('/'))), {.key = "test-key"}}});
}

std::unique_ptr<Encoder> encoder_for(const Model& model) {
  const Prefix prefix{.system = "Be brief.", .tools = {{"read", "Shows a file.", R"({"type":"object"})"}}};
  return model.format->encoder(model, prefix, "session-1");
}

std::string bytes_of(const Request& request) {
  std::string bytes;
  for (const std::string_view piece : request.body) bytes += piece;
  return bytes;
}

json::value body_of(Encoder& encoder) { return json::parse(bytes_of(encoder.request())); }

AssistantMessage decode_pieces(const Format& format, const std::vector<std::string_view>& pieces) {
  std::string text;
  std::string reasoning;
  const auto decoder = format.decoder(
      {}, [&](Channel channel, std::string_view delta) { (channel == Channel::text ? text : reasoning) += delta; });
  net::SseParser parser([&](std::string_view data) { decoder->on_event(data); });
  for (const std::string_view piece : pieces) parser.feed(piece);
  parser.finish();
  AssistantMessage reply = decoder->finish();
  EXPECT_EQ(text, reply.text);
  EXPECT_EQ(reasoning, reply.reasoning);
  return reply;
}

AssistantMessage decode_events(const Format& format, const std::vector<std::string>& events) {
  std::string stream;
  for (const std::string& event : events) stream += fmt::format("data: {}\n\n", event);
  return decode_pieces(format, {stream});
}

std::optional<ProviderError> error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const ProviderError& error) {
    return error;
  }
  return std::nullopt;
}

std::string chat_delta(std::string_view delta) { return fmt::format(R"({{"choices":[{{"delta":{}}}]}})", delta); }

std::string chat_finish(std::string_view reason) {
  return fmt::format(R"({{"choices":[{{"delta":{{}},"finish_reason":"{}"}}]}})", reason);
}

std::vector<std::string> call_events(const Format& format, std::string_view arguments, bool at_limit) {
  const std::string quoted = quote(arguments);
  if (&format == &anthropic_format) {
    return {R"({"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}})",
            R"({"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"SIGNED"}})",
            R"({"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c1","name":"write"}})",
            R"({"type":"content_block_delta","index":1,"delta":{"partial_json":)" + quoted + "}}",
            fmt::format(R"({{"type":"message_delta","delta":{{"stop_reason":"{}"}}}})",
                        at_limit ? "max_tokens" : "tool_use"),
            R"({"type":"message_stop"})"};
  }
  if (&format == &chat_format) {
    return {
        chat_delta(R"({"reasoning_details":[{"type":"reasoning.encrypted","data":"SIGNED"}]})"),
        chat_delta(R"({"tool_calls":[{"index":0,"id":"c1","function":{"name":"write","arguments":)" + quoted + "}}]}"),
        chat_finish(at_limit ? "length" : "tool_calls"), "[DONE]"};
  }
  if (&format == &responses_format) {
    return {R"({"type":"response.output_item.done","output_index":0,)"
            R"("item":{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"SIGNED"}})",
            R"({"type":"response.output_item.done","output_index":1,)"
            R"("item":{"type":"function_call","id":"fc_1","call_id":"c1","name":"write","arguments":)" +
                quoted + "}}",
            at_limit
                ? R"({"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}})"
                : R"({"type":"response.completed","response":{}})"};
  }
  return {R"({"candidates":[{"content":{"parts":[{"thoughtSignature":"SIGNED","functionCall":{"name":"write","args":)" +
              quoted + "}}]}}]}",
          fmt::format(R"({{"candidates":[{{"finishReason":"{}"}}]}})", at_limit ? "MAX_TOKENS" : "STOP")};
}

json::value request_after(const Model& model, const AssistantMessage& reply, bool own) {
  const auto encoder = encoder_for(model);
  encoder->add_user({Text{"Go."}});
  encoder->add_assistant(reply, own);
  for (const ToolCall& call : reply.calls) encoder->add_result({.call = call.id, .content = {Text{"Done."}}});
  return body_of(*encoder);
}

}  // namespace tenon::providers::testing
