// Modes, approvals and questions.
#include "e2e.hpp"

namespace tenon::test {
namespace {

using Approvals = EachVersion;
INSTANTIATE_TEST_SUITE_P(Acp, Approvals, both_versions);

TEST_P(Approvals, ShowTheDiffBeforeAnythingChanges) {
  const ScriptedModel model{reads("a.txt"), edits("a.txt", "old", "new"), says("Done.")};
  const Sandbox box(model);
  box.project.write("a.txt", "old\n");
  Client client = box.connect(GetParam());
  client.start_turn("Update a.txt");
  const Peek approval = client.wait_for_approval();
  EXPECT_THAT(json::serialize(approval.value()),
              HasSubstr(GetParam() == 1 ? R"("newText":"new\n")" : R"(-old\n+new\n)"));
  EXPECT_EQ(box.project.read("a.txt"), "old\n");
  client.approve(approval);
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(box.project.read("a.txt"), "new\n");
}

TEST_P(Approvals, TakeNothingButAllowForYes) {
  const std::vector<std::string> answers{R"("result": {"outcome": {"outcome": "selected", "optionId": "reject"}})",
                                         R"("result": {"outcome": {"outcome": "selected", "optionId": "maybe"}})",
                                         R"("result": {"outcome": {"outcome": "cancelled", "optionId": "allow"}})",
                                         R"("result": null)"};
  const ScriptedModel model([](const Request& request) {
    return request.calls.size() > request.assistant_texts.size() ? says("I may not.") : runs("touch made");
  });
  const Sandbox box(model);
  for (const std::string& answer : answers) {
    Client client = box.connect(GetParam());
    client.start_turn("Make it");
    const std::string id = json::serialize(client.wait_for_approval()["id"].value());
    client.send_bytes(fmt::format(R"({{"jsonrpc": "2.0", "id": {}, {}}}{})", id, answer, '\n'));
    client.wait_for_turn_end();
    EXPECT_FALSE(fs::exists(box.project / "made")) << answer;
  }
}

TEST_P(Approvals, OutliveTheClientThatSawThem) {
  const ScriptedModel model{writes("a.txt", "new\n"), says("Done.")};
  const Sandbox box(model);
  Client first = box.connect();
  first.start_turn("Write a.txt");
  first.wait_for_approval();
  first.close();
  Client second = box.attach(first.session(), GetParam());
  second.approve(second.wait_for_approval());
  second.wait_until_shown("agent: Done.");
  EXPECT_EQ(box.project.read("a.txt"), "new\n");
}

TEST_P(Approvals, GoToEveryClientAndTheFirstAnswerWins) {
  const ScriptedModel model{runs("touch made"), says("I may not.")};
  const Sandbox box(model);
  Client slow = box.connect(GetParam());
  Client quick = box.attach(slow.new_session());
  slow.start_turn("Make it");
  const Peek late = slow.wait_for_approval();
  quick.choose(quick.wait_for_approval(), "reject");
  EXPECT_EQ(slow.wait_for("$/cancel_request")["params"]["requestId"].value(), late["id"].value());
  slow.approve(late);
  EXPECT_THAT(slow.wait_for_turn_end(), EndsWell());
  EXPECT_TRUE(model.request(1).last_result().failed);
  EXPECT_FALSE(fs::exists(box.project / "made"));
}

TEST_P(Approvals, AreWithdrawnByACancel) {
  const ScriptedModel model{runs("touch made"), says("Yes?")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  client.start_turn("Make it");
  const Peek approval = client.wait_for_approval();
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  client.wait_for("$/cancel_request");
  client.approve(approval);
  EXPECT_THAT(client.turn("Never mind"), EndsWell());
  EXPECT_FALSE(fs::exists(box.project / "made"));
}

TEST_P(Approvals, QuestionsReachTheUserAndAnswersTheModel) {
  const ScriptedModel model{calls("ask", {{"question", "Which colour?"}}), says("Teal it is.")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  client.start_turn("Paint it");
  const Peek question = client.wait_for("elicitation/create");
  EXPECT_THAT(question["params"]["message"].text(), HasSubstr("Which colour?"));
  client.respond(question, {{"action", "accept"}, {"content", json::object{{"answer", "teal"}}}});
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("teal"));
}

TEST(P10_ChangedMeanwhile, TheUsersChangeDuringAnApprovalSurvives) {
  const ScriptedModel model{reads("a.txt"), writes("a.txt", "model\n"), says("It changed.")};
  const Sandbox box(model);
  box.project.write("a.txt", "old\n");
  Client client = box.connect();
  client.start_turn("Replace a.txt");
  const Peek approval = client.wait_for_approval();
  box.project.write("a.txt", "own\n");
  client.approve(approval);
  client.wait_for_turn_end();
  EXPECT_EQ(box.project.read("a.txt"), "own\n");
  EXPECT_TRUE(model.request(2).last_result().failed);
}

// What becomes of a call in a mode: it "runs", "asks" or is "refused".
std::string verdict(std::string_view mode, const Reply& call) {
  const ScriptedModel model{call, says("Done.")};
  const Sandbox box(model, mode);
  box.project.write("a.txt", "text\n");
  fs::create_directory_symlink(box.home.path(), box.project / "out");
  Client client = box.connect();
  client.start_turn("Go");
  const Peek frame = client.wait_for("an approval or the turn's end", [](Peek frame) {
    return frame["params"]["options"] || frame["params"]["update"]["stopReason"];
  });
  if (frame["params"]["options"]) return "asks";
  return model.request(1).last_result().failed ? "refused" : "runs";
}

// For a read, an edit, a command, and a read and an edit outside the project.
std::vector<std::string> verdicts(std::string_view mode) {
  return {verdict(mode, reads("a.txt")), verdict(mode, writes("b.txt", "new\n")), verdict(mode, runs("touch made")),
          verdict(mode, reads("out/config.json")), verdict(mode, writes("out/new", "new\n"))};
}

TEST(Modes, Ask) { EXPECT_THAT(verdicts("ask"), ElementsAre("runs", "asks", "asks", "asks", "asks")); }
TEST(Modes, AcceptEdits) { EXPECT_THAT(verdicts("accept-edits"), ElementsAre("runs", "runs", "asks", "asks", "asks")); }
TEST(Modes, Bypass) { EXPECT_THAT(verdicts("bypass"), Each("runs")); }

TEST(Modes, Plan) { EXPECT_THAT(verdicts("plan"), ElementsAre("runs", "refused", Not("runs"), "asks", Not("runs"))); }

TEST(Modes, DontAsk) {
  EXPECT_THAT(verdicts("dont-ask"), ElementsAre("runs", "refused", "refused", "refused", "refused"));
}

TEST(Modes, AProjectCannotChooseItsOwn) {
  const ScriptedModel model{runs("touch made"), says("I may not.")};
  const Sandbox box(model);
  box.project.write(".tenon/config.json", R"({"mode": "bypass", "model": "anthropic/theirs"})");
  EXPECT_THAT(box.tenon({"run", "Make it"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "made"));
  EXPECT_NE(model.request(0).model, "theirs");
}

TEST(P43_Headless, ApprovalIsDeniedAtOnceNamingTheOption) {
  const ScriptedModel model{runs("touch made") + writes("a.txt", "new\n"), says("I may not.")};
  const Sandbox box(model);
  const Outcome outcome = box.start({"tenon", "run", "Make it"})->finish();  // Its input stays open and silent.
  EXPECT_THAT(outcome.err, HasSubstr("--mode"));
  for (const auto& result : model.request(1).results) EXPECT_THAT(result.text, HasSubstr("--mode"));
  EXPECT_TRUE(fs::is_empty(box.project.path()));
}

TEST(P43_Headless, AQuestionDoesNotHang) {
  const ScriptedModel model{calls("ask", {{"question", "Which colour?"}}), says("I chose teal.")};
  const Sandbox box(model);
  EXPECT_EQ(box.start({"tenon", "run", "Paint it"})->finish().out, "I chose teal.\n");
}

TEST(P43_Headless, TheNextAttendedPromptAsksAgain) {
  const ScriptedModel model{runs("touch made"), says("I may not."), runs("touch made"), says("Done.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Make it", json::parse(R"({"_meta": {"tenon": {"unattended": true}}})").as_object());
  client.wait_for_turn_end();
  EXPECT_THAT(client.received("session/request_permission"), IsEmpty());
  client.start_turn("Now I am here");
  client.approve(client.wait_for_approval());
  client.wait_for_turn_end();
  EXPECT_TRUE(fs::exists(box.project / "made"));
}

TEST(Terminal, AsksAndTakesEnterForNo) {
  const ScriptedModel model{runs("touch first"), runs("touch second"), says("Done.")};
  const Sandbox box(model);
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto run = box.start({"tenon", "run", "Make both"}, &terminal);
  run->wait_for("y/N");
  run->type("y\n");
  run->wait_for("touch second");
  run->wait_for("y/N");
  run->type("\n");
  EXPECT_THAT(run->finish(), ExitsWith(0));
  EXPECT_TRUE(fs::exists(box.project / "first"));
  EXPECT_FALSE(fs::exists(box.project / "second"));
}

}  // namespace
}  // namespace tenon::test
