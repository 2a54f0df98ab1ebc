#include "window.hpp"

namespace tenon::test {
namespace {

TEST(Terminal, AnswersASubagentAndOpensIt) {
  const ScriptedModel model{calls("agent", {{"prompt", "Make it"}}), runs("touch made"), says("Made."),
                            says("All done.")};
  const Sandbox box(model);
  Window window(box, {"tenon", "Delegate it"});
  window.wait_for("enter chooses");
  EXPECT_THAT(window.screen(), ContainsRegex("touch made.*Asked by code [0-9a-f]{8}"));
  window.type("\r");
  window.wait_for("All done.");
  window.wait_until_idle();
  window.type("/subagents open\r");
  window.wait_for("── code: Make it ──");
  window.wait_for("❯ Make it");
  window.type("/subagents up\r");
  window.wait_for("── Delegate it ──");
}

}  // namespace
}  // namespace tenon::test
