#include "providers/vendors.hpp"

#include <gmock/gmock.h>

#include "codec_support.hpp"
#include "providers/vendor_table.hpp"

namespace tenon::providers::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pair;
using ::testing::ThrowsMessage;

ProviderConfigs configs(std::string_view text) { return from_json<ProviderConfigs>(parse_json(text)); }

std::string complaint(std::string_view name, const Environment& environment = {}, std::string_view settings = "{}") {
  try {
    resolve_model(name, environment, configs(settings));
  } catch (const BadInput& error) {
    return error.what();
  }
  return "none";
}

std::string url_of(std::string_view name, const Environment& environment) {
  return encoder_for(resolve_model(name, environment, {}))->request().url;
}

TEST(Vendors, EveryRowMakesARequest) {
  const Environment environment{{"CLOUDFLARE_ACCOUNT_ID", "acct"}, {"AZURE_OPENAI_ENDPOINT", "https://r.example/"}};
  for (const Vendor& vendor : vendors()) {
    const std::string name(vendor.name);
    const auto encoder = encoder_for(resolve_model(name + "/a/b", environment, {{name, {.key = "k"}}}));
    EXPECT_THAT(encoder->request().url, ::testing::MatchesRegex("https?://[^{}]+")) << name;
    EXPECT_THAT(encoder->request().headers, Contains(Pair(::testing::_, ::testing::AnyOf("k", "Bearer k")))) << name;
    EXPECT_TRUE(body_of(*encoder).is_object());
  }
}

TEST(Vendors, WrongNamesGetTheRemedy) {
  for (const char* name : {"", "sonnet", "/x", "anthropic/", "a/b\nc"})
    EXPECT_THAT(complaint(name), HasSubstr("PROVIDER/ID"));
  EXPECT_THAT(complaint("antropic/x"), AllOf(HasSubstr("ANTROPIC_BASE_URL"), HasSubstr("anthropic, openai")));
}

TEST(Vendors, AMissingKeyNamesItsVariable) {
  const auto error = error_of([] { resolve_model("google/x", {{"GEMINI_API_KEY", " \r"}}, {}); });
  EXPECT_TRUE(error && error->fault == Fault::auth);
  EXPECT_THAT([] { resolve_model("google/x", {}, {}); }, ThrowsMessage<ProviderError>(HasSubstr("GEMINI_API_KEY")));
  EXPECT_EQ(resolve_model("google/x", {{"GOOGLE_API_KEY", " k\r\n"}}, {}).key, "k");
  EXPECT_EQ(resolve_model("ollama/qwen3:8b", {}, {}).key, "");
  EXPECT_THAT(complaint("groq/x", {{"GROQ_API_KEY", "se\ncret"}}),
              AllOf(HasSubstr("GROQ_API_KEY"), Not(HasSubstr("cret"))));
}

TEST(Vendors, AddressesWorkAsPeopleWriteThem) {
  for (const std::string end : {"", "/", "/v1", "/v1/", "/v1 \r"}) {
    const std::string url = "http://h.example:8" + end;
    EXPECT_EQ(url_of("anthropic/x", {{"ANTHROPIC_BASE_URL", url}}), "http://h.example:8/v1/messages");
    EXPECT_EQ(url_of("openai/gpt-5.5", {{"OPENAI_BASE_URL", url}}), "http://h.example:8/v1/responses");
    EXPECT_EQ(url_of("openai/qwen3", {{"OPENAI_BASE_URL", url}}), "http://h.example:8/v1/chat/completions");
    EXPECT_EQ(url_of("my-box/x", {{"MY_BOX_BASE_URL", url}}), "http://h.example:8/v1/chat/completions");
  }
  EXPECT_EQ(url_of("anthropic/x", {{"ANTHROPIC_BASE_URL", "http://h/claude"}}), "http://h/claude/v1/messages");
  EXPECT_EQ(url_of("zai/x", {{"ZAI_BASE_URL", "http://h/v4/chat/completions"}}), "http://h/v4/chat/completions");
  EXPECT_EQ(url_of("google/models/x", {{"GEMINI_BASE_URL", "http://h"}}),
            "http://h/v1beta/models/x:streamGenerateContent?alt=sse");
  EXPECT_EQ(url_of("azure/d", {{"AZURE_OPENAI_ENDPOINT", "https://h/"}, {"AZURE_OPENAI_API_KEY", "k"}}),
            "https://h/openai/v1/responses");
  EXPECT_EQ(url_of("opencode/claude-x", {{"OPENCODE_API_KEY", "k"}}),
            "https://opencode.ai/inference/anthropic/v1/messages");
  for (const char* url : {"localhost:8080", "ftp://h", "http://", "http://a b", "http://u:p@h", "http://h?a=b", "/"}) {
    EXPECT_THAT(complaint("groq/x", {{"GROQ_BASE_URL", url}}), HasSubstr("GROQ_BASE_URL")) << url;
  }
  EXPECT_THAT(complaint("cloudflare/x", {{"CLOUDFLARE_API_KEY", "k"}}), HasSubstr("CLOUDFLARE_ACCOUNT_ID"));
}

TEST(P21_WhoseAccount, AConfiguredKeyStaysWithItsAddress) {
  const auto settings = configs(R"({"groq":{"url":"http://mine","key":"mine"},"zai":{"key_command":"pass zai"}})");
  const Model configured = resolve_model("groq/x", {{"GROQ_API_KEY", "other"}}, settings);
  EXPECT_EQ(configured.key, "mine");
  EXPECT_EQ(configured.base_url, "http://mine/v1");
  EXPECT_EQ(resolve_model("groq/x", {{"GROQ_BASE_URL", "http://other"}}, settings).key, "");
  EXPECT_EQ(resolve_model("zai/x", {}, settings).key_command, "pass zai");
  EXPECT_EQ(resolve_model("zai/x", {{"ZAI_BASE_URL", "http://other"}}, settings).key_command, "");
}

TEST(Vendors, CustomProvidersComeFromTheSettings) {
  const Model model = resolve_model("corp/team/m", {{"CORP_API_KEY", "k"}}, configs(R"({"corp": {
    "format": "anthropic", "url": "https://ai.example", "headers": {"X-Team": "a"}, "body": {"a": 1}, "idle_timeout": 7,
    "cache": "extended", "models": {"team/m": {"context": 8000, "abilities": {"images": true}, "body": {"b": 2},
                                               "effort": "low", "prices": {"input": 1, "output": 2}}}}})"));
  EXPECT_EQ(model.id, "team/m");
  EXPECT_EQ(model.format, &anthropic_format);
  EXPECT_EQ(model.key, "k");
  EXPECT_THAT(model.headers, ElementsAre(Pair("x-team", "a")));
  EXPECT_EQ(model.body, (json::object{{"a", 1}, {"b", 2}}));
  EXPECT_EQ(model.idle_timeout.count(), 7);
  EXPECT_EQ(model.cache, CacheLifetime::extended);
  EXPECT_EQ(model.effort, Effort::low);
  EXPECT_EQ(model.max_output, 2000);
  EXPECT_TRUE(model.abilities.images);
  EXPECT_EQ(cost(model, {.input = 1'000'000, .output = 1'000'000}), 3);
}

TEST(Vendors, WrongSettingsAreNamed) {
  EXPECT_THAT(complaint("c/m", {}, R"({"c":{}})"), HasSubstr("providers.c.url"));
  EXPECT_THAT(complaint("ollama/m", {}, R"({"ollama":{"format":"grpc"}})"), HasSubstr("openai-chat"));
  EXPECT_THAT(complaint("ollama/m", {}, R"({"ollama":{"idle_timeout":0}})"), HasSubstr("idle_timeout"));
  EXPECT_THAT(complaint("ollama/m", {}, R"({"ollama":{"models":{"m":{"context":-1}}}})"), HasSubstr("context"));
  EXPECT_THAT(complaint("ollama/m", {}, R"({"ollama":{"body":{"messages":[]}}})"), HasSubstr("messages"));
  EXPECT_THAT(complaint("ollama/m", {}, R"({"ollama":{"headers":{"a":"b\r\nc: d"}}})"), HasSubstr("headers"));
}

TEST(Catalogue, KnowsSnapshotsFamiliesAndGatewayNames) {
  EXPECT_TRUE(model_named("anthropic/claude-haiku-4-5-20251001").prices);
  EXPECT_EQ(model_named("openrouter/anthropic/claude-opus-4.6").context, 1'000'000);
  const Model future = model_named("anthropic/claude-opus-9");
  EXPECT_TRUE(future.abilities.images && future.abilities.reasoning && !future.prices);
  EXPECT_FALSE(model_named("openai/gpt-5.5-other").prices);
  const Model unknown = model_named("groq/unheard-of");
  EXPECT_FALSE(unknown.abilities.images || unknown.abilities.reasoning);
  EXPECT_EQ(model_named("ollama/gpt-oss:20b").context, 32'768);
}

TEST(Vendors, SuggestModelsThatCanBeUsed) {
  EXPECT_EQ(default_model({}, {}), std::nullopt);
  EXPECT_EQ(default_model({{"ANTHROPIC_BASE_URL", "http://h"}, {"DEEPSEEK_API_KEY", "k"}}, {}),
            "deepseek/deepseek-v4-pro");
  EXPECT_EQ(default_model({{"ANTHROPIC_API_KEY", "k"}, {"OPENAI_API_KEY", "k"}}, {}), "anthropic/claude-sonnet-5-6");
  EXPECT_THAT(suggested_models({{"XAI_API_KEY", "k"}},
                               configs(R"({"ollama":{"models":{"q":{}}},"c":{"url":"http://h","models":{"m":{}}}})")),
              ElementsAre("xai/grok-4.7", "ollama/q", "c/m"));
}

TEST(Vendors, KnowWhichVariablesHoldTheirKeys) {
  for (const char* name : {"ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AZURE_OPENAI_API_KEY", "QWEN_TOKEN_PLAN_API_KEY"}) {
    EXPECT_TRUE(is_key_variable(name)) << name;
  }
  for (const char* name : {"PATH", "OPENAI_BASE_URL", "CORP_API_KEY"}) EXPECT_FALSE(is_key_variable(name)) << name;
  EXPECT_TRUE(is_key_variable("CORP_API_KEY", {{"corp", {}}}));
}

TEST(Cost, CountsTheCacheAndTiersAndAdmitsIgnorance) {
  Model claude = model_named("anthropic/claude-sonnet-4-6");
  const Usage usage{.input = 3'000'000, .cached = 1'000'000, .cache_write = 1'000'000, .output = 1'000'000};
  EXPECT_DOUBLE_EQ(cost(claude, usage).value_or(0), 3 + 0.3 + 3.75 + 15);
  claude.cache = CacheLifetime::extended;
  EXPECT_DOUBLE_EQ(cost(claude, usage).value_or(0), 3 + 0.3 + 6 + 15);
  const Model gpt = model_named("openai/gpt-6.2-sol");
  EXPECT_DOUBLE_EQ(cost(gpt, usage).value_or(0), 4 + 0.2 + 5 + 15);
  EXPECT_DOUBLE_EQ(cost(gpt, {.input = 272'000}).value_or(0), 0.544);
  EXPECT_EQ(cost(model_named("ollama/x"), usage), 0);
  EXPECT_EQ(cost(model_named("openrouter/anthropic/claude-sonnet-4.6"), usage), std::nullopt);
}

}  // namespace
}  // namespace tenon::providers::testing
