// Commands, from the model through the daemon and back.
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "e2e.hpp"

namespace tenon::test {
namespace {

// A figure of /proc/PID/status, in kB.
long memory_of(pid_t pid, std::string_view field) {
  const std::string status = read_file(fmt::format("/proc/{}/status", pid), 100'000).value();
  return std::stol(status.substr(status.find(field) + field.size() + 1));
}

// Grandchildren: one that ignores SIGTERM, and one in a process session of its own.
std::string stubborn(const Witness& witness) {
  return witness.watch(
      "echo so-far-$((6 * 7)); (trap '' TERM; echo >&9; sleep 300) & (setsid sh -c 'echo >&9; sleep 300' &); sleep "
      "300");
}

TEST(Commands, ShowTheirOutputWhileTheyRun) {
  const ScriptedModel model{runs("echo early-$((6 * 7)); sleep 300")};
  const Sandbox box(model, "bypass");
  Client client = box.connect();
  client.start_turn("Go");
  EXPECT_THAT(json::serialize(client.wait_for_update("tool_call_content_chunk").value()), HasSubstr("early-42"));
}

TEST(P15_BackgroundChildren, AreListedAndCanBeStopped) {
  for (const char* command : {"sleep 300 & echo up", "setsid sleep 300 & echo up",
                              "(sleep 0.2; while echo more; do sleep 0.01; done) & echo up"}) {
    const Witness job;
    const ScriptedModel model{runs(job.watch(command)), says("Started.")};
    const Sandbox box(model, "bypass");
    EXPECT_THAT(box.tenon({"run", "Start it"}), ExitsWith(0));
    EXPECT_THAT(model.request(1).last_result().text, StartsWith("up"));
    EXPECT_FALSE(model.request(1).last_result().failed);

    const json::value jobs = box.tenon_json({"jobs", "--json"});
    ASSERT_EQ(jobs.as_array().size(), 1U) << command;
    const Peek listed = Peek(jobs)[0];
    EXPECT_THAT(listed["command"].text(), HasSubstr("exec 9>"));
    EXPECT_TRUE(job.sees_any());
    EXPECT_THAT(
        box.tenon({"jobs", "stop", std::string(listed["session_id"].text()), json::serialize(listed["id"].value())}),
        ExitsWith(0));
    job.wait_until_gone();
    EXPECT_EQ(box.tenon_json({"jobs", "--json"}), json::array());
  }
}

TEST(Jobs, TheUserTypesIntoACommandAndSendsItToTheBackground) {
  const ScriptedModel model{
      calls("bash", {{"command", "read -p Name: x; echo Hi $x; read x; echo Bye $x; exit 4"}, {"terminal", true}}),
      says("It runs on."), says("So it has.")};
  const Sandbox box(model, "bypass");
  Client client = box.connect();
  client.start_turn("Greet me");
  client.wait_for_update("tool_call_content_chunk");
  const std::string session = client.session();
  EXPECT_THAT(box.tenon({"jobs"}).out, StartsWith(session + "  0  read -p"));
  EXPECT_THAT(box.tenon({"jobs", "output", session, "0"}).out, StartsWith("Name:"));
  EXPECT_THAT(box.tenon({"jobs", "type", session, "0", "Ada"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"jobs", "background"}), ExitsWith(0));
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("Still running as job 1"));
  EXPECT_THAT(box.tenon({"jobs", "background"}).err, HasSubstr("no command is running"));

  const auto following = box.start({"tenon", "jobs", "output", "--follow", session, "1"});
  box.tenon({"jobs", "type", session, "1", "now"});
  const Outcome followed = following->finish();
  EXPECT_THAT(followed.out, AllOf(HasSubstr("Hi Ada\n"), HasSubstr("Bye now\n")));
  EXPECT_THAT(followed.err, HasSubstr("Exit status 4"));
  client.wait_for("word of the end",
                  [](Peek frame) { return serialize(frame.value()).find("Job 1 (") != std::string::npos; });
  client.turn("Is it over?");
  EXPECT_THAT(model.request(2).user_text(), AllOf(HasSubstr("Exit status 4"), HasSubstr("Bye now")));
}

TEST(P17_Orphans, InTheSandboxEndWhenTheDaemonIsKilled) {
  const ScriptedModel model{runs("setsid sleep 300 >held &"), says("Started.")};
  const Sandbox box(model, "auto");
  if (box.tenon({"doctor"}).out.find("ok   sandbox") == std::string::npos) GTEST_SKIP() << "there is no sandbox";
  ASSERT_EQ(::mkfifo((box.project / "held").c_str(), 0600), 0);
  const Fd held(::open((box.project / "held").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  EXPECT_THAT(box.tenon({"run", "Start it"}), ExitsWith(0));
  const json::value jobs = box.tenon_json({"jobs", "--json"});
  EXPECT_TRUE(Peek(jobs)[0]["confined"].is_true()) << model.request(1).last_result().text;

  box.kill_daemon();
  pollfd closed{held.get(), 0};
  EXPECT_EQ(::poll(&closed, 1, 60'000), 1);
}

TEST(P16_PagersAndPrompts, NeverTouchTheUsersTerminal) {
  const ScriptedModel model{runs("echo on-the-$((6 * 7)) >/dev/tty; read x"), says("Done.")};
  const Sandbox box(model, "bypass");
  Shell terminal = box.shell;
  terminal.terminal = true;
  const Outcome outcome = box.start({"tenon", "run", "Go"}, &terminal)->finish();
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.out, Not(HasSubstr("on-the-42")));
}

TEST(P17_Orphans, EndWithAnInterruptAndOtherSessionsLiveOn) {
  const Witness interrupted, other;
  const ScriptedModel model{runs(other.endless()), runs(stubborn(interrupted)), says("Yes?")};
  const Sandbox box(model, "bypass");
  Client neighbour = box.connect(), client = box.connect();
  neighbour.start_turn("Run on");
  other.wait_until_ready();
  client.start_turn("Run too");
  interrupted.wait_until_ready();
  interrupted.wait_until_ready();

  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  interrupted.wait_until_gone();
  EXPECT_TRUE(other.sees_any());
  client.turn("Stop there");
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("so-far-42"));
}

TEST(P17_Orphans, EndWithATimeoutAndEarlierJobsLiveOn) {
  const Witness timed, job;
  const ScriptedModel model{runs(job.watch("sleep 300 & echo up")),
                            calls("bash", {{"command", stubborn(timed)}, {"timeout", 2}}), says("Too slow.")};
  const Sandbox box(model, "bypass");
  EXPECT_THAT(box.connect().turn("Go"), EndsWell());
  timed.wait_until_gone();
  EXPECT_TRUE(job.sees_any());
  EXPECT_THAT(model.request(2).last_result().text, AllOf(HasSubstr("so-far-42"), ContainsRegex("[Tt]imed? ?out")));
}

TEST(P18_HugeOutput, ReachesTheModelAsItsEndsAndCostsLittle) {
  const ScriptedModel model{
      runs("true"), says("Warm."),
      runs("echo START; yes 'a line of the build log' | head -c 2000000000; echo FAILED: t9; exit 3"),
      says("t9 failed.")};
  const Sandbox box(model, "bypass");
  Client client = box.connect();
  client.turn("Warm up");
  const long before = memory_of(box.daemon_pid(), "VmHWM");
  EXPECT_THAT(client.turn("Build"), EndsWell());
  EXPECT_LT(memory_of(box.daemon_pid(), "VmHWM") - before, 50'000);

  const std::string result = model.request(3).last_result().text;
  EXPECT_LT(result.size(), 100'000U);
  EXPECT_THAT(head(result, 100), HasSubstr("START"));
  EXPECT_THAT(tail(result, 500), AllOf(HasSubstr("FAILED: t9"), HasSubstr("3")));
  std::uintmax_t kept = 0;
  for (const auto& entry : fs::recursive_directory_iterator(box.home.path())) {
    if (entry.is_regular_file()) kept += entry.file_size();
  }
  EXPECT_LT(kept, 200'000'000U);
}

using P19_BinaryOutput = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, P19_BinaryOutput, all_formats);

TEST_P(P19_BinaryOutput, StaysTextForTheModelTheStoreAndTheTerminal) {
  const std::string codes = "\x1B[2J\x1B]52;c;aGk=\a";
  const ScriptedModel model{
      runs(R"(printf 'a\0b\xFF\xFE\033[2J\033]52;c;aGk=\007end\n')") + runs("echo '" + codes + "'"),
      thinks("So" + codes) + says("It printed" + codes + " junk."), says("Still here.")};
  const Sandbox box(model, "bypass", GetParam());
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto obeyed = AnyOf(HasSubstr("\x1B[2J"), HasSubstr("\x1B]52"));
  const Outcome outcome = box.start({"tenon", "run", "Print" + codes}, &terminal)->finish();
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("junk."), Not(obeyed)));
  EXPECT_THAT(box.start({"tenon", "sessions"}, &terminal)->finish().out, AllOf(HasSubstr("Print"), Not(obeyed)));
  EXPECT_THAT(model.request(1).results.at(0).text, AllOf(StartsWith("a"), HasSubstr("end"), Not(obeyed)));

  box.kill_daemon();
  EXPECT_EQ(box.tenon({"run", "--continue", "And now?"}).out, "Still here.\n");
  expect_prompt_only_grew(model);
}

using P22_Interrupt = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, P22_Interrupt, all_formats);

TEST_P(P22_Interrupt, GivesEachOfThreeCallsItsOwnResult) {
  const Witness second;
  const ScriptedModel model{
      thinks("Three things.") + runs("echo one") + runs("echo two; " + second.endless()) + runs("touch third"),
      says("Yes?")};
  const Sandbox box(model, "bypass", GetParam());
  Client client = box.connect();
  client.start_turn("Do three things");
  second.wait_until_ready();
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  EXPECT_THAT(client.turn("Wait"), EndsWell());

  const auto results = model.request(1).results;
  ASSERT_THAT(results, SizeIs(3));
  EXPECT_THAT(results[0].text, StartsWith("one"));
  EXPECT_THAT(results[1].text, AllOf(HasSubstr("two"), HasSubstr("may have had effects")));
  EXPECT_THAT(results[2].text, AllOf(ContainsRegex("([Nn]ever|[Nn]ot) (started|run)"), Not(HasSubstr("may have"))));
  EXPECT_FALSE(fs::exists(box.project / "third"));
}

}  // namespace
}  // namespace tenon::test
