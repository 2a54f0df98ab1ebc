#include "fixture.hpp"

namespace tenon::test {
namespace {

using TodoTool = ToolTest;
using AskTool = ToolTest;

TEST_F(TodoTool, ReplacesTheList) {
  const json::array todos{{{"content", "Find it"}, {"status", "completed"}},
                          {{"content", "Fix it"}, {"status", "in_progress"}}};
  const ToolResult result = call("todo", {{"todos", todos}});
  EXPECT_EQ(to_json(result.todos), todos);
  EXPECT_THAT(text_of(result.content), HasSubstr("1 of 2"));
  EXPECT_EQ(prepare("todo", {{"todos", todos}}).intent.kind, ToolKind::think);
}

TEST_F(TodoTool, IsClearedOnlyByAnEmptyList) {
  EXPECT_EQ(to_json(call("todo", {{"todos", json::array()}}).todos), json::array());
  EXPECT_THAT(fails("todo", {}), HasSubstr("todos is missing"));
  EXPECT_FALSE(call("todo", {{"todos", {{"content", " "}, {"status", "pending"}}}}).todos);
}

TEST_F(AskTool, PassesOnTheAnswer) {
  host.on_ask = [](const std::string& question, const auto& choices) { return question + choices.at(1); };
  EXPECT_EQ(ok("ask", {{"question", "Which?"}, {"choices", json::array{"a", "b"}}}), "The user answered: Which?b");
}

TEST_F(AskTool, TellsTheModelToGoOnWhenNobodyAnswers) {
  EXPECT_THAT(ok("ask", {{"question", "Which?"}}), AllOf(HasSubstr("best judgement"), HasSubstr("assumed")));
}

TEST_F(AskTool, CanBeInterrupted) {
  host.on_ask = [](const auto&, const auto&) -> std::string { throw Cancelled(); };
  EXPECT_EQ(call("ask", {{"question", "Which?"}}).status, ToolStatus::cancelled);
}

}  // namespace
}  // namespace tenon::test
