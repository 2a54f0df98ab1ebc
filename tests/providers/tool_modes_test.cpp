#include "providers/tool_modes.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "codec_support.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/text_calls.hpp"

namespace tenon::providers::testing {
namespace {

using ::testing::HasSubstr, ::testing::IsEmpty, ::testing::SizeIs;

const std::string object = R"({"name": "read", "arguments": {"path": "a}.txt"}})";
const std::string hermes = "<tool_call>\n" + object + "\n</tool_call>";
const std::string function = "<function=read>\n<parameter=path>\na}.txt\n</parameter>\n</function>";
const std::string invoke = R"(<invoke name="read"><parameter name="path">a}.txt</parameter></invoke>)";
const std::vector<std::string> notations{hermes,
                                         "<tool_call>\n" + function + "\n</tool_call>",
                                         function,
                                         "<function_calls>\n" + invoke + "\n</function_calls>",
                                         invoke,
                                         "[TOOL_CALLS][" + object + "]",
                                         R"([TOOL_CALLS]read[ARGS]{"path": "a}.txt"})",
                                         object,
                                         "```json\n" + object + "\n```"};

struct P45_CallsAsText : ::testing::TestWithParam<ToolMode> {
  P45_CallsAsText() {
    Model model = model_named("deepseek/deepseek-v4-pro");
    model.tools = GetParam();
    encoder = encoder_in_tool_mode(model, {.tools = {{"read", "Reads.", "{}"}}}, "");
  }

  // The reply with this text, sent in two pieces, or else byte by byte.
  AssistantMessage reply_to(std::string_view text, std::size_t cut = 0, std::string_view finish = "stop") {
    shown.clear();
    const auto decoder = encoder->request().decoder([&](Channel, std::string_view delta) { shown += delta; });
    for (std::size_t size = cut > 0 ? cut : 1; !text.empty(); size = cut > 0 ? text.size() : 1) {
      decoder->on_event(chat_delta(fmt::format(R"({{"content":{}}})", quote(text.substr(0, size)))));
      text.remove_prefix(size);
    }
    shown_early = shown;
    decoder->on_event(chat_finish(finish));
    return decoder->finish();
  }

  std::unique_ptr<Encoder> encoder;
  std::string shown, shown_early;
};
INSTANTIATE_TEST_SUITE_P(Modes, P45_CallsAsText, ::testing::Values(ToolMode::native, ToolMode::xml, ToolMode::json));

TEST_P(P45_CallsAsText, AreFoundAndNotShownWhereverTheyAreSplit) {
  for (const std::string& call : notations) {
    const bool tagged = call[0] == '<' || call[0] == '[';
    const std::string text = fmt::format("{0}{1}\n{1}\n", tagged ? "Let me read it.\n" : "", call);
    for (std::size_t cut = 0; cut < text.size(); ++cut) {
      const AssistantMessage reply = reply_to(text, cut);
      ASSERT_THAT(reply.calls, SizeIs(2)) << text << cut;
      ASSERT_EQ(parse_json(reply.calls[1].arguments), parse_json(R"({"path": "a}.txt"})")) << text;
      ASSERT_EQ(shown, tagged ? "Let me read it.\n" : "") << text << cut;
      ASSERT_EQ(reply.text, shown);
      ASSERT_EQ(reply.stop, Stop::tool_calls);
    }
  }
}

TEST_P(P45_CallsAsText, NeverRunWhenCutOff) {
  for (const std::string& call : notations) {
    // Only the bracket or fence around a whole call may be missing.
    for (std::size_t size = 1; size < call.size(); ++size) {
      for (const ToolCall& found : reply_to(call.substr(0, size), 0, "length").calls) {
        EXPECT_TRUE(found.problem || (call.ends_with(']') && size + 1 == call.size())) << call.substr(0, size);
      }
    }
    const AssistantMessage reply = reply_to(call.substr(0, call.find(".txt")));
    ASSERT_THAT(reply.calls, SizeIs(1)) << call;
    EXPECT_THAT(reply.calls[0].problem.value_or(""), HasSubstr("cut short"));
    EXPECT_EQ(reply.calls[0].arguments, "{}");
  }
}

TEST_P(P45_CallsAsText, StayTextInQuotationsAndExamples) {
  std::vector<std::string> texts{"A call is " + invoke,
                                 "For example:\n" + hermes,
                                 "```xml\n" + hermes + "\n```",
                                 "> " + invoke,
                                 "`" + invoke + "`",
                                 "    " + invoke,
                                 object + "\nis a call.",
                                 "The file has this.\n```json\n" + object + "\n```",
                                 R"({"name": "x", "arguments": {}})",
                                 R"({"name": "read", "description": "Reads.", "parameters": {}})",
                                 "<tool_call> is a tag."};
  if (GetParam() == ToolMode::native) {
    texts.insert(texts.end(), {"Hermes writes this.\n" + hermes, hermes + "\nThat is how it is done.",
                               "Let me show you one.\n" + hermes, "<function=levitate>\n</function>"});
  }
  for (const std::string& text : texts) {
    const AssistantMessage reply = reply_to(text);
    EXPECT_THAT(reply.calls, IsEmpty()) << text;
    EXPECT_EQ(reply.text, text);
    EXPECT_EQ(shown, text);
  }
}

TEST_P(P45_CallsAsText, StayTextWhenTheyRepeatAResult) {
  encoder->add_result(ToolResult::ok("1|{\n2|  \"name\": \"read\",\n3|  \"arguments\": {\"path\": \"a}.txt\"}\n4|}"));
  EXPECT_THAT(reply_to(hermes).calls, IsEmpty());
  EXPECT_EQ(shown, hermes);
  EXPECT_THAT(reply_to(R"({"name": "read", "arguments": {"path": "b.txt"}})").calls, SizeIs(1));
}

TEST_P(P45_CallsAsText, KeepTagsWithinAValue) {
  const std::string value = "  </parameter> &amp;\n" + function + "\n";
  const AssistantMessage reply =
      reply_to("<function=read>\n<parameter=path>\n" + value + "\n</parameter>\n</function>");
  EXPECT_EQ(parse_json(reply.calls.at(0).arguments).at("path").as_string(), value);
}

TEST_P(P45_CallsAsText, DoNotDelayOtherText) {
  const std::string text = "Hello\n\n<b>x</b>\n[1] y\n```json\n{\"name\": \"left-pad\"}\n```\n";
  for (std::size_t cut = 0; cut < text.size(); ++cut) {
    reply_to(text, cut);
    EXPECT_EQ(shown_early, text) << cut;
  }
}

TEST_P(P45_CallsAsText, EndWhereTheModelInventsAResult) {
  const AssistantMessage reply = reply_to(hermes + "\n<tool_result>\nmade up\n</tool_result>\n" + hermes);
  EXPECT_THAT(reply.calls, SizeIs(GetParam() == ToolMode::native ? 0 : 1));
  EXPECT_EQ(reply.text.empty(), GetParam() != ToolMode::native);
}

TEST(TextCalls, AreFoundAfterOpenBracesInLinearTime) {
  const auto time_for = [](int lines) {
    AssistantMessage reply;
    while (lines-- > 0) reply.text += "{ a\n";
    reply.text += "<function=read></function>";
    const std::clock_t start = std::clock();
    EXPECT_THAT(find_text_calls(reply, {}, ToolMode::xml).calls, SizeIs(1));
    return std::clock() - start;
  };
  const std::clock_t brief = time_for(1'000);
  EXPECT_LT(time_for(32'000), 32 * 4 * brief);
}

TEST(PatchFamilies, AreKnownWhoeverServesThem) {
  for (const char* id : {"gpt-6.2-sol", "openai/gpt-oss-120b", "o3", "o4-mini", "codex-mini", "openai.gpt-oss"}) {
    EXPECT_TRUE(writes_patches({.id = id})) << id;
  }
  for (const char* id : {"claude-sonnet-5-6", "qwen3-gptq", "o30", "gpt/qwen"})
    EXPECT_FALSE(writes_patches({.id = id}));
}

}  // namespace
}  // namespace tenon::providers::testing
