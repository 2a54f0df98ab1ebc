// Messages sent during a turn, and what else the user can change in one.
#include "lasting.hpp"

namespace tenon::test {
namespace {

using Steering = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, Steering, all_formats);

TEST_P(Steering, EntersAfterTheCurrentCallAndSkipsTheRest) {
  const ScriptedModel model{holds() + writes("a", "1") + writes("b", "2"), says("As you say.")};
  const Sandbox box(model, "accept-edits", GetParam());
  Client client = box.connect();
  client.start_turn("Write both");
  model.wait_for_holds(1);
  Client other = box.attach(client.session());
  other.start_turn("Leave b alone", with_options({{"steer", true}}));
  wait_for_queue(client, {"Leave b alone"});
  model.release();
  EXPECT_THAT(other.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(other.transcript(), ElementsAre("user: Write both", "write: completed", "write: cancelled",
                                              "user: Leave b alone", "agent: As you say."));
  EXPECT_FALSE(fs::exists(box.project / "b"));
  EXPECT_THAT(model.request(1).user_text(), HasSubstr("Leave b alone"));
  expect_prompt_only_grew(model);
}

using Queue = EachVersion;
INSTANTIATE_TEST_SUITE_P(Acp, Queue, both_versions);

TEST_P(Queue, ASteerDuringTheLastReplyKeepsTheTurnGoing) {
  const ScriptedModel model{holds() + says("One."), says("Two.")};
  const Sandbox box(model);
  Client first = box.connect(GetParam());
  first.start_turn("First");
  model.wait_for_holds(1);
  Client second = box.attach(first.session(), GetParam());
  second.start_turn("Also this", with_options({{"steer", true}}));
  wait_for_queue(first, {"Also this"});
  model.release();
  EXPECT_THAT(first.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(first.transcript(), Contains("agent: Two."));
  EXPECT_THAT(second.wait_for_turn_end(), EndsWell());
}

TEST_P(Queue, IsEditedByAnyClient) {
  const ScriptedModel model{holds() + says("One."), says("Two."), says("Three.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("First");
  model.wait_for_holds(1);
  for (const char* text : {"A", "B", "C"}) box.tenon({"run", "--continue", "--background", text});

  Client other = box.attach(client.session(), GetParam());
  const auto ids = texts_of(wait_for_queue(other, {"A", "B", "C"}), "messageId");
  other.call_on_session("_tenon/queue/edit", {{"messageId", ids[2]}, {"text", "C2"}, {"position", 0}});
  wait_for_queue(client, {"C2", "A", "B"});
  EXPECT_EQ(command(box, client, "/queue rm 2"), "1. C2\n2. B\n");
  EXPECT_TRUE(other.error_of("_tenon/queue/remove", {{"sessionId", client.session()}, {"messageId", ids[0]}}));
  model.release();
  client.wait_until_shown("agent: Three.");
  EXPECT_THAT(client.transcript(),
              ElementsAre("user: First", "agent: One.", "user: C2", "agent: Two.", "user: B", "agent: Three."));
}

TEST(P53_ApprovalsAndQueues, WaitForWhoeverComes) {
  const Scratch elsewhere;
  elsewhere.write("a", "1");
  elsewhere.write("b", "2");
  const ScriptedModel model{reads((elsewhere / "a").string()) + reads((elsewhere / "b").string()), says("Read."),
                            says("Next.")};
  const Sandbox box(model);
  Client first = box.connect();
  first.start_turn("Read both");
  first.wait_for_approval();
  first.wait_for_approval();
  first.start_turn("Then this");
  first.start_turn("Never this");
  wait_for_queue(first, {"Then this", "Never this"});
  first.close();

  Client one = box.attach(first.session());
  Client two = box.attach(first.session(), 1);
  const auto ids = texts_of(wait_for_queue(two, {"Then this", "Never this"}), "messageId");
  two.call_on_session("_tenon/queue/remove", {{"messageId", ids[1]}});
  for (int n = 0; n < 2; ++n) {
    const Peek late = two.wait_for_approval();
    one.approve(one.wait_for_approval());
    EXPECT_EQ(two.wait_for("$/cancel_request")["params"]["requestId"].value(), late["id"].value());
    two.choose(late, "reject");
  }
  one.wait_until_shown("agent: Next.");
  EXPECT_THAT(one.transcript(), ElementsAre("user: Read both", "read: completed", "read: completed", "agent: Read.",
                                            "user: Then this", "agent: Next."));
  EXPECT_THAT(model.last_request().user_text(), Not(HasSubstr("Never this")));
}

TEST(StoredQueue, OutlivesTheDaemonAndIsHeldUntilAClientSendsIt) {
  for (const bool killed : {true, false}) {
    const ScriptedModel model{holds() + says("Never."), says("Two."), says("Three.")};
    const Sandbox box(model);
    Client before = box.connect();
    before.start_turn("First");
    model.wait_for_holds(1);
    before.start_turn("Second");
    before.start_turn(fmt::format("Third {}", made_up_key));
    wait_for_queue(before, {"Second", "Third [TENON-HIDDEN-KEY]"});
    killed ? box.kill_daemon() : box.stop_daemon();
    EXPECT_THAT(files_holding(box.home, made_up_key), IsEmpty());

    Client after = box.attach(before.session());
    EXPECT_THAT(texts_of(wait_for_queue(after, {"Second", "Third [TENON-HIDDEN-KEY]"}), "held"),
                Each(HasSubstr("restarted")));
    EXPECT_THAT(model.requests(), SizeIs(1));
    after.call_on_session("_tenon/queue/send");
    after.wait_until_shown("agent: Three.");
    box.kill_daemon();
    EXPECT_EQ(command(box, after, "/queue"), "The queue is empty.\n");
  }
}

TEST(StoredQueue, KeepsAMessageThatIsRefusedWhenNobodyHears) {
  const ScriptedModel model{holds() + says("One."), says("Two.")};
  Sandbox box(model);
  Client client = box.connect();
  client.start_turn("First");
  model.wait_for_holds(1);
  ASSERT_THAT(box.tenon({"run", "--continue", "--background", "Second"}), ExitsWith(0));
  box.home.write("config.json", "{ broken");
  model.release();
  const Peek held = client.wait_for(
      "the refusal", [](Peek frame) { return static_cast<bool>(frame["params"]["messages"][0]["held"]); });
  EXPECT_THAT(held["params"]["messages"][0]["held"].text(), HasSubstr("config.json"));
  box.configure({});
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).at(0).at("state"), "failed");
  command(box, client, "/queue send");
  client.wait_until_shown("agent: Two.");
}

TEST(TodosAndGoal, AreEditedInMidTurnAndReachEveryoneAndTheModel) {
  const ScriptedModel model{calls(Calls{"todo", R"({"todos": [{"content": "Old", "status": "pending"}]})"}),
                            holds() + reads("."), says("Done.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Build the thing");
  model.wait_for_holds(1);
  EXPECT_EQ(command(box, client, "/goal"), "The goal: Build the thing\n");
  EXPECT_EQ(command(box, client, "/todo add New"), "1. [pending] Old\n2. [pending] New\n");
  EXPECT_THAT(command(box, client, "/todo rm 3"), HasSubstr("from 1 to 2"));
  client.call_on_session("_tenon/goal/set", {{"text", "Ship it"}});
  model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(model.request(2).user_text(), AllOf(HasSubstr("2. [pending] New"), HasSubstr("goal: Ship it")));
  expect_prompt_only_grew(model);

  box.kill_daemon();
  Client later = box.attach(client.session());
  EXPECT_THAT(texts_of(later.updates("plan_update").back()["plan"]["entries"], "content"), ElementsAre("Old", "New"));
  EXPECT_EQ(later.wait_for("_tenon/goal")["params"]["text"].text(), "Ship it");
}

using SlashCommands = EachVersion;
INSTANTIATE_TEST_SUITE_P(Acp, SlashCommands, both_versions);

TEST_P(SlashCommands, AreAnnouncedAndAnsweredWithoutTheModel) {
  const ScriptedModel model{says("A path."), says("Written.")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  client.new_session();
  EXPECT_THAT(texts_of(client.wait_for_update("available_commands_update")["availableCommands"], "name"),
              testing::IsSupersetOf({"compact", "context", "init", "retry"}));
  EXPECT_THAT(client.turn("/HELP "), EndsWell());
  EXPECT_THAT(client.transcript().back(), HasSubstr("/compact [FOCUS]"));
  EXPECT_THAT(client.turn("/compcat now").error, HasSubstr("no command /compcat"));
  EXPECT_THAT(model.requests(), IsEmpty());

  EXPECT_THAT(client.turn("/usr/bin/cc is slow"), EndsWell());
  EXPECT_THAT(client.turn("/init be brief"), EndsWell());
  EXPECT_THAT(model.request(1).user_text(),
              AllOf(HasSubstr("AGENTS.md"), HasSubstr("be brief"), Not(HasSubstr("/HELP"))));
}

TEST(Init, IsOfferedOnceAfterFilesHaveChanged) {
  const ScriptedModel model{says("Hi."), writes("a", "1"), says("One."), writes("b", "2"), says("Two.")};
  const Sandbox box(model, "accept-edits");
  Client client = box.connect();
  for (const std::size_t offers : {0, 1, 1}) {
    client.turn("Go");
    const auto is_offer = [](Peek frame) { return frame["params"]["update"]["title"].text().starts_with("/init"); };
    EXPECT_THAT(client.received(is_offer), SizeIs(offers));
  }
}

TEST(StoredQueue, HoldsWhatAnInterruptWouldLoseUnseen) {
  const ScriptedModel model{holds()};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("First");
  model.wait_for_holds(1);
  box.tenon({"run", "--continue", "--background", "Left behind"});
  client.start_turn("Mine");
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  client.close();
  EXPECT_EQ(command(box, client, "/queue"), "1. Left behind (held: the turn before it was interrupted)\n");
}

TEST(P53_ApprovalsAndQueues, AScriptThatPassesByLeavesAQuestionWaiting) {
  for (const Reply& asking : {calls("ask", {{"question", "Which?"}}), writes("a", "1")}) {
    const ScriptedModel model{asking};
    const Sandbox box(model);
    Client client = box.connect();
    client.start_turn("Go");
    client.wait_for("a question", [](Peek frame) { return frame["id"] && frame["method"]; });
    client.close();
    EXPECT_THAT(box.tenon({"run", "--continue", "/context"}), ExitsWith(0));
    EXPECT_THAT(box.tenon({"run", "--continue", "--background", "More"}), ExitsWith(0));
    EXPECT_EQ(box.tenon_json({"sessions", "--json"}).at(0).at("state"), "needs_you");
  }
}

}  // namespace
}  // namespace tenon::test
