#include <gmock/gmock.h>

#include "protocol/types/error.hpp"
#include "tools/mcp/form.hpp"
#include "tools/mcp/headers.hpp"
#include "tools/mcp/names.hpp"
#include "tools/shelf.hpp"
#include "tools/toolbox.hpp"

namespace tenon::test {
namespace {

namespace mcp = tools::mcp;

struct Shelved {
  static constexpr std::string_view name = "shelved", description = "Stays out of the prompt.";
  Arg<int> number;
  tools::Intent intent() const { return {ToolKind::read, "Shelved " + std::to_string(*number)}; }
  static ToolResult run(tools::Context& /*context*/) { return {}; }
};
BOOST_DESCRIBE_STRUCT(Shelved, (), (number))

TEST(Shelf, ABuiltInToolStaysOutOfThePromptAndRunsThroughCallTool) {
  const std::size_t before = tools::tool_specs().size();
  tools::add_tool(tools::make_tool<Shelved>(), "", tools::Placing::shelf);
  EXPECT_EQ(tools::tool_specs().size(), before);
  EXPECT_EQ(tools::tool_specs(tools::Placing::shelf).back().name, "shelved");
  for (const char* arguments : {R"({"name": "shelved", "arguments": {"number": "7"}})",
                                R"({"name": "shelved", "arguments": "{\"number\": 7}"})"}) {
    const tools::Call call = tools::prepare({.name = "call_tool", .arguments = arguments});
    EXPECT_EQ(call.tool, "shelved");
    EXPECT_EQ(call.intent.title, "Shelved 7");
  }
  for (const char* arguments : {"{}", "[]", R"({"name": "shelved", "number": 7})", R"({"name": "a", "arguments": 7})"})
    EXPECT_TRUE(tools::unwrapped({.name = "call_tool", .arguments = arguments}).problem) << arguments;
}

TEST(Shelf, RanksByRareWordsAndKeepsToItsLimit) {
  tools::Stock stock;
  for (int n = 0; n < 300; ++n) stock.tools.push_back({"mcp__db__get_" + std::to_string(n), "Get a row", "{}"});
  stock.tools.push_back({"mcp__hub__fetch", "Get an issue", std::string(20'000, 'x')});
  EXPECT_EQ(tools::find_tools(stock, "get issues").front()->name, "mcp__hub__fetch");
  EXPECT_EQ(tools::find_tools(stock, "mcp__db__get_1, mcp__db__get_20").size(), 2);
  EXPECT_THAT(tools::describe_tools(stock, "zebra", 2'000), testing::HasSubstr("None of the 301 tools"));
  EXPECT_GT(tools::describe_tools(stock, "mcp__hub__fetch", 50'000).size(), 20'000);
  for (const char* query : {"", "db", "row", "issue", "mcp__hub__fetch"})
    EXPECT_LT(tools::describe_tools(stock, query, 2'000).size(), 2'200) << query;
}

TEST(McpNames, NoServersPrefixStartsAnothers) {
  EXPECT_EQ(mcp::prefix_of("a"), "mcp__a__");
  EXPECT_EQ(mcp::prefix_of("a__b"), "mcp__a_b__");
  EXPECT_EQ(mcp::prefix_of("_my-server.v2 "), "mcp__my-server_v2__");
  EXPECT_EQ(mcp::prefix_of("日本"), "mcp__-__");
}

TEST(McpHeaders, ReadsAChallenge) {
  constexpr std::string_view challenge = R"(Basic realm="scope=no, \"x\"", Bearer error=bad,Scope = "a b")";
  EXPECT_EQ(mcp::challenge_part(challenge, "scope"), "a b");
  EXPECT_EQ(mcp::challenge_part(challenge, "error"), "bad");
  EXPECT_EQ(mcp::challenge_part(challenge, "realm"), R"(scope=no, "x")");
  for (const char* broken : {"", "=", "scope=", "a=\"\\", "Bearer"})
    EXPECT_EQ(mcp::challenge_part(broken, "scope"), "");
}

TEST(McpForm, TakesAChoiceByLabelValueOrNumber) {
  const json::value schema = parse_json(R"({"enum": ["2", "b"], "enumNames": ["Two", "Bee"]})");
  const mcp::Field field("f", Peek(schema), true);
  EXPECT_EQ(field.value_of("bee"), "b");
  EXPECT_EQ(field.value_of("2"), "2");
  EXPECT_EQ(field.value_of("1"), "2");
  EXPECT_TRUE(field.value_of("").is_null());
  EXPECT_THROW(field.value_of("3"), BadInput);
}

}  // namespace
}  // namespace tenon::test
