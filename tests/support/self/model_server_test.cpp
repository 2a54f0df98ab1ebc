// Every end-to-end test leans on the scripted model being strict, so its rules are tested too.
#include "tests/support/model/model_server.hpp"

#include <atomic>

#include <arpa/inet.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "protocol/types/error.hpp"
#include "tests/support/model/dialect.hpp"

namespace tenon::test {
namespace {

using testing::HasSubstr;

const Headers headers{{"anthropic-version", "2023-06-01"}, {"x-api-key", "key"}};

// Why the dialect rejects a body with this history, or "accepted".
std::string verdict(const Dialect& dialect, std::string_view history, std::string_view system = "Be brief.") {
  Request request{{.target = "/models/gemini-4:streamGenerateContent", .headers = headers}};
  const json::value list = parse_json(fmt::format("[{}]", history));
  request.body = {{"model", "m"},     {"stream", true}, {"max_tokens", 64}, {"system", system},
                  {"messages", list}, {"input", list},  {"contents", list}, {"instructions", system}};
  try {
    dialect.read(request);
    return "accepted";
  } catch (const BadInput& rejection) {
    return rejection.what();
  }
}

// Each case is a history and words of its verdict.
void expect_verdicts(const Dialect& dialect, const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [history, words] : cases) EXPECT_THAT(verdict(dialect, history), HasSubstr(words)) << history;
}

const std::string user = R"({"role":"user","content":"Hi"})";

TEST(StrictModel, KnowsAnthropicsRules) {
  const std::string call = R"(,{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"t","input":{}}]},)";
  const std::string result = R"({"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"x"}]})";
  expect_verdicts(anthropic_dialect, {{user + call + result, "accepted"},
                                      {user + call + user, "needs its tool_result"},
                                      {user + call + user + "," + result, "needs its tool_result"},
                                      {user + call + result + call + result, "unique"},
                                      {result, "unexpected tool_use_id"},
                                      {R"({"role":"user","content":" "})", "blank"},
                                      {R"({"role":"user","content":[]})", "empty"},
                                      {user + R"(,{"role":"assistant","content":"x"})", "end with a user"}});
}

TEST(StrictModel, BindsReasoningToItsPrefix) {
  Request first{{.headers = headers}};
  first.body =
      parse_json(R"({"model":"m","stream":true,"max_tokens":64,"system":"Be brief.","messages":[)" + user + "]}");
  anthropic_dialect.read(first);
  const auto after = [&](std::string_view opening) {
    return fmt::format(
        R"({},{{"role":"assistant","content":[{{"type":"thinking","thinking":"Hm","signature":"{}"}}]}},{})", opening,
        sign(binding(first), "Hm"), user);
  };
  const std::string marked = R"({"role":"user","content":[{"type":"text","text":"Hi","cache_control":{"type":"x"}}]})";
  EXPECT_EQ(verdict(anthropic_dialect, after(user)), "accepted");
  EXPECT_EQ(verdict(anthropic_dialect, after(marked)), "accepted");
  EXPECT_THAT(verdict(anthropic_dialect, after(user), "Be long."), HasSubstr("different conversation"));
  EXPECT_THAT(verdict(anthropic_dialect, after(R"({"role":"user","content":"Ho"})")),
              HasSubstr("different conversation"));
}

TEST(StrictModel, KnowsChatsRules) {
  const auto call = [](const std::string& arguments) {
    return R"(,{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"t","arguments":")" +
           arguments + R"("}}]},)";
  };
  const std::string result = R"({"role":"tool","tool_call_id":"a","content":"x"})";
  expect_verdicts(chat_dialect, {{user + call("{}") + result, "accepted"},
                                 {user + call("{") + result, "not valid JSON"},
                                 {user + call("{}") + user, "needs a tool message"},
                                 {user + "," + result, "no open call"},
                                 {user + R"(,{"role":"assistant","content":""},)" + user, "needs content"},
                                 {user + R"(,{"role":"system","content":"x"},)" + user, "must come first"}});
}

TEST(StrictModel, KnowsTheRulesOfResponses) {
  const auto call = [](const std::string& id) {
    return R"(,{"type":"function_call","call_id":"a","name":"t","arguments":"{}","id":")" + id + "\"}";
  };
  const std::string output = R"(,{"type":"function_call_output","call_id":"a","output":"x"})";
  expect_verdicts(responses_dialect,
                  {{user + call("fc_1") + output, "accepted"},
                   {user + call("fc_1"), "no tool output"},
                   {user + output, "no tool call"},
                   {user + call("fc_1rs_1") + output, "without its reasoning"},
                   {user + R"(,{"type":"reasoning","id":"rs_1","summary":[]})", "encrypted_content"}});
}

TEST(StrictModel, KnowsGeminisRules) {
  const std::string text = R"({"role":"user","parts":[{"text":"Hi"}]})";
  const auto call = [](const std::string& signature) {
    return R"(,{"role":"model","parts":[{"functionCall":{"name":"t","args":{}},"thoughtSignature":")" + signature +
           R"("}]},)";
  };
  const std::string skip = call("skip_thought_signature_validator");
  const std::string result = R"({"role":"user","parts":[{"functionResponse":{"name":"t","response":{"output":"x"}}}]})";
  expect_verdicts(gemini_dialect, {{text + skip + result, "accepted"},
                                   {text + call("") + result, "missing its thoughtSignature"},
                                   {text + call("forged") + result, "corrupted"},
                                   {text + skip + text, "as many function responses"},
                                   {R"({"role":"user","parts":[]})", "empty"}});
}

// The whole response to one request.
std::string post(const ModelServer& server, std::string_view body) {
  const Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
  EXPECT_EQ(::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  EXPECT_TRUE(write_all(socket.get(), fmt::format("POST /chat/completions HTTP/1.1\r\nHost: x\r\nContent-Type: "
                                                  "application/json\r\nContent-Length: {}\r\n\r\n{}",
                                                  body.size(), body)));
  ::shutdown(socket.get(), SHUT_WR);
  return read_all(socket.get(), "the response", 1'000'000);
}

TEST(StrictModel, ReportsBrokenTextAndRequestsPastTheScript) {
  std::atomic<int> complaints = 0;
  const ModelServer server(in_order({says("Hello")}), [&](const std::string&) { ++complaints; });
  const auto saying = [&](const std::string& text) {
    return post(server, R"({"model":"m","stream":true,"messages":[{"role":"user","content":")" + text + R"("}]})");
  };
  EXPECT_THAT(saying("\xFF"), HasSubstr("400"));
  EXPECT_THAT(saying("\\ud83d"), HasSubstr("400"));
  EXPECT_THAT(saying("Hi"), HasSubstr(R"("content":"Hello")"));
  EXPECT_THAT(saying("More"), HasSubstr("no more than 1"));
  EXPECT_EQ(complaints, 3);
  EXPECT_EQ(server.last_request().user_text(), "Hi");
}

}  // namespace
}  // namespace tenon::test
