#include <gmock/gmock.h>

#include "codec_support.hpp"

namespace tenon::providers::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;

// A question, two calls, an image and a failure as their results, and a note.
std::unique_ptr<Encoder> after_one_step(const Model& model) {
  auto encoder = encoder_for(model);
  encoder->add_user({Text{"Today."}});
  encoder->add_user({Text{" \n"}, Text{"Look."}});
  encoder->add_assistant({.reasoning = "Only thought."}, true);
  encoder->add_assistant({.text = "OK", .calls = {{"call00001", "read", R"({"p":1})"}, {"call00002", "read", "{}"}}},
                         false);
  encoder->add_result({.call = "call00001", .content = {Text{"a.png"}, Media{"image/png", "AAAA"}}});
  encoder->add_result({.call = "call00002", .status = ToolStatus::failed});
  encoder->add_user({Text{"Note."}});
  return encoder;
}

json::value first_body(const Model& model) { return body_of(*encoder_for(model)); }

std::string field(const Model& model, std::string_view name) {
  const json::value body = first_body(model);
  return serialize(Peek(body)[name].value());
}

Model with_effort(std::string_view name, std::optional<Effort> effort) {
  Model model = model_named(name);
  model.effort = effort;
  return model;
}

TEST(Encoders, Anthropic) {
  const auto encoder = after_one_step(model_named("anthropic/claude-sonnet-5-6"));
  EXPECT_EQ(encoder->request().url, "https://api.anthropic.com/v1/messages");
  EXPECT_THAT(encoder->request().headers, Contains(Pair("x-api-key", "test-key")));
  EXPECT_EQ(body_of(*encoder), parse_json(R"json({
    "model": "claude-sonnet-5-6", "max_tokens": 128000, "stream": true,
    "thinking": {"type": "adaptive", "display": "summarized"},
    "tools": [{"name": "read", "description": "Shows a file.", "input_schema": {"type": "object"},
               "eager_input_streaming": true}],
    "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
    "messages": [
      {"role": "user", "content": [{"type": "text", "text": "Today."},
                                   {"type": "text", "text": "Look.", "cache_control": {"type": "ephemeral"}}]},
      {"role": "assistant", "content": [{"type": "text", "text": "OK"},
        {"type": "tool_use", "id": "call00001", "name": "read", "input": {"p": 1}},
        {"type": "tool_use", "id": "call00002", "name": "read", "input": {}}]},
      {"role": "user", "content": [
        {"type": "tool_result", "tool_use_id": "call00001", "content": [{"type": "text", "text": "a.png"},
          {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}]},
        {"type": "tool_result", "tool_use_id": "call00002", "content": "(no output)", "is_error": true},
        {"type": "text", "text": "Note.", "cache_control": {"type": "ephemeral"}}]}]})json"));
}

TEST(Encoders, ChatWithoutImages) {
  const auto encoder = after_one_step(model_named("deepseek/deepseek-v4-pro"));
  EXPECT_EQ(encoder->request().url, "https://api.deepseek.com/v1/chat/completions");
  EXPECT_THAT(encoder->request().headers, Contains(Pair("authorization", "Bearer test-key")));
  EXPECT_EQ(body_of(*encoder), parse_json(R"json({
    "model": "deepseek-v4-pro", "max_tokens": 128000, "stream": true, "stream_options": {"include_usage": true},
    "thinking": {"type": "enabled"},
    "tools": [{"type": "function",
               "function": {"name": "read", "description": "Shows a file.", "parameters": {"type": "object"}}}],
    "messages": [
      {"role": "system", "content": "Be brief."},
      {"role": "user", "content": "Today.\n\nLook."},
      {"role": "assistant", "content": "OK", "reasoning_content": "", "tool_calls": [
        {"id": "call00001", "type": "function", "function": {"name": "read", "arguments": "{\"p\":1}"}},
        {"id": "call00002", "type": "function", "function": {"name": "read", "arguments": "{}"}}]},
      {"role": "tool", "tool_call_id": "call00001",
       "content": "a.png\n[A file of type image/png was left out, as this model cannot read it.]"},
      {"role": "tool", "tool_call_id": "call00002", "content": "(no output)"},
      {"role": "user", "content": "Note."}]})json"));
}

TEST(Encoders, ChatPutsImagesAfterTheLastResult) {
  const json::value body = body_of(*after_one_step(model_named("deepseek/deepseek-flash")));
  EXPECT_EQ(Peek(body)["messages"][4]["role"].text(), "tool");
  EXPECT_EQ(Peek(body)["messages"][5].value(), parse_json(R"({"role": "user", "content": [
    {"type": "text", "text": "The files from the tool results above:"},
    {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}, {"type": "text", "text": "Note."}]})"));
}

TEST(Encoders, ChatEchoesReasoningAsItCame) {
  const auto echo = [](std::string_view name, std::string_view delta) {
    const auto reply = decode_events(chat_format, {chat_delta(delta), chat_delta(R"({"content":"Hi"})"), "[DONE]"});
    const json::value body = request_after(model_named(name), reply, true);
    return serialize(Peek(body)["messages"][2].value());
  };
  EXPECT_EQ(echo("deepseek/x", R"({"reasoning_content":"Hm"})"),
            R"({"role":"assistant","content":"Hi","reasoning_content":"Hm"})");
  EXPECT_EQ(echo("groq/x", R"({"reasoning":"Hm"})"), R"({"role":"assistant","content":"Hi","reasoning":"Hm"})");
  EXPECT_EQ(echo("groq/x", R"({"content":"<think>Hm</think>"})"), R"({"role":"assistant","content":"Hi"})");
  EXPECT_EQ(echo("mistral/x", R"({"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]}]})"),
            R"({"role":"assistant","content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]},)"
            R"({"type":"text","text":"Hi"}]})");
  EXPECT_THAT(echo("groq/x", R"({"tool_calls":[{"function":{"name":"f"},"extra_content":{"google":"S"}}]})"),
              HasSubstr(R"("extra_content":{"google":"S"})"));
}

TEST(Encoders, Responses) {
  const auto encoder = after_one_step(model_named("openai/gpt-6.2-sol"));
  EXPECT_EQ(encoder->request().url, "https://api.openai.com/v1/responses");
  EXPECT_EQ(body_of(*encoder), parse_json(R"json({
    "model": "gpt-6.2-sol", "stream": true, "store": false, "max_output_tokens": 128000,
    "reasoning": {"effort": "medium", "summary": "auto"}, "include": ["reasoning.encrypted_content"],
    "prompt_cache_key": "session-1", "instructions": "Be brief.",
    "tools": [{"type": "function", "name": "read", "description": "Shows a file.", "parameters": {"type": "object"},
               "strict": false}],
    "input": [
      {"role": "user", "content": [{"type": "input_text", "text": "Today."}, {"type": "input_text", "text": "Look."}]},
      {"role": "assistant", "content": "OK"},
      {"type": "function_call", "call_id": "call00001", "name": "read", "arguments": "{\"p\":1}"},
      {"type": "function_call", "call_id": "call00002", "name": "read", "arguments": "{}"},
      {"type": "function_call_output", "call_id": "call00001", "output": [{"type": "input_text", "text": "a.png"},
        {"type": "input_image", "detail": "auto", "image_url": "data:image/png;base64,AAAA"}]},
      {"type": "function_call_output", "call_id": "call00002", "output": "(no output)"},
      {"role": "user", "content": [{"type": "input_text", "text": "Note."}]}]})json"));
}

TEST(Encoders, Gemini) {
  const auto encoder = after_one_step(model_named("google/gemini-4-neon"));
  EXPECT_EQ(encoder->request().url,
            "https://generativelanguage.googleapis.com/v1beta/models/gemini-4-neon:streamGenerateContent?alt=sse");
  EXPECT_THAT(encoder->request().headers, Contains(Pair("x-goog-api-key", "test-key")));
  EXPECT_EQ(body_of(*encoder), parse_json(R"json({
    "generationConfig": {"maxOutputTokens": 65536, "thinkingConfig": {"includeThoughts": true}},
    "systemInstruction": {"parts": [{"text": "Be brief."}]},
    "tools": [{"functionDeclarations": [
      {"name": "read", "description": "Shows a file.", "parametersJsonSchema": {"type": "object"}}]}],
    "contents": [
      {"role": "user", "parts": [{"text": "Today."}, {"text": "Look."}]},
      {"role": "model", "parts": [{"text": "OK"},
        {"functionCall": {"id": "call00001", "name": "read", "args": {"p": 1}},
         "thoughtSignature": "skip_thought_signature_validator"},
        {"functionCall": {"id": "call00002", "name": "read", "args": {}}}]},
      {"role": "user", "parts": [
        {"functionResponse": {"id": "call00001", "name": "read", "response": {"output": "a.png"},
                              "parts": [{"inlineData": {"mimeType": "image/png", "data": "AAAA"}}]}},
        {"functionResponse": {"id": "call00002", "name": "read", "response": {"error": "(no output)"}}}]},
      {"role": "user", "parts": [{"text": "Note."}]}]})json"));
}

TEST(Encoders, PdfsGoToModelsThatReadThem) {
  const std::map<std::string, std::string> forms{{"anthropic/claude-opus-5-6", R"("type":"document")"},
                                                 {"openai/gpt-5.5", R"("type":"input_file")"},
                                                 {"google/gemini-4-neon", R"("mimeType":"application/pdf")"},
                                                 {"mistral/mistral-large-4", "application/pdf was left out"}};
  for (const auto& [name, form] : forms) {
    const auto encoder = encoder_for(model_named(name));
    encoder->add_user({Media{"application/pdf", "AAAA"}});
    EXPECT_THAT(serialize(body_of(*encoder)), HasSubstr(form));
  }
}

TEST(Encoders, AskForTheNearestEffortInEachVendorsWords) {
  using enum Effort;
  EXPECT_EQ(field(with_effort("anthropic/claude-opus-5-6", none), "output_config"), R"({"effort":"low"})");
  EXPECT_EQ(field(with_effort("anthropic/claude-opus-4-6", xhigh), "output_config"), R"({"effort":"high"})");
  EXPECT_EQ(field(with_effort("anthropic/claude-opus-4-6", minimal), "output_config"), R"({"effort":"low"})");
  EXPECT_EQ(field(with_effort("anthropic/claude-opus-4-6", none), "thinking"), "null");
  EXPECT_EQ(field(with_effort("anthropic/claude-haiku-4-5", {}), "thinking"),
            R"({"type":"enabled","budget_tokens":8192})");
  EXPECT_EQ(field(with_effort("openai/gpt-5.5", max), "reasoning"), R"({"effort":"xhigh","summary":"auto"})");
  EXPECT_EQ(field(with_effort("openai/gpt-4.1", high), "reasoning"), "null");
  EXPECT_THAT(field(with_effort("google/gemini-4-argon", max), "generationConfig"),
              HasSubstr(R"("thinkingLevel":"HIGH")"));
  EXPECT_THAT(field(with_effort("google/gemini-2.5-flash", none), "generationConfig"),
              HasSubstr(R"("thinkingBudget":0)"));
  EXPECT_EQ(field(with_effort("deepseek/deepseek-v4-pro", none), "thinking"), R"({"type":"disabled"})");
  EXPECT_EQ(field(with_effort("deepseek/deepseek-v4-pro", low), "reasoning_effort"), R"("high")");
  EXPECT_EQ(field(with_effort("openrouter/openai/gpt-5.5", low), "reasoning"), R"({"effort":"low"})");
  EXPECT_EQ(field(with_effort("qwen/qwen4-max", {}), "enable_thinking"), "true");
  EXPECT_EQ(field(with_effort("groq/unheard-of", high), "reasoning_effort"), "null");
}

TEST(Encoders, FollowTheCacheLifetime) {
  const auto sent = [](std::string_view name, CacheLifetime lifetime) {
    Model model = model_named(name);
    model.cache = lifetime;
    return serialize(body_of(*after_one_step(model)));
  };
  using enum CacheLifetime;
  EXPECT_THAT(sent("anthropic/claude-opus-5-6", off), Not(HasSubstr("cache_control")));
  EXPECT_THAT(sent("anthropic/claude-opus-5-6", extended), HasSubstr(R"("ttl":"1h")"));
  EXPECT_THAT(sent("openrouter/anthropic/claude-opus-5.6", brief), HasSubstr(R"("Note.","cache_control")"));
  EXPECT_THAT(sent("openrouter/openai/gpt-5.5", brief), Not(HasSubstr("cache_control")));
  EXPECT_THAT(sent("openai/gpt-6.2-sol", extended), HasSubstr(R"("ttl":"12h")"));
  EXPECT_THAT(sent("openai/gpt-5.5", extended), HasSubstr(R"("prompt_cache_retention":"24h")"));
}

TEST(Encoders, TakeTheUsersHeadersAndFields) {
  Model model = model_named("groq/x");
  model.headers = {{"authorization", "Token t"}};
  model.body = parse_json(R"({"max_tokens":null,"seed":1,"stream_options":{"more":true}})").get_object();
  EXPECT_THAT(encoder_for(model)->request().headers, Contains(Key("authorization")).Times(1));
  EXPECT_THAT(encoder_for(model)->request().headers, Contains(Pair("authorization", "Token t")));
  EXPECT_FALSE(first_body(model).get_object().contains("max_tokens"));
  EXPECT_EQ(field(model, "seed"), "1");
  EXPECT_EQ(field(model, "stream_options"), R"({"include_usage":true,"more":true})");
}

TEST(Encoders, LeaveOutWhatIsEmpty) {
  for (const char* name : model_names) {
    Model model = model_named(name);
    model.key.clear();
    const auto encoder = model.format->encoder(model, {}, "");
    EXPECT_THAT(serialize(body_of(*encoder)), Not(::testing::ContainsRegex("tools|system|instructions|\"\"")));
    for (const auto& [header, value] : encoder->request().headers)
      EXPECT_THAT(header, Not(::testing::ContainsRegex("auth|key")));
  }
}

}  // namespace
}  // namespace tenon::providers::testing
