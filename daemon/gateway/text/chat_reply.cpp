#include "daemon/gateway/text/chat_reply.hpp"

namespace tenon::gateway {
namespace {

json::object envelope_of(const ChatReply& reply, std::string_view object, json::array choices) {
  return {{"id", "chatcmpl-" + reply.id},
          {"object", object},
          {"created", reply.created},
          {"model", reply.model},
          {"choices", std::move(choices)}};
}

json::array only_choice(std::string_view holder, json::object content, json::value reason) {
  const json::object one{
      {"index", 0}, {holder, std::move(content)}, {"logprobs", nullptr}, {"finish_reason", std::move(reason)}};
  return json::array(1, one);
}

std::string chunk_of(const ChatReply& reply, json::object delta, json::value reason = nullptr) {
  return stream_event(
      envelope_of(reply, "chat.completion.chunk", only_choice("delta", std::move(delta), std::move(reason))));
}

json::object tokens_in(const Usage& usage) {
  json::object told{{"prompt_tokens", usage.input},
                    {"completion_tokens", usage.output},
                    {"total_tokens", usage.input + usage.output}};
  told["prompt_tokens_details"].emplace_object()["cached_tokens"] = usage.cached;
  return told;
}

const char* finish_reason(const TurnEnd& end) {
  return end.stop == Stop::end ? "stop" : end.stop == Stop::refusal ? "content_filter" : "length";
}

}  // namespace

json::object ChatReply::whole(std::string_view text, const TurnEnd& end) const {
  json::object message{{"role", "assistant"}, {"content", text}, {"refusal", nullptr}};
  json::object body =
      envelope_of(*this, "chat.completion", only_choice("message", std::move(message), finish_reason(end)));
  body["usage"] = tokens_in(end.usage);
  return body;
}

std::string ChatReply::opening() const { return chunk_of(*this, {{"role", "assistant"}, {"content", ""}}); }

std::string ChatReply::news(std::string_view steps, std::string_view text) const {
  json::object delta;
  if (!steps.empty()) delta["reasoning_content"] = steps;
  if (!text.empty()) delta["content"] = text;
  return delta.empty() ? ": working\n\n" : chunk_of(*this, std::move(delta));
}

std::string ChatReply::closing(const TurnEnd& end, bool with_usage) const {
  std::string text = chunk_of(*this, {}, finish_reason(end));
  if (with_usage) {
    json::object last = envelope_of(*this, "chat.completion.chunk", {});
    last["usage"] = tokens_in(end.usage);
    text += stream_event(last);
  }
  return text + "data: [DONE]\n\n";
}

std::string stream_event(const json::object& data) { return "data: " + serialize(data) + "\n\n"; }

}  // namespace tenon::gateway
