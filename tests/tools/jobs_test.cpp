#include "tools/shell/jobs.hpp"

#include <future>

#include "fixture.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {
namespace {

using ::testing::EndsWith;
using ::testing::IsEmpty;
using ::testing::StartsWith;

struct Reports {
  std::string next_report() {
    std::unique_lock lock(mutex);
    if (!arrived.wait_for(lock, patience, [&] { return taken < reports.size(); })) return "none came";
    return reports[taken++];
  }

  std::mutex mutex;
  std::condition_variable arrived;
  std::vector<std::string> reports;
  std::size_t taken = 0;
};

struct Jobs : Reports, ToolTest {
  Jobs() {
    runner.configure({{"PATH", "/usr/bin:/bin"}}, 022);
    runner.on_job_end = [this](std::string report) {
      const std::scoped_lock lock(mutex);
      reports.push_back(std::move(report));
      arrived.notify_all();
    };
  }

  std::string start(const std::string& command, bool terminal = false) {
    return ok("bash", {{"command", command}, {"background", true}, {"terminal", terminal}});
  }
  std::string type(const std::string& text, const std::string& until) {
    return ok("job", {{"id", 1}, {"input", text}, {"until", until}});
  }
  tools::Jobs& table() { return *runner.job_table(); }
};

TEST_F(Jobs, GiveEachPieceOfOutputOnce) {
  EXPECT_EQ(ok("job", {}), "There are no jobs.");
  EXPECT_THAT(start("while read x; do echo got-$x; done; exit 3"), HasSubstr("Still running as job 1"));
  EXPECT_EQ(type("a\n", "got-a"), "got-a\n[Job 1 is running]");
  EXPECT_EQ(ok("job", {{"id", 1}}), "[No new output]\n[Job 1 is running]");
  EXPECT_THAT(ok("job", {}), AllOf(StartsWith("Job 1 (while read"), EndsWith("is running\n")));
  EXPECT_EQ(ok("job", {{"id", 1}, {"input", "b\n\x04"}, {"wait", 60}}), "got-b\n[Job 1 is over. Exit status 3]");
  EXPECT_THAT(type("c\n", ""), HasSubstr("Nothing was typed"));
  EXPECT_EQ(table().read(1, 0, {}).text, "got-a\ngot-b\n");
  EXPECT_THAT(runner.jobs(), IsEmpty());
}

TEST_F(Jobs, ReportOnlyTheEndsThatTheModelHasNotSeen) {
  for (int n = 0; n < 4; ++n) start("read x; echo last words; exit 2");
  ok("job", {{"id", 1}, {"input", "\n"}, {"wait", 60}});
  ok("job", {{"id", 2}, {"stop", true}});
  table().type(3, "\n");
  EXPECT_THAT(next_report(), AllOf(StartsWith("Job 3 "), HasSubstr("Exit status 2"), EndsWith("\nlast words\n")));
  runner.stop_job(4);
  EXPECT_THAT(next_report(), AllOf(StartsWith("Job 4 "), EndsWith("is stopped.")));
}

TEST_F(Jobs, AreNotWaitedForWhatTheySaidAtOnce) {
  start("echo ready; sleep 600");
  EXPECT_THAT(ok("job", {{"id", 1}, {"until", "ready"}, {"wait", 600}}), EndsWith("[Job 1 is running]"));
}

TEST_F(Jobs, KeepOnlyTheLatestOutput) {
  start("read x; yes 123456789 | head -c 3000000; echo END");
  EXPECT_THAT(ok("job", {{"id", 1}, {"input", "\n"}, {"wait", 60}}),
              AllOf(HasSubstr("earlier bytes were not kept"), HasSubstr("END\n")));
  EXPECT_LT(table().read(1, 0, {}).text.size(), 600'000);
}

TEST_F(Jobs, HaveATerminalWhenAsked) {
  start(R"(read x; test -t 0 -a -t 1 && read -s -p "Word? " y </dev/tty; echo "${#y} letters"; sleep 300)", true);
  EXPECT_THAT(type("go\n", "Word? "), HasSubstr("Word? "));
  EXPECT_THAT(type("hush\n", "letters"), AllOf(HasSubstr("4 letters"), Not(HasSubstr("hush"))));
  EXPECT_THAT(ok("job", {{"id", 1}, {"input", "\x03"}, {"wait", 60}}), HasSubstr("is over"));
  EXPECT_THAT(ok("bash", {{"command", "seq 5000; stty size"}, {"terminal", true}}),
              EndsWith("\n5000\n40 120\n[Exit status 0]"));
}

TEST_F(Jobs, ARunningCommandTakesInputAndGoesToTheBackground) {
  EXPECT_THROW(table().send_to_background(), NotFound);
  bool typed = false;
  host.on_output = [&](const std::string& all) {
    if (!std::exchange(typed, true)) table().type(tools::Jobs::foreground, "Ada\n");
    if (all.find("Hi Ada") != std::string::npos) table().send_to_background();
  };
  EXPECT_THAT(ok("bash", {{"command", "read -p Name: x; echo Hi $x; read x; echo Bye"}, {"terminal", true}}),
              AllOf(HasSubstr("Hi Ada"), HasSubstr("The user sent it"), HasSubstr("job 1")));
  EXPECT_THAT(ok("job", {{"id", 1}, {"input", "\n"}, {"wait", 60}}), EndsWith("Bye\n[Job 1 is over. Exit status 0]"));
}

TEST_F(Jobs, AnInterruptEndsTheWaitAndNotTheJob) {
  start("sleep 300");
  auto waiting = std::async(std::launch::async, [&] { return call("job", {{"id", 1}, {"wait", 600}}); });
  stop.request_stop();
  EXPECT_THAT(text(waiting.get(), ToolStatus::cancelled), EndsWith("[Job 1 is running]"));
}

TEST_F(Jobs, SayWhatIsWrongWithACall) {
  ok("bash", {{"command", "sleep 300 &"}});
  start("sleep 300");
  EXPECT_THAT(fails("job", {{"id", 7}}), AllOf(HasSubstr("no job 7"), HasSubstr("Job 1 (sleep")));
  EXPECT_THAT(fails("job", {{"stop", true}}), HasSubstr("id is missing"));
  EXPECT_THAT(fails("job", {{"id", 1}, {"input", "a"}}), HasSubstr("takes no input"));
  EXPECT_THAT(fails("job", {{"id", 2}, {"input", std::string(5000, 'a')}}), HasSubstr("at most 4000"));
  EXPECT_THROW(for (int n = 0; n < 1000; ++n) table().type(2, std::string(4000, 'a')), Error);
}

TEST_F(Jobs, OnlyTypingNeedsPermission) {
  EXPECT_EQ(prepare("job", {{"id", 1}, {"stop", true}, {"input", ""}}).intent.kind, ToolKind::other);
  const tools::Intent typing = prepare("job", {{"id", 2}, {"input", "y\n"}}).intent;
  EXPECT_EQ(typing.kind, ToolKind::execute);
  EXPECT_EQ(typing.job, 2);
}

}  // namespace
}  // namespace tenon::test
