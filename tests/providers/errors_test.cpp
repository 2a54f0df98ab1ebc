#include "providers/errors.hpp"

#include <gmock/gmock.h>

#include "codec_support.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/vendors.hpp"

namespace tenon::providers::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

std::string saying(std::string_view message) { return R"({"error":{"message":)" + quote(message) + "}}"; }

TEST(Errors, AreClassifiedByStatusAndCode) {
  using enum Fault;
  const std::vector<std::tuple<int, std::string, Fault>> cases{
      {408, "", transient},
      {409, "{}", transient},
      {502, "<html>Bad gateway</html>", transient},
      {529, R"({"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}})", transient},
      {200, R"({"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}})", transient},
      {200, R"({"error":{"type":"invalid_request_error","code":"tool_use_failed","status_code":400}})", transient},
      {429, R"({"error":{"code":429,"message":"You exceeded your current quota","status":"RESOURCE_EXHAUSTED"}})",
       transient},
      {429, saying("Rate limit reached: reduce the length of the messages"), transient},
      {429, R"({"error":{"code":"insufficient_quota","message":"You exceeded your current quota"}})", quota},
      {429, R"({"error":{"details":{"error_code":"workspace_spend_limit_reached"}}})", quota},
      {429, R"({"error":{"type":"FreeUsageLimitError"}})", quota},
      {429, R"({"error":{"code":"1308"}})", quota},
      {402, "", quota},
      {400, saying("Your credit balance is too low to access the API"), quota},
      {401, R"({"detail":"Unauthorized"})", auth},
      {403, "Forbidden", auth},
      {400, R"([{"error":{"code":400,"details":[{"reason":"API_KEY_INVALID"}]}}])", auth},
      {400, R"({"code":"Client specified an invalid argument","error":"Incorrect API key provided: ab***yz"})", auth},
      {404, R"({"error":{"type":"not_found_error","message":"model: claude-x"}})", unknown_model},
      {400, R"({"error":{"code":"model_not_found"}})", unknown_model},
      {413, "<html>Too large</html>", overflow},
      {400, "", overflow},
      {400, R"({"error":{"code":"context_length_exceeded"}})", overflow},
      {400, R"({"error":{"code":"1261"}})", overflow},
      {400, saying("The thinking block is bound to a different conversation"), stale_reasoning},
      {400, saying("Invalid `signature` in `thinking` block"), stale_reasoning},
      {400, R"({"error":{"code":"invalid_encrypted_content"}})", stale_reasoning},
      {400, saying("Could not process image"), bad_media},
      {500, saying("image input is not supported"), bad_media},
      {404, "404 page not found", rejected},
      {422, R"({"detail":[{"msg":"Extra inputs are not permitted"}]})", rejected},
      {200, R"({"error":{"type":"invalid_request_error"}})", rejected}};
  for (const auto& [status, body, fault] : cases) EXPECT_EQ(classify(status, {}, body).fault, fault) << status << body;
}

TEST(Errors, OverflowIsKnownInEveryVendorsWords) {
  for (const char* words :
       {"prompt is too long: 3 tokens > 2 maximum", "Your input exceeds the context window of this model",
        "The input token count (3) exceeds the maximum number", "This model's maximum context length is 2",
        "Please reduce the length of the messages", "This model's maximum prompt length is 2",
        "The input is longer than the model's context length", "Prompt too long",
        "Range of input length should be [1, 2]", "request exceeds the available context size",
        "tokens to keep is greater than the context length", "Input is too long for requested model"}) {
    EXPECT_EQ(classify(400, {}, saying(words)).fault, Fault::overflow) << words;
    EXPECT_EQ(classify(200, {}, saying(words)).fault, Fault::overflow) << words;
  }
}

TEST(Errors, TheMessageIsFoundInEveryShape) {
  for (const char* body : {R"({"error":{"message":"No."}})", R"([{"error":{"message":"No."}}])", R"({"error":"No."})",
                           R"({"message":"No."})", R"({"detail":"No."})", "No.\r\n"}) {
    EXPECT_STREQ(classify(400, {}, body).what(), "No.") << body;
  }
  EXPECT_STREQ(classify(400, {}, R"({"error":{"message":"Upstream","metadata":{"raw":"No."}}})").what(),
               "Upstream: No.");
}

TEST(Errors, TheServerMayOverruleARetry) {
  EXPECT_EQ(classify(500, {{"x-should-retry", "false"}}, "{}").fault, Fault::rejected);
  EXPECT_EQ(classify(400, {{"x-should-retry", "true"}}, "{}").fault, Fault::transient);
}

TEST(P27_StallsAndLimits, TheWaitIsReadInEveryForm) {
  const auto wait = [](const Headers& headers) { return classify(429, headers, "").retry_after; };
  EXPECT_EQ(wait({{"retry-after", "3"}}), 3s);
  EXPECT_EQ(wait({{"retry-after", " 0.5"}}), 500ms);
  EXPECT_EQ(wait({{"retry-after", "3"}, {"retry-after-ms", "20"}}), 20ms);
  EXPECT_EQ(wait({{"retry-after", "Wed, 21 Oct 2015 07:28:00 GMT"}}), 0s);
  for (const char* far : {"Fri, 01 Jan 9999 00:00:00 GMT", "1e300"}) EXPECT_EQ(wait({{"retry-after", far}}), 365 * 24h);
  for (const char* nonsense : {"soon", "-1", "nan", ""}) EXPECT_EQ(wait({{"retry-after", nonsense}}), std::nullopt);
  EXPECT_EQ(classify(429, {}, R"({"error":{"details":[{"retryDelay":"48s"}]}})").retry_after, 48s);
}

TEST(Errors, AreExplainedInOneLineWithoutSecrets) {
  Model model = resolve_model("groq/x", {{"GROQ_API_KEY", "secret-1"}}, {});
  model.headers["x-gateway-auth"] = "Bearer secret-2";
  const std::string message =
      "secret-1 \x1B[2Jand\nsecret-2 " + std::string(370, 'x') + "secret-1" + std::string(999, 'x');
  for (int fault = 0; fault <= static_cast<int>(Fault::rejected); ++fault) {
    const std::string text = explain({static_cast<Fault>(fault), message}, model);
    EXPECT_THAT(text, AllOf(HasSubstr("groq"), HasSubstr("[key] and [key]"), Not(HasSubstr("sec"))));
    EXPECT_EQ(text.find_first_of("\n\x1B"), std::string::npos);
    EXPECT_LT(text.size(), 600U);
  }
  EXPECT_EQ(explain(classify(401, {}, saying("Invalid key.")), model),
            "groq refused the key (HTTP 401: Invalid key): check GROQ_API_KEY.");
}

}  // namespace
}  // namespace tenon::providers::testing
