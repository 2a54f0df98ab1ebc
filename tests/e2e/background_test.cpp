// Sessions that nobody watches, and the daemon's own comings and goings.
#include <csignal>

#include "lasting.hpp"
#include "newer_release.hpp"
#include "protocol/types/version.hpp"

namespace tenon::test {
namespace {

Peek wait_for_state(Client& watcher, std::string_view state) {
  return watcher.wait_for(state, [&](Peek frame) {
    return frame["method"].text() == "_tenon/sessions/changed" &&
           frame["params"]["_meta"]["tenon"]["state"].text() == state;
  })["params"];
}

TEST(Background, WaitsForAnApprovalThatAttachGives) {
  const ScriptedModel model{says("Writing.") + writes("a", "1\n"), says("All done.\nBye.")};
  const Sandbox box(model);
  Client watcher = box.connect();
  watcher.call("_tenon/sessions/watch", {});
  const Outcome started = box.tenon({"run", "--background", "Write a"});
  ASSERT_THAT(started, ExitsWith(0));
  wait_for_state(watcher, "running");
  const Peek waiting = wait_for_state(watcher, "needs_you");
  EXPECT_EQ(waiting["sessionId"].text(), trim(started.out));
  EXPECT_EQ(waiting["_meta"]["tenon"]["lastLine"].text(), "Write a");
  EXPECT_THAT(box.tenon({"attach"}).err, HasSubstr("waits for an answer"));

  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto attach = box.start({"tenon", "attach", "--all"}, &terminal);
  for (const char* shown : {"> Write a", "Writing.", "y/N"}) attach->wait_for(shown);
  attach->type("y\n");
  attach->wait_for("Bye.");
  EXPECT_THAT(attach->finish(), ExitsWith(0));
  wait_for_state(watcher, "done");
  box.stop_daemon();
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).at(0).at("last_line"), "Bye.");
  EXPECT_EQ(box.tenon({"attach"}).out, "> Write a\nWriting.\nAll done.\nBye.\n");
}

TEST(Background, ATurnOutlivesADetachAndWatchersHearOfItsFiles) {
  const ScriptedModel model{holds() + writes("a", "1\n"), says("```\nlast line\n```")};
  const Sandbox box(model, "accept-edits");
  Client client = box.connect();
  client.call("_tenon/sessions/watch", {});
  client.new_session();
  EXPECT_THAT(box.tenon_json({"sessions", "--json"}).as_array(), IsEmpty()) << "it has had no prompt";
  client.start_turn("Write a");
  model.wait_for_holds(1);
  client.call_on_session("_tenon/detach");
  model.release();
  EXPECT_EQ(client.wait_for("_tenon/changes/updated")["params"]["sessionId"].text(), client.session());
  EXPECT_EQ(wait_for_state(client, "done")["_meta"]["tenon"]["lastLine"].text(), "last line");
  EXPECT_THAT(client.updates("agent_message_chunk"), IsEmpty());
}

TEST(Background, IsListedByWhatWasTypedAndNotByItsAttachments) {
  const ScriptedModel model{says("Read.")};
  const Sandbox box(model);
  box.project.write("notes.txt", "walrus\n");
  box.tenon({"run", "--attach", "notes.txt", "Port the tests"});
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).at(0).at("title"), "Port the tests");
}

TEST(Background, CtrlCOnlyDetachesAndStopEndsEverything) {
  const Witness work;
  const ScriptedModel model{says("Running.") + runs(work.endless())};
  const Sandbox box(model, "bypass");
  box.tenon({"run", "--background", "Go"});
  work.wait_until_ready();
  box.tenon({"run", "--background", "--continue", "And then"});
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto attach = box.start({"tenon", "attach", "--all"}, &terminal);
  attach->wait_for("Queued: And then");
  ::kill(attach->pid(), SIGINT);
  EXPECT_THAT(attach->finish(), ExitsWith(130));
  EXPECT_TRUE(work.sees_any());

  EXPECT_EQ(box.tenon({"stop"}).out, "Not sent: And then\n");
  work.wait_until_gone();
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).at(0).at("state"), "idle");
  EXPECT_THAT(box.tenon({"stop"}).err, HasSubstr("not at work"));
}

TEST(Background, StopAsksWhichOfSeveral) {
  const ScriptedModel model{always(holds())};
  const Sandbox box(model);
  for (const char* text : {"One", "Two"}) box.tenon({"run", "--background", text});
  const Outcome outcome = box.tenon({"stop"});
  EXPECT_THAT(outcome, ExitsWith(2));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("One"), HasSubstr("Two")));
}

TEST(Background, TheListFollowsOnATerminal) {
  const ScriptedModel model{holds() + fails(400, "\x1b[2Jbad"), says("Fine.")};
  const Sandbox box(model);
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto list = box.start({"tenon", "sessions", "--watch"}, &terminal);
  list->wait_for("no sessions yet");
  box.tenon({"run", "Go"});
  list->wait_for("failed");
  box.tenon({"run", "--continue", "Again"});
  list->wait_for("Fine.");
}

TEST(Desktop, HearsOnlyOfSessionsThatNobodyWatches) {
  const Witness notified;
  const Scratch programs;
  programs.write("notify-send", fmt::format("#!/bin/sh\nprintf '%s\\n' \"$@\" \"$ANTHROPIC_API_KEY\" >> {}\n{}\n",
                                            (programs / "said").string(), notified.watch("echo >&9")));
  fs::permissions(programs / "notify-send", fs::perms::owner_all);
  const ScriptedModel model{says("Seen."), says("<b>Unseen</b>")};
  Sandbox box(model);
  box.shell.env["PATH"] = programs.path().string() + ":" + box.shell.env["PATH"];
  box.shell.env["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + (programs / "bus").string();
  box.tenon({"run", "Watched"});
  box.tenon({"run", "--background", "--", "--Alone"});
  notified.wait_until_ready();
  EXPECT_THAT(programs.read("said"), AllOf(HasSubstr("--\nDone: --Alone\n&lt;b&gt;Unseen"), Not(HasSubstr("Watched")),
                                           Not(HasSubstr(made_up_key))));
}

TEST(IdleDaemon, ExitsOnlyOnceItsWorkIsDone) {
  const ScriptedModel model{holds() + says("One."), says("Two.")};
  Sandbox box(model);
  box.configure({{"idle_seconds", 1}});
  box.tenon({"run", "--background", "Go"});
  const Fd ended = watch_process(box.daemon_pid());
  model.wait_for_holds(1);
  model.release();
  wait_readable({ended.get()}, "the idle daemon to exit");
  EXPECT_EQ(box.tenon({"run", "--continue", "More"}).out, "Two.\n");
  EXPECT_THAT(model.request(1).assistant_texts, ElementsAre("One."));
}

std::string version_of(const Sandbox& box) {
  return std::string(box.tenon_json({"daemon", "status", "--json"}).at("version").as_string());
}

TEST(P51_VersionSkew, TwentyClientsOfTwoVersionsLeaveOneNewDaemon) {
  const NewerRelease newer;
  const ScriptedModel model{always(says("Hi."))};
  const Sandbox box(model);
  box.tenon({"daemon", "start"});
  const pid_t pid = box.daemon_pid();
  std::vector<std::unique_ptr<Process>> runs;
  runs.reserve(20);
  for (int n = 0; n < 20; ++n)
    runs.push_back(box.start({n % 2 == 0 ? "tenon" : (newer.folder / "tenon").string(), "run", "Go"}));
  for (const auto& run : runs) EXPECT_EQ(run->finish().out, "Hi.\n");
  EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
  EXPECT_EQ(version_of(box), newer.version);
  EXPECT_EQ(box.daemon_pid(), pid);
  EXPECT_THAT(model.requests(), SizeIs(21));
}

using Upgrades = EachVersion;
INSTANTIATE_TEST_SUITE_P(Acp, Upgrades, both_versions);

TEST_P(Upgrades, P51_LetTheReplyInFlightFinish) {
  const NewerRelease newer;
  const ScriptedModel model{says("One") + holds() + says("."), says("Two.")};
  const Sandbox box(model);
  Client client = box.connect(GetParam());
  client.start_turn("First");
  model.wait_for_holds(1);
  EXPECT_THAT(newer.tenon(box, {"sessions"}).out, HasSubstr("running"));
  EXPECT_EQ(version_of(box), version());
  model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(client.wait_for("_tenon/daemon/upgraded")["params"]["version"].text(), newer.version);
  EXPECT_THAT(client.turn("Second"), EndsWell());
  expect_prompt_only_grew(model);
}

TEST_P(Upgrades, KeepApprovalsQueuesAndEnvironments) {
  const NewerRelease newer;
  const ScriptedModel model{reads(".") + runs("echo $WHO > who"), says("One."), says("Two.")};
  Sandbox box(model);
  Shell own = box.shell;
  own.env["WHO"] = "first";
  Client client = box.connect(GetParam(), &own);
  client.start_turn("First");
  const Peek stale = client.wait_for_approval();
  client.start_turn("Second");
  wait_for_queue(client, {"Second"});
  newer.tenon(box, {"sessions"});
  client.wait_for("_tenon/daemon/upgraded");

  client.choose(stale, "reject");
  client.approve(client.wait_for_approval());
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(box.project.read("who"), "first\n");
  EXPECT_THAT(
      box.attach(client.session()).transcript(),
      ElementsAre("user: First", "read: completed", "bash: completed", "agent: One.", "user: Second", "agent: Two."));
  expect_prompt_only_grew(model);
  EXPECT_THAT(files_holding(box.home, made_up_key), IsEmpty());
}

TEST_P(Upgrades, WaitForACommandAndComeAtTheNextStep) {
  const NewerRelease newer;
  const Witness work;
  const ScriptedModel model{runs(work.watch("mkfifo gate; echo >&9; cat gate; echo ran >> log")),
                            holds() + says("Done.")};
  const Sandbox box(model, "bypass");
  Client client = box.connect(GetParam());
  client.start_turn("Go");
  work.wait_until_ready();
  newer.tenon(box, {"sessions"});
  EXPECT_EQ(version_of(box), version());
  box.project.write("gate", "");
  model.wait_for_holds(1);
  EXPECT_EQ(version_of(box), newer.version);
  model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(box.project.read("log"), "ran\n");
  EXPECT_THAT(client.transcript(), testing::IsSupersetOf({"bash: completed", "agent: Done."}));
}

TEST(P51_VersionSkew, AProgramThatIsNotWhatTheClientSaysIsTriedOnce) {
  const NewerRelease newer;
  fs::copy_file(fs::path(TENON_BIN_DIR) / "tenond", newer.folder / "tenond", fs::copy_options::overwrite_existing);
  const Sandbox box;
  box.tenon({"daemon", "start"});
  for (int n = 0; n < 3; ++n) EXPECT_THAT(newer.tenon(box, {"sessions"}), ExitsWith(0));
  EXPECT_EQ(version_of(box), version());
  const std::string log = box.home.read("logs/tenond.log");
  EXPECT_THAT(log, HasSubstr("cannot hand over"));
  EXPECT_EQ(log.find("cannot hand over"), log.rfind("cannot hand over"));
}

TEST(P51_VersionSkew, APausedTurnIsHandedOverWithItsCount) {
  const NewerRelease newer;
  const ScriptedModel model{reads("a"), reads("b"), reads("c"), reads("d")};
  Sandbox box(model);
  box.configure({{"limits", parse_json(R"({"calls": 2})")}});
  Client client = box.connect();
  client.start_turn("Go");
  client.wait_for_approval();
  newer.tenon(box, {"sessions"});
  client.wait_for("_tenon/daemon/upgraded");
  const Peek again = client.wait_for_approval();
  EXPECT_THAT(model.requests(), SizeIs(2));
  client.approve(again);
  EXPECT_THAT(client.wait_for_approval()["params"]["description"].text(), HasSubstr("4 times"));
}

}  // namespace
}  // namespace tenon::test
