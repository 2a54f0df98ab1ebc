// Sessions over ACP, alone and shared.
#include "e2e.hpp"

namespace tenon::test {
namespace {

std::vector<std::string> listed_sessions(Client& client, const json::object& params = {}) {
  std::vector<std::string> ids;
  for (const json::value& session : client.call("session/list", params)["sessions"].items()) {
    ids.emplace_back(Peek(session)["sessionId"].text());
  }
  return ids;
}

using Sessions = EachVersion;
INSTANTIATE_TEST_SUITE_P(Acp, Sessions, both_versions);

TEST_P(Sessions, ReplayWhatWasShownLiveEvenAfterARestart) {
  const ScriptedModel model{thinks("Look first.") + says("Reading.") + reads("a.txt"), says("It says α → β.")};
  const Sandbox box(model);
  box.project.write("a.txt", "α → β\n");
  Client live = box.connect();
  EXPECT_THAT(live.turn("What is in a.txt?"), EndsWell());
  EXPECT_THAT(live.transcript(), ElementsAre("user: What is in a.txt?", "thought: Look first.", "agent: Reading.",
                                             "read: completed", "agent: It says α → β."));
  EXPECT_EQ(box.attach(live.session(), GetParam()).transcript(), live.transcript());
  box.stop_daemon();
  EXPECT_EQ(box.attach(live.session(), GetParam()).transcript(), live.transcript());
}

TEST_P(Sessions, ResumeWithoutReplayWhenNoneIsAskedFor) {
  const ScriptedModel model{says("One.")};
  const Sandbox box(model);
  Client first = box.connect();
  first.turn("First");
  Client second = box.connect(GetParam());
  second.call("session/resume", {{"sessionId", first.session()}, {"cwd", box.shell.cwd.string()}});
  for (const Peek frame : second.received("session/update")) EXPECT_FALSE(frame["params"]["update"]["messageId"]);
}

TEST_P(Sessions, AreListedNewestFirstAndByFolder) {
  const ScriptedModel model(always(says("Hello.")));
  const Sandbox box(model);
  const Scratch folder;
  Shell elsewhere = box.shell;
  elsewhere.cwd = folder.path();
  Client here = box.connect(GetParam()), there = box.connect(GetParam(), &elsewhere);
  here.turn("About this folder");
  there.turn("About that folder");

  EXPECT_THAT(listed_sessions(here), ElementsAre(there.session(), here.session()));
  EXPECT_THAT(listed_sessions(here, {{"cwd", box.shell.cwd.string()}}), ElementsAre(here.session()));
  const Peek newest = here.call("session/list", {})["sessions"][0];
  EXPECT_EQ(newest["title"].text(), "About that folder");
  EXPECT_EQ(newest["cwd"].text(), folder.path().string());
}

TEST_P(Sessions, StayDeleted) {
  const Witness command;
  const ScriptedModel model{runs(command.endless())};
  const Sandbox box(model, "bypass");
  Client client = box.connect(GetParam());
  client.start_turn("Run on");
  command.wait_until_ready();
  client.call_on_session("session/delete");
  command.wait_until_gone();
  EXPECT_THAT(listed_sessions(client), IsEmpty());

  box.stop_daemon();
  Client later = box.connect(GetParam());
  EXPECT_THAT(listed_sessions(later), IsEmpty());
  const json::object params{{"sessionId", client.session()}, {"cwd", box.shell.cwd.string()}};
  EXPECT_EQ(later.error_of("session/resume", params)["code"].integer(), -32002);
}

TEST_P(Sessions, StopTheirWorkWhenTheLastClientClosesThem) {
  const Witness command;
  const ScriptedModel model{runs(command.endless()), says("Back.")};
  const Sandbox box(model, "bypass");
  Client client = box.connect(GetParam());
  client.start_turn("Run on");
  command.wait_until_ready();
  client.call_on_session("session/close");
  command.wait_until_gone();
  EXPECT_THAT(box.attach(client.session(), GetParam()).turn("Again"), EndsWell());
}

TEST_P(Sessions, GoOnWhenOneOfTwoClientsClosesThem) {
  const ScriptedModel model{holds() + says("Done.")};
  const Sandbox box(model);
  Client first = box.connect(GetParam());
  first.start_turn("Hi");
  model.wait_for_holds(1);
  Client second = box.attach(first.session());
  first.call_on_session("session/close");
  model.release();
  EXPECT_THAT(second.wait_for_turn_end(), EndsWell());
}

TEST_P(Sessions, CancelInMidStream) {
  const ScriptedModel model{thinks("Hm.") + says("I was saying") + holds(), says("Yes?")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  client.start_turn("Talk");
  client.wait_until_shown("agent: I was saying");
  model.wait_for_holds(1);
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  model.wait_for_holds(0);  // The provider must stop, as it bills what it streams.

  client.cancel();  // With no turn running it does nothing, not even to the next one.
  EXPECT_THAT(client.turn("Listen"), EndsWell());
}

TEST_P(Sessions, KeepTheirOptions) {
  const ScriptedModel model{runs("touch made"), says("Done.")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  client.new_session();
  client.set("mode", "bypass");
  const std::string options = json::serialize(client.set("model", "anthropic/another")["configOptions"].value());
  EXPECT_THAT(options,
              AllOf(HasSubstr(R"("currentValue":"bypass")"), HasSubstr(R"("currentValue":"anthropic/another")")));
  EXPECT_ANY_THROW(client.set("mode", "reckless"));
  EXPECT_ANY_THROW(client.set("colour", "red"));

  box.kill_daemon();
  EXPECT_THAT(box.attach(client.session(), GetParam()).turn("Make it"), EndsWell());
  EXPECT_EQ(model.request(0).model, "another");
  EXPECT_TRUE(fs::exists(box.project / "made"));
}

TEST_P(Sessions, HoldAPromptUntilTheTurnEnds) {
  const ScriptedModel model{holds() + says("One."), says("Two.")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  client.start_turn("First");
  model.wait_for_holds(1);
  client.start_turn("Second");
  listed_sessions(client);  // By its answer the prompt has arrived.
  model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(box.attach(client.session()).transcript(),
              ElementsAre("user: First", "agent: One.", "user: Second", "agent: Two."));
}

TEST_P(Sessions, ReportWhyAReplyEnded) {
  const ScriptedModel model{says("Too lo") + finishes(Finish::length), finishes(Finish::refusal), Reply(),
                            says("Fine.")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  EXPECT_THAT(client.turn("Long"), Stops("max_tokens"));
  EXPECT_THAT(client.turn("Forbidden"), Stops("refusal"));
  EXPECT_THAT(client.turn("Silent"), EndsWell());
  EXPECT_THAT(client.turn("Plain"), EndsWell());
}

TEST(Sharing, SessionsRunSideBySide) {
  constexpr int count = 8;
  const ScriptedModel model([](const Request& request) { return holds() + says(request.model); });
  const Sandbox box(model);
  std::deque<Client> clients;
  for (int i = 0; i < count; ++i) {
    clients.push_back(box.connect());
    clients.back().new_session({{"model", fmt::format("anthropic/m{}", i)}});
    clients.back().start_turn("Hi");
  }
  model.wait_for_holds(count);
  for (int i = 0; i < count; ++i) model.release();
  for (int i = 0; i < count; ++i) {
    EXPECT_THAT(clients[i].wait_for_turn_end(), EndsWell());
    EXPECT_THAT(clients[i].transcript(), ElementsAre("user: Hi", fmt::format("agent: m{}", i)));
  }
}

TEST(Sharing, AClientThatJoinsInMidStreamSeesNoGapOrRepeat) {
  const ScriptedModel model{thinks("Hm.") + says("First half, ") + holds() + says("second half.")};
  const Sandbox box(model);
  Client first = box.connect();
  first.start_turn("Talk");
  first.wait_until_shown("agent: First half, ");
  Client second = box.attach(first.session()), old = box.attach(first.session(), 1);
  first.close();
  model.release();
  EXPECT_THAT(second.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(second.transcript(), ElementsAre("user: Talk", "thought: Hm.", "agent: First half, second half."));
  listed_sessions(old);
  EXPECT_EQ(old.transcript(), second.transcript());
}

TEST(Sharing, ATurnRunsOnWithNoClient) {
  const Witness command;
  const ScriptedModel model{holds() + runs(command.watch("echo >&9")), holds() + says("Done.")};
  const Sandbox box(model, "bypass");
  Client first = box.connect();
  first.start_turn("Go");
  model.wait_for_holds(1);
  first.close();
  model.release();
  command.wait_until_ready();

  Client second = box.attach(first.session());
  model.release();
  EXPECT_THAT(second.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(second.transcript(), ElementsAre("user: Go", "bash: completed", "agent: Done."));
}

TEST(Sharing, AClientThatStopsReadingSlowsNobody) {
  const std::string reply(std::size_t{2} << 20, 'x');
  const ScriptedModel model{says(reply)};
  const Sandbox box(model);
  Client client = box.connect();
  const Client stuck = box.attach(client.new_session());
  EXPECT_THAT(client.turn("Say a lot"), EndsWell());
  EXPECT_TRUE(client.transcript().back() == "agent: " + reply);
}

TEST(Replay, StartsAtAGivenSequenceNumber) {
  const ScriptedModel model{says("One."), says("Two.")};
  const Sandbox box(model);
  Client first = box.connect();
  first.turn("First");
  first.turn("Second");
  const auto prompts =
      first.received([](Peek frame) { return frame["params"]["update"]["sessionUpdate"].text() == "user_message"; });
  ASSERT_THAT(prompts, SizeIs(2));

  Client second = box.connect();
  second.attach(first.session(),
                {{"type", "_tenon/seq"}, {"seq", prompts[1]["params"]["_meta"]["tenon"]["seq"].value()}});
  EXPECT_THAT(second.transcript(), ElementsAre("user: Second", "agent: Two."));
  EXPECT_THAT(second.updates("replay_complete"), SizeIs(1));
  EXPECT_EQ(second.updates("state_update").back()["state"].text(), "idle");
  EXPECT_ANY_THROW(second.attach(first.session(), {{"type", "_other/kind"}}));
}

TEST(IdempotencyKey, MakesARetryHarmlessAcrossRestarts) {
  const ScriptedModel model{says("Once.")};
  const Sandbox box(model);
  const json::object prompt{{"prompt", json::parse(R"([{"type": "text", "text": "Hi"}])")}, {"idempotencyKey", "k1"}};
  Client first = box.connect();
  first.new_session();
  const std::string_view id = first.call_on_session("session/prompt", prompt)["messageId"].text();
  first.wait_for_turn_end();
  box.kill_daemon();

  Client second = box.attach(first.session());
  EXPECT_EQ(second.call_on_session("session/prompt", prompt)["messageId"].text(), id);
  EXPECT_THAT(box.attach(first.session()).transcript(), ElementsAre("user: Hi", "agent: Once."));
}

}  // namespace
}  // namespace tenon::test
