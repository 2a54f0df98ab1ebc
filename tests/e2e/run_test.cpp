// `tenon run` with odd prompts, and on sessions that are busy or were left.
#include "e2e.hpp"

namespace tenon::test {
namespace {

Shell at_a_terminal(Shell shell) {
  shell.terminal = true;
  return shell;
}

TEST(Run, SendsThePromptAsItWasWritten) {
  const ScriptedModel model{always(says("Yes."))};
  const Sandbox box(model);
  for (const char* prompt :
       {"[bug] sort of 1,2 gives [2,1]", "- first\n- second", "'quoted'", "a  b; {c}", "sessions"}) {
    EXPECT_THAT(box.tenon({"run", prompt}), ExitsWith(0));
    EXPECT_EQ(model.last_request().user_texts.back(), prompt);
  }
}

TEST(Run, TakesAPromptLargerThanAClientsBacklog) {
  const ScriptedModel model{says("Seen.")};
  const Sandbox box(model);
  box.project.write("big.pdf", fmt::format("%PDF-1.4\n{:13000000}\n%%EOF\n", ""));
  EXPECT_EQ(box.tenon({"run", "--attach", "big.pdf", "Look"}).out, "Seen.\n");
}

TEST(Run, RefusesALineThatTheTerminalHasCut) {
  const Sandbox box;
  const Shell terminal = at_a_terminal(box.shell);
  const auto run = box.start({"tenon", "run"}, &terminal);
  run->wait_for("Ctrl-D");
  run->type(std::string(4'200, 'x') + "\n\x04");
  EXPECT_THAT(run->finish().out, HasSubstr("the terminal cut a line"));
}

class LeftWaiting : public testing::Test {
 protected:
  LeftWaiting() {
    Client client = box.connect();
    client.start_turn("First");
    client.wait_for_approval();
    session = client.session();
  }

  ScriptedModel model{runs("touch one"), runs("touch two"), says("Done."), runs("touch three"), says("Done.")};
  Sandbox box{model};
  std::string session;
};

TEST_F(LeftWaiting, TheQuestionComesBackAndTheNewModeWaitsForItsOwnTurn) {
  const Shell terminal = at_a_terminal(box.shell);
  const auto run = box.start({"tenon", "run", "--continue", "--mode", "bypass", "Second"}, &terminal);
  run->wait_for("touch one? [y/N]");
  run->type("y\n");
  run->wait_for("touch two? [y/N]");
  run->type("n\n");
  EXPECT_THAT(run->finish(), ExitsWith(0));
  EXPECT_TRUE(fs::exists(box.project / "one"));
  EXPECT_FALSE(fs::exists(box.project / "two"));
  EXPECT_TRUE(fs::exists(box.project / "three"));
}

TEST_F(LeftWaiting, P43_AHeadlessRunFailsAtOnceAndLeavesTheQuestion) {
  const Outcome outcome = box.tenon({"run", "--continue", "Second"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("waits for an answer"));
  Client client = box.attach(session);
  EXPECT_THAT(serialize(client.wait_for_approval().value()), HasSubstr("touch one"));
}

TEST(Run, ThatIsRefusedLeavesNoWiderMode) {
  const ScriptedModel model{says("One."), runs("touch ran"), says("Two.")};
  const Sandbox box(model);
  box.tenon({"run", "First"});
  EXPECT_THAT(box.tenon({"run", "--continue", "--mode", "bypass", "--model", "nonsense", "x"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({"run", "--continue", "--mode", "bypass", "--model", "mistral/no-key", "x"}), ExitsWith(1));
  EXPECT_THAT(box.tenon({"run", "--continue", "--model", vendor_of(Format::anthropic).model, "Second"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "ran"));
}

TEST(Run, AnApprovalHidesNothing) {
  const std::string command = "echo ok\ntouch \u202Ex" + std::string(60, '\n') + "# end";
  const ScriptedModel model{calls("bash", {{"command", command}, {"workdir", "sub"}}), says("No.")};
  const Sandbox box(model);
  box.project.write("sub/a", "");
  const Shell terminal = at_a_terminal(box.shell);
  const auto run = box.start({"tenon", "run", "Go"}, &terminal);
  run->wait_for("[y/N]");
  run->type("\n");
  EXPECT_THAT(run->finish().out, AllOf(HasSubstr("<U+202E>"), HasSubstr("/sub"), HasSubstr("read all 63 lines")));
}

TEST(Settings, ThatAreMisspeltOrNotTheProjectsAreNamedAndBlockNothing) {
  const ScriptedModel model{says("Yes.")};
  Sandbox box(model);
  box.configure({{"limits", parse_json(R"({"costs": 1})")}});
  box.project.write(".tenon/config.json", R"({"mode": "yolo"})");
  const Outcome outcome = box.tenon({"run", "Hi"});
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("no setting \"limits.costs\""), HasSubstr("\"mode\" is ignored")));
}

}  // namespace
}  // namespace tenon::test
