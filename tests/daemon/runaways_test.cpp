#include "daemon/agent/runaways.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tools/toolbox.hpp"

namespace tenon::agent {
namespace {

using namespace std::chrono_literals;

Outcome outcome(const std::string& tool, const std::string& arguments, const ToolResult& result,
                std::chrono::seconds took = 0s) {
  const ToolCall call{"id", tool, arguments};
  return outcome_of(call, tools::prepare(call).intent, result, took);
}

Outcome command(std::string_view text, const ToolResult& result, std::chrono::seconds took = 0s) {
  return outcome("bash", fmt::format(R"({{"command": "{}"}})", text), result, took);
}

Outcome edit(int n, const ToolResult& result) {
  return outcome("edit", fmt::format(R"({{"path": "./a.c", "old_string": "{}", "new_string": "x"}})", n), result);
}

// From 1, or 0 if none of the first 40 steps pauses.
int step_that_pauses(const std::function<Outcome(int)>& step) {
  Runaways runaways;
  for (int n = 1; n <= 40; ++n) {
    if (const auto finding = runaways.after({step(n)}); finding && finding->pauses) return n;
  }
  return 0;
}

const ToolResult ok = ToolResult::ok("fine");
const ToolResult failed = ToolResult::failure("no");

TEST(Runaways, TheSameFailureCountsThoughItsTimesDiffer) {
  EXPECT_EQ(
      step_that_pauses([](int n) { return command("make", ToolResult::failure(fmt::format("failed in 0.{}s", n))); }),
      4);
}

TEST(Runaways, ACycleOfCallsCounts) {
  EXPECT_EQ(step_that_pauses([](int n) { return command(n % 2 == 0 ? "ls" : "pwd", ok); }), 8);
}

TEST(Runaways, FailuresOnOneFileCountSoonerWithSeveralTools) {
  EXPECT_EQ(step_that_pauses([](int n) { return edit(n, failed); }), 6);
  EXPECT_EQ(step_that_pauses(
                [](int n) { return n % 2 == 1 ? edit(n, failed) : command(fmt::format("sed -i {}d a.c", n), failed); }),
            4);
}

TEST(Runaways, OrdinaryWorkDoesNot) {
  // Edit, test, edit, test.
  EXPECT_EQ(step_that_pauses([](int n) { return n % 2 == 0 ? edit(n, ok) : command("cc a.c", failed); }), 0);
  // An edit that misses now and then.
  EXPECT_EQ(step_that_pauses([](int n) { return edit(n, n % 3 == 0 ? ok : failed); }), 0);
  // Polling, and output that moves on.
  EXPECT_EQ(step_that_pauses([](int /*n*/) { return command("sleep 30; status", ok, 30s); }), 0);
  EXPECT_EQ(step_that_pauses([](int n) { return command("tail log", ToolResult::ok(std::to_string(n))); }), 0);
}

}  // namespace
}  // namespace tenon::agent
