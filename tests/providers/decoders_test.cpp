#include <fmt/format.h>
#include <gmock/gmock.h>

#include "codec_support.hpp"
#include "providers/formats/decoding.hpp"
#include "providers/formats/encoding.hpp"

namespace tenon::providers::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::array formats{&anthropic_format, &chat_format, &responses_format, &gemini_format};

AssistantMessage chat_reply(std::vector<std::string> deltas, std::string_view finish = "stop") {
  for (std::string& delta : deltas) delta = chat_delta(delta);
  deltas.insert(deltas.end(), {chat_finish(finish), "[DONE]"});
  return decode_events(chat_format, deltas);
}

// `members` says which call it belongs to, such as "index":0,
std::string fragment(std::string_view members, std::string_view name, std::string_view arguments) {
  return fmt::format(R"({{"tool_calls":[{{{}"function":{{"name":"{}","arguments":{}}}}}]}})", members, name,
                     quote(arguments));
}

std::vector<std::string> calls_of(const AssistantMessage& reply) {
  std::vector<std::string> calls;
  calls.reserve(reply.calls.size());
  for (const ToolCall& call : reply.calls) calls.push_back(call.name + (call.problem ? "!" : call.arguments));
  return calls;
}

std::optional<Fault> fault_of(const Format& format, const std::vector<std::string>& events) {
  const auto error = error_of([&] { decode_events(format, events); });
  return error ? std::optional(error->fault) : std::nullopt;
}

TEST(P25_CutOffCall, NeverRunsAndIsNeverSentBack) {
  for (const char* name : model_names) {
    const Model model = model_named(name);
    for (const bool at_limit : {true, false}) {
      for (const char* arguments :
           {R"({"path":"BROKEN)", R"({"path":"BROKEN")", R"(["BROKEN"])", R"({"a":1} BROKEN)"}) {
        SCOPED_TRACE(fmt::format("{} {} {}", name, at_limit, arguments));
        const AssistantMessage reply = decode_events(*model.format, call_events(*model.format, arguments, at_limit));
        ASSERT_EQ(reply.calls.size(), 1U);
        EXPECT_EQ(reply.calls[0].arguments, "{}");
        EXPECT_THAT(reply.calls[0].problem.value_or(""), HasSubstr("cut short"));
        EXPECT_EQ(reply.stop, at_limit ? Stop::length : Stop::tool_calls);
        EXPECT_THAT(reply.native, Not(HasSubstr("BROKEN")));
        const std::string next = serialize(request_after(model, reply, true));
        EXPECT_THAT(next, Not(HasSubstr("BROKEN")));
        EXPECT_THAT(next, HasSubstr("SIGNED"));
      }
    }
  }
}

TEST(P25_CutOffCall, NoArgumentsAtTheLimitMeansCutOff) {
  for (const Format* format : formats) {
    EXPECT_THAT(calls_of(decode_events(*format, call_events(*format, "", true))), ElementsAre("write!"));
    EXPECT_THAT(calls_of(decode_events(*format, call_events(*format, "", false))), ElementsAre("write{}"));
  }
}

TEST(P25_CutOffCall, LeavesTheCallsBeforeItAlone) {
  const auto reply = chat_reply({fragment(R"("index":0,)", "list", ""), fragment(R"("index":1,)", "read", R"({"a":1})"),
                                 fragment(R"("index":2,)", "write", R"({"a)")},
                                "length");
  EXPECT_THAT(calls_of(reply), ElementsAre("list{}", R"(read{"a":1})", "write!"));
}

TEST(Arguments, KeepTheirBytesOrAreMended) {
  const std::map<std::string, std::string> cases{{R"({"z": 0.10, "a": 1})", R"({"z": 0.10, "a": 1})"},
                                                 {R"("{\"a\":1}")", R"({"a":1})"},
                                                 {R"({"a":"\ud83d"})", "{\"a\":\"\uFFFD\"}"},
                                                 {"null", "{}"}};
  for (const Format* format : formats) {
    for (const auto& [given, wanted] : cases) {
      EXPECT_THAT(calls_of(decode_events(*format, call_events(*format, given, false))), ElementsAre("write" + wanted));
    }
  }
  EXPECT_THAT(calls_of(chat_reply({R"({"tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]})"})),
              ElementsAre(R"(f{"a":1})"));
}

TEST(P46_SloppyStreams, TwoCallsStayTwoHoweverTheyAreLabelled) {
  const std::vector<std::pair<std::string, std::string>> labels{
      {"", ""},
      {R"("index":0,)", R"("index":0,)"},
      {R"("index":0,)", R"("index":1,)"},
      {R"("id":"a",)", R"("id":"b",)"},
      {R"("index":0,"id":"a",)", R"("index":0,"id":"b",)"},
      {R"("index":0,"id":"a",)", R"("index":0,"id":"a",)"},
      {R"("index":0,"id":"a",)", R"("index":1,"id":"a",)"},
      {R"("index":-5,"id":"",)", R"("index":9000000000000000000,"id":"",)"}};
  for (const auto& [first, second] : labels) {
    for (const std::string name : {"read", "grep"}) {
      SCOPED_TRACE(fmt::format("{} {} {}", first, second, name));
      const auto wanted = ElementsAre(R"(read{"a":{"b":1}})", name + R"({"a":2})");
      const auto whole =
          chat_reply({fragment(first, "read", R"({"a":{"b":1}})"), fragment(second, name, R"({"a":2})")});
      EXPECT_THAT(calls_of(whole), wanted);
      EXPECT_EQ(whole.stop, Stop::tool_calls);
      EXPECT_THAT(calls_of(chat_reply({fragment(first, "read", ""), fragment(first, "", R"({"a":)"),
                                       fragment(first, "", R"({"b":1}})"), fragment(second, name, ""),
                                       fragment(second, "", R"({"a")"), fragment(second, "", ":2}")})),
                  wanted);
    }
  }
}

TEST(P46_SloppyStreams, InterleavedCallsAreKeptApart) {
  for (const auto& [a, b] : {std::pair(R"("index":0,)", R"("index":1,)"), std::pair(R"("id":"a",)", R"("id":"b",)")}) {
    EXPECT_THAT(calls_of(chat_reply({fragment(a, "f", R"({"a")"), fragment(b, "g", R"({"b")"), fragment(a, "", ":1}"),
                                     fragment(b, "", ":2}")})),
                ElementsAre(R"(f{"a":1})", R"(g{"b":2})"));
  }
}

TEST(P46_SloppyStreams, OneCallStaysOne) {
  const std::string_view label = R"("index":0,"id":"a",)";
  const std::vector<std::vector<std::string>> streams{
      {fragment(label, "f", R"({"a")"), fragment(label, "f", ":1}"), fragment(label, "f", "")},
      {fragment(label, "f", "{}"), fragment(R"("index":0,)", "", R"({"a":1})")},
      {fragment(label, "f", R"({"a":1})"), fragment(label, "f", R"({"a":1})")},
      {fragment(label, "f", R"({"a":1})"), fragment(R"("index":1,)", "", "")}};
  for (const auto& deltas : streams) EXPECT_THAT(calls_of(chat_reply(deltas)), ElementsAre(R"(f{"a":1})"));
}

TEST(P46_SloppyStreams, PromisedCallsThatNeverComeEndTheTurn) {
  EXPECT_EQ(chat_reply({R"({"content":"Hi"})"}, "tool_calls").stop, Stop::end);
  EXPECT_EQ(decode_events(anthropic_format, {R"({"type":"message_delta","delta":{"stop_reason":"tool_use"}})",
                                             R"({"type":"message_stop"})"})
                .stop,
            Stop::end);
}

TEST(P46_SloppyStreams, EitherEndMarkerWillDo) {
  const std::string hello = chat_delta(R"({"content":"Hi"})");
  EXPECT_EQ(decode_events(chat_format, {hello, "keep-alive", "[DONE]"}).text, "Hi");
  EXPECT_EQ(decode_events(chat_format, {hello, chat_finish("stop")}).text, "Hi");
  EXPECT_EQ(fault_of(chat_format, {hello}), Fault::transient);
  EXPECT_EQ(fault_of(chat_format, {"[DONE]"}), Fault::transient);
}

TEST(Decoders, AStreamThatEndsEarlyOrIsBrokenIsRetryable) {
  for (const Format* format : formats) {
    std::vector<std::string> events = call_events(*format, "{}", false);
    events.insert(events.begin() + 1, R"({"type":"cont)");
    EXPECT_EQ(fault_of(*format, events), Fault::transient);
    events.resize(1);
    EXPECT_EQ(fault_of(*format, events), Fault::transient);
  }
}

TEST(Decoders, ErrorsInsideAStreamAreClassified) {
  EXPECT_EQ(fault_of(anthropic_format, {R"({"type":"error","error":{"type":"billing_error"}})"}), Fault::quota);
  EXPECT_EQ(fault_of(chat_format, {chat_finish("stop"), R"({"error":{"code":402}})"}), Fault::quota);
  EXPECT_EQ(fault_of(chat_format, {chat_finish("network_error")}), Fault::transient);
  EXPECT_EQ(fault_of(responses_format, {R"({"type":"error","code":"context_length_exceeded"})"}), Fault::overflow);
  EXPECT_EQ(
      fault_of(responses_format, {R"({"type":"response.failed","response":{"error":{"code":"invalid_prompt"}}})"}),
      Fault::rejected);
  EXPECT_EQ(fault_of(gemini_format, {R"({"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]})"}),
            Fault::transient);
}

TEST(Decoders, RefusalsAreTextAndRunNothing) {
  const auto claude = decode_events(
      anthropic_format,
      {R"({"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"No."}}})",
       R"({"type":"message_stop"})"});
  EXPECT_EQ(claude.stop, Stop::refusal);
  EXPECT_EQ(claude.text, "No.");
  const auto gemini = decode_events(gemini_format, {R"({"promptFeedback":{"blockReason":"SAFETY"}})"});
  EXPECT_EQ(gemini.stop, Stop::refusal);
  EXPECT_THAT(gemini.text, HasSubstr("SAFETY"));
  EXPECT_THAT(calls_of(chat_reply({fragment("", "f", "{}")}, "content_filter")), ElementsAre("f!"));
}

TEST(Decoders, RefuseEndlessBlocks) {
  std::vector<std::string> events;
  for (std::size_t n = 0; n <= max_blocks; ++n) {
    events.push_back(fmt::format(R"({{"type":"content_block_delta","index":{}000000,"delta":{{"text":"a"}}}})", n + 1));
  }
  EXPECT_EQ(fault_of(anthropic_format, events), Fault::rejected);
}

TEST(Decoders, ACharacterSplitBetweenDeltasIsWholeAgain) {
  EXPECT_EQ(chat_reply({R"({"content":"a\ud83d"})", R"({"content":"\ude00b\ud83d\ude00 \\ud83d"})"}).text,
            "a😀b😀 \\ud83d");
  EXPECT_EQ(chat_reply({R"({"content":"\ude00 \ud83d."})"}).text, "\uFFFD \uFFFD.");
  EXPECT_THAT(calls_of(chat_reply({R"({"tool_calls":[{"function":{"name":"f","arguments":"{\"a\":\"\uD83D"}}]})",
                                   R"({"tool_calls":[{"function":{"arguments":"\uDE00\"}"}}]})"})),
              ElementsAre(R"(f{"a":"😀"})"));
}

TEST(ThinkTags, AreReasoningOnlyAtTheStartHoweverSplit) {
  const std::vector<std::array<std::string_view, 3>> cases{
      {"\n<think>a < b</thin</think>\n\n  Yes <think>.", "a < b</thin", "  Yes <think>."},
      {"<think>cut off </th", "cut off </th", ""},
      {"<think></think>Hi", "", "Hi"},
      {" <thing> <think>x</think>", "", " <thing> <think>x</think>"},
      {"<thi", "", "<thi"}};
  for (const auto& [content, reasoning, text] : cases) {
    for (std::size_t first = 0; first <= content.size(); ++first) {
      for (const std::size_t size : {std::size_t{1}, content.size()}) {
        std::vector<std::string> deltas{R"({"content":)" + quote(content.substr(0, first)) + '}'};
        for (std::size_t at = first; at < content.size(); at += size) {
          deltas.push_back(R"({"content":)" + quote(content.substr(at, size)) + '}');
        }
        const AssistantMessage reply = chat_reply(deltas);
        ASSERT_EQ(reply.reasoning, reasoning) << content << " split at " << first;
        ASSERT_EQ(reply.text, text) << content << " split at " << first;
      }
    }
  }
}

TEST(P26_SwitchingModels, ReasoningWithoutItsSignatureIsNotKept) {
  const auto claude =
      decode_events(anthropic_format,
                    {R"({"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Hi"}})",
                     R"({"type":"content_block_start","index":1,"content_block":{"type":"thinking","thinking":"Hm"}})",
                     R"({"type":"message_stop"})"});
  EXPECT_EQ(claude.reasoning, "Hm");
  EXPECT_EQ(claude.native, "");
  EXPECT_EQ(chat_reply({R"({"content":"Hi","reasoning":"Hm","reasoning_details":)"
                        R"([{"type":"reasoning.text","text":"Hm","format":"anthropic-claude-v1"}]})"})
                .native,
            "");
  std::vector<std::string> events = call_events(responses_format, "{}", false);
  events[0] = R"({"type":"response.output_item.done","output_index":0,"item":{"type":"reasoning","id":"rs_1"}})";
  EXPECT_EQ(decode_events(responses_format, events).native, "");

  events.back() = R"({"type":"response.completed","response":{"output":[{"id":"rs_1","encrypted_content":"LATE"}]}})";
  EXPECT_THAT(decode_events(responses_format, events).native, HasSubstr("LATE"));
}

TEST(Responses, ItemsWithoutDeltasAreShownOnce) {
  const std::string item = R"({"type":"message","id":"m","content":[{"type":"output_text","text":"Hi"}]})";
  const std::string end = R"({"type":"response.completed","response":{"output":[)" + item + "]}}";
  EXPECT_EQ(decode_events(responses_format, {end}).text, "Hi");
  EXPECT_EQ(decode_events(responses_format, {R"({"type":"response.output_item.done","item":)" + item + '}', end}).text,
            "Hi");
}

}  // namespace
}  // namespace tenon::providers::testing
