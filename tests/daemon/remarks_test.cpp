#include "daemon/agent/remarks.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "providers/vendors.hpp"

namespace tenon::agent {
namespace {

using testing::HasSubstr;

providers::Model model_named(std::string_view name) {
  return providers::resolve_model(name, {{"OPENROUTER_API_KEY", "made-up"}}, {});
}

bool is_remarked_on(std::string_view asked, std::string answered) {
  return !remark_on_model({}, {.model = std::move(answered)}, model_named(fmt::format("openrouter/{}", asked))).empty();
}

TEST(Gateways, AnotherModelIsNamedAndAnotherSpellingIsNot) {
  EXPECT_TRUE(is_remarked_on("openai/gpt-5", "openai/gpt-5-mini"));
  EXPECT_TRUE(is_remarked_on("gpt-5", "gpt-5.1"));
  EXPECT_TRUE(is_remarked_on("auto", "qwen/qwen3"));
  EXPECT_FALSE(is_remarked_on("anthropic/claude-haiku-4.5:free", "Claude-Haiku-4-5-20251001"));
  EXPECT_FALSE(is_remarked_on("mistral-small-latest", "mistral-small-2506"));
  EXPECT_FALSE(is_remarked_on("gpt-5", ""));
}

class Remarks : public testing::Test {
 protected:
  Remarks() {
    log(UserMessage{});
    log(AssistantMessage{.model = "other", .asked_of = "ollama/m", .usage = {.input = 9'000, .cached = 8'000}});
  }

  void log(const Entry& entry) { state.apply(state.last + 1, entry); }

  session::State state;
  providers::Model model = model_named("ollama/m");
  AssistantMessage reply{.model = "other", .asked_of = "ollama/m", .usage = {.input = 9'500}};
};

TEST_F(Remarks, TheSameSubstituteIsNamedOnce) { EXPECT_EQ(remark_on_model(state, reply, model), ""); }

TEST_F(Remarks, P48_AMissHasItsCause) {
  EXPECT_THAT(remark_on_cache(state, reply, model), HasSubstr("the provider dropped it"));
  reply.time = 12 * 60'000'000;
  EXPECT_THAT(remark_on_cache(state, reply, model), HasSubstr("12 minutes"));
  log(Prefix{});
  EXPECT_THAT(remark_on_cache(state, reply, model), HasSubstr("the account changed"));
  reply.asked_of = "ollama/n";
  EXPECT_THAT(remark_on_cache(state, reply, model), HasSubstr("its own cache"));
  reply.usage.cached = 8'900;
  EXPECT_EQ(remark_on_cache(state, reply, model), "");
}

TEST_F(Remarks, P47_APromptThatStopsGrowingWasCut) {
  log(ToolResult::ok(std::string(2'000, 'x')));
  EXPECT_EQ(remark_on_window(state, reply, model), "");
  reply.usage.input = 9'000;
  EXPECT_THAT(remark_on_window(state, reply, model), HasSubstr("OLLAMA_CONTEXT_LENGTH"));
}

}  // namespace
}  // namespace tenon::agent
