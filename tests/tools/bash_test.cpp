#include "tools/shell/bash.hpp"

#include <csignal>
#include <cstring>
#include <future>
#include <sstream>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "fixture.hpp"
#include "protocol/types/text.hpp"

namespace tenon::test {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// Waits for any process to exit, whoever its parent is.
bool exits(pid_t pid) {
  const Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  pollfd exit{process.get(), POLLIN};
  return process ? ::poll(&exit, 1, 30'000) == 1 : errno == ESRCH;
}

bool exists(pid_t pid) { return ::kill(pid, 0) == 0; }

// Starts children that are hard to end, and lists their pids in the file "pids".
constexpr std::string_view stubborn_children = R"(
  mkfifo up
  bash -c 'trap "" TERM; echo $$ >>pids; echo >up; while :; do sleep 300; done' & read <up
  mkfifo up2
  setsid bash -c 'echo $$ >>pids; echo >up2; exec sleep 300' & read <up2
  (setsid sleep 300 & echo $! >>pids)
  sleep 300 & echo $! >>pids; kill -STOP $!
  echo $$ >>pids
)";

struct ShellTest : ToolTest {
  ShellTest() { configure({}); }

  void configure(Environment more, mode_t umask = 022) {
    more.insert({{"PATH", "/usr/bin:/bin"}, {"HOME", dir.path()}, {"GIT_CONFIG_NOSYSTEM", "1"}});
    runner.configure(std::move(more), umask);
  }

  std::string bash(const std::string& command) { return ok("bash", {{"command", command}}); }
  std::string bash_fails(const std::string& command) { return fails("bash", {{"command", command}}); }

  // Runs a command, and interrupts it when it has printed "ready".
  std::string interrupt(const std::string& command) {
    host.on_output = [&](const std::string& all) {
      if (all.find("ready") != std::string::npos) stop.request_stop();
    };
    return text(call("bash", {{"command", command}}), ToolStatus::cancelled);
  }

  std::vector<pid_t> pids() const {
    std::istringstream lines(dir.read("pids"));
    return {std::istream_iterator<pid_t>(lines), {}};
  }

  void expect_children_gone() const {
    EXPECT_EQ(pids().size(), 5);
    for (const pid_t pid : pids()) EXPECT_FALSE(exists(pid)) << pid;
  }

  void expect_children_to_exit() const {
    EXPECT_EQ(pids().size(), 5);
    for (const pid_t pid : pids()) EXPECT_TRUE(exits(pid)) << pid;
  }
};

using Bash = ShellTest;

TEST_F(Bash, GivesOutputInOrderAndStatus) {
  EXPECT_EQ(bash("echo a; echo b >&2; printf c"), "a\nb\nc\n[Exit status 0]");
  EXPECT_EQ(bash_fails("exit 3"), "[Exit status 3]");
  EXPECT_THAT(bash_fails("kill -KILL $$"), HasSubstr("signal 9"));
  EXPECT_THAT(bash_fails("--version"), HasSubstr("command not found"));
  EXPECT_THAT(runner.jobs(), IsEmpty());
}

TEST_F(Bash, StartsAfreshInTheRightFolder) {
  dir.write("a b/f", "");
  bash("cd 'a b'; export KEPT=1");
  EXPECT_THAT(bash("echo $PWD $KEPT"), StartsWith(dir.path().string() + "\n"));
  EXPECT_THAT(ok("bash", {{"command", "ls"}, {"workdir", "a b"}}), StartsWith("f\n"));
  EXPECT_THAT(fails("bash", {{"command", "touch ran"}, {"workdir", "none"}}), HasSubstr("none: No such file"));
  EXPECT_FALSE(fs::exists(dir / "ran"));
}

TEST_F(Bash, DeclaresWhatItRuns) {
  const auto intent = prepare("bash", {{"command", "make\nmake test"}, {"workdir", "src"}}).intent;
  EXPECT_EQ(intent.kind, ToolKind::execute);
  EXPECT_EQ(intent.command, "make\nmake test");
  EXPECT_THAT(intent.paths, ElementsAre("src"));
}

TEST_F(Bash, RefusesWhatCannotRun) {
  EXPECT_THAT(bash_fails(" \n"), HasSubstr("empty"));
  EXPECT_THAT(bash_fails(std::string("echo a\0b", 8)), HasSubstr("NUL"));
  EXPECT_THAT(bash_fails("echo " + std::string(200'000, 'x')), HasSubstr("limit is 128000"));
  EXPECT_THAT(bash("wc -c <<<" + std::string(127'000, 'x')), StartsWith("127001\n"));
  EXPECT_THAT(fails("bash", {{"command", "true"}, {"timeout", -1}}), HasSubstr("timeout"));
}

TEST_F(Bash, ReadsPlainMillisecondsAsSuch) {
  const std::map<double, double> limits{{0, 120},     {0.5, 0.5},     {3000, 3000}, {5000, 5},
                                        {7200, 3600}, {120'000, 120}, {1e300, 3600}};
  for (const auto& [given, seconds] : limits)
    EXPECT_EQ(std::chrono::duration<double>(tools::time_limit(given)).count(), seconds);
}

TEST_F(Bash, ShowsOutputWhileItRuns) {
  ASSERT_EQ(::mkfifo((dir / "go").c_str(), 0600), 0);
  const Fd go(::open((dir / "go").c_str(), O_RDWR | O_CLOEXEC));
  host.on_output = [&](const std::string&) { EXPECT_TRUE(write_all(go.get(), "\n")); };
  bash("echo one; read <go; echo two; read <go; echo three");
  EXPECT_EQ(host.shown(), "one\ntwo\nthree\n");
}

TEST_F(Bash, InheritsNoDescriptorsOrSignalSettings) {
  const Fd stray(::open("/dev/null", O_RDONLY));
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  EXPECT_EQ(bash("ls /proc/$$/fd; yes | head -1; grep SigBlk /proc/self/status"),
            "0\n1\n2\ny\nSigBlk:\t0000000000000000\n[Exit status 0]");
  std::signal(SIGPIPE, before);
}

TEST_F(Bash, RunsSideBySide) {
  std::vector<std::future<std::string>> results(8);
  for (int n = 0; n < 8; ++n)
    results[n] = std::async(std::launch::async, [=, this] { return bash(fmt::format("echo {}", n)); });
  for (int n = 0; n < 8; ++n) EXPECT_EQ(results[n].get(), fmt::format("{}\n[Exit status 0]", n));
}

TEST_F(Bash, LeaksNoDescriptors) {
  const auto open = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  bash("true");
  const auto before = open();
  for (int n = 0; n < 20; ++n) bash("true");
  EXPECT_EQ(open(), before);
}

TEST_F(Bash, SaysWhenTheRunnerCannotStart) {
  tools::Runner missing(dir / "none");
  tools::Context broken{workspace, missing, host};
  EXPECT_THAT(text(prepare("bash", {{"command", "true"}}).run(broken), ToolStatus::failed), HasSubstr("cannot start"));
}

using P15_BackgroundChildren = ShellTest;

TEST_F(P15_BackgroundChildren, AreListedAndCanBeStopped) {
  for (const std::string child : {"sleep 300", "yes", "setsid sleep 300", "nohup sleep 300 >/dev/null 2>&1"}) {
    const std::string command = "echo up; " + child + " & echo $! >pids";
    EXPECT_THAT(bash(command), AllOf(StartsWith("up\n"), HasSubstr("[Exit status 0]"), HasSubstr("Still running")));
    const auto jobs = runner.jobs();
    ASSERT_EQ(jobs.size(), 1);
    EXPECT_EQ(jobs[0].command, command);
    EXPECT_TRUE(exists(pids().at(0)));
    EXPECT_TRUE(runner.stop_job(jobs[0].id));
    EXPECT_TRUE(exits(pids().at(0)));
    EXPECT_FALSE(runner.stop_job(jobs[0].id));
  }
}

TEST_F(P15_BackgroundChildren, CanBeStoppedByTheModel) {
  EXPECT_THAT(bash(std::string(stubborn_children)), AllOf(HasSubstr("Still running as job 1"), HasSubstr("sleep")));
  EXPECT_THAT(ok("job", {{"id", 1}, {"stop", true}}), EndsWith("[Job 1 is stopped]"));
  expect_children_gone();
  EXPECT_THAT(runner.jobs(), IsEmpty());
}

TEST_F(P15_BackgroundChildren, MayKeepPrinting) {
  const std::string command = "mkfifo go; echo first; read <go; head -c 1000000 /dev/zero && echo done >go";
  EXPECT_THAT(ok("bash", {{"command", command}, {"background", true}}), HasSubstr("Still running as job 1"));
  EXPECT_THAT(bash("until [ -p go ]; do sleep 0.01; done; echo >go; cat go"), StartsWith("done\n"));
}

TEST_F(P15_BackgroundChildren, AJobThatFailsAtOnceSaysSo) {
  EXPECT_EQ(fails("bash", {{"command", "echo port in use; exit 2"}, {"background", true}}),
            "port in use\n[Exit status 2]");
  EXPECT_THAT(runner.jobs(), IsEmpty());
}

using P16_PagersAndPrompts = ShellTest;

TEST_F(P16_PagersAndPrompts, NothingWaitsForTheUser) {
  dir.write(".gitconfig",
            "[user]\nname=T\nemail=t@example.com\n[core]\naskPass=sleep 300\n[sequence]\neditor=sleep 300 #\n");
  configure({{"PAGER", "less"}, {"EDITOR", "vi"}, {"GIT_EDITOR", "sleep 300 #"}, {"GPG_TTY", "/dev/pts/99"}});
  EXPECT_THAT(bash("git init -q; git commit -q --allow-empty -m first; git --paginate log"), HasSubstr("first"));
  EXPECT_THAT(bash_fails("git add .gitconfig; git commit"), HasSubstr("empty commit message"));
  bash("git commit -qm second; git rebase -i HEAD~1");
  EXPECT_THAT(bash_fails("echo url=https://example.invalid | git credential fill"), HasSubstr("prompts disabled"));
  EXPECT_EQ(bash_fails("read x"), "[Exit status 1]");
  EXPECT_THAT(bash_fails("echo hi >/dev/tty"), HasSubstr("/dev/tty: No such device"));
  EXPECT_EQ(bash_fails("printf %s $GPG_TTY; $EDITOR file"), "[Exit status 1]");
}

using P17_Orphans = ShellTest;

TEST_F(P17_Orphans, EndOnInterruptWhileOthersLiveOn) {
  ToolSession other(dir.path());
  const pid_t theirs = std::stoi(other.ok("bash", {{"command", "sleep 300 & echo $!"}}));
  const pid_t earlier = std::stoi(bash("setsid sleep 300 & echo $!"));
  EXPECT_THAT(interrupt(std::string(stubborn_children) + "echo ready; sleep 300"),
              AllOf(HasSubstr("ready\n"), HasSubstr("may have had effects")));
  expect_children_gone();
  EXPECT_TRUE(exists(theirs));
  EXPECT_TRUE(exists(earlier));
}

TEST_F(P17_Orphans, EndOnTimeout) {
  const std::string command = std::string(stubborn_children) + "echo so far; sleep 300";
  EXPECT_THAT(fails("bash", {{"command", command}, {"timeout", 2}}),
              AllOf(HasSubstr("so far\n"), HasSubstr("Timed out after 2 s")));
  expect_children_gone();
}

TEST_F(P17_Orphans, MayCleanUpFirst) {
  EXPECT_THAT(interrupt("trap 'echo cleaned; exit' TERM; echo ready; while :; do sleep 0.1; done"),
              HasSubstr("cleaned\n"));
}

TEST_F(P17_Orphans, CannotOutrunTheEndByForking) {
  // Each generation starts the next and exits. They all hold the pipe, so it closes when the last is gone.
  ASSERT_EQ(::mkfifo((dir / "held").c_str(), 0600), 0);
  const Fd held(::open((dir / "held").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  dir.write("hop", "[ $1 -gt 0 ] && sh hop $(($1 - 1)) &");
  interrupt("trap '' TERM; setsid sh hop 20000 3>held; echo ready; sleep 300");
  char byte = 0;
  EXPECT_EQ(::read(held.get(), &byte, 1), 0);
}

TEST_F(P17_Orphans, EndWithTheirSession) {
  ToolSession(dir.path()).ok("bash", {{"command", stubborn_children}});
  expect_children_to_exit();
}

TEST_F(P17_Orphans, EndWhenTheDaemonIsKilled) {
  const pid_t daemon = ::fork();
  if (daemon == 0) {
    bash(std::string(stubborn_children));
    ::raise(SIGKILL);
  }
  ASSERT_EQ(::waitpid(daemon, nullptr, 0), daemon);
  expect_children_to_exit();
}

TEST_F(P17_Orphans, EndWhenTheirSupervisorIsKilled) {
  const pid_t earlier = std::stoi(bash("sleep 300 & echo $!"));
  EXPECT_THAT(bash_fails(std::string(stubborn_children) + "kill -KILL $PPID; sleep 300"), HasSubstr("was killed"));
  expect_children_gone();
  EXPECT_TRUE(exists(earlier));
  bash("true");
}

TEST_F(P17_Orphans, EndWhenTheRunnerIsKilled) {
  const std::string find_runner = "read -r _ _ _ runner _ </proc/$PPID/stat; ";
  EXPECT_THAT(bash_fails(std::string(stubborn_children) + find_runner + "kill -KILL $runner; sleep 300"),
              HasSubstr("was killed"));
  expect_children_gone();
  bash(find_runner + "kill -STOP $runner");
  bash("kill -STOP $PPID");
}

using P18_HugeOutput = ShellTest;

TEST_F(P18_HugeOutput, KeepsBothEndsInLittleMemory) {
  const auto peak_kb = [] {
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const auto before = peak_kb();
  const std::string result = bash_fails("echo START; yes 123456789 | head -c 2000000000; echo 'FAILED: t9'; exit 1");
  EXPECT_LT(peak_kb() - before, 50'000);
  EXPECT_THAT(result, AllOf(StartsWith("START\n123456789\n"), EndsWith("123456789\nFAILED: t9\n[Exit status 1]")));
  EXPECT_LT(result.size(), context.output_limit + 200);
  const std::size_t note = result.find('[');
  const std::size_t shown = result.rfind('[') - (result.find('\n', note) + 1 - note);
  EXPECT_EQ(std::stoull(result.substr(note + 1)) + shown, 2'000'000'017);
  EXPECT_LT(host.shown().size(), 1'100'000);
}

TEST_F(P18_HugeOutput, AFloodStillTimesOut) {
  EXPECT_THAT(fails("bash", {{"command", "yes"}, {"timeout", 0.1}}), HasSubstr("Timed out"));
}

TEST_F(P18_HugeOutput, ProgressBarsShrink) {
  EXPECT_EQ(bash(R"(printf 'a\r\n'; printf '\r\e[K%d%%' {1..100}; printf '\r   \r\nb\rc\r\n')"),
            "a\n1%\n[98 redraws of this line left out]\n100%\nb\nc\n[Exit status 0]");
}

using P19_BinaryOutput = ShellTest;

TEST_F(P19_BinaryOutput, BecomesHarmlessText) {
  EXPECT_EQ(bash(R"(printf 'a\0b\xFF\xFE\e[2J\e]52;c;aGk=\a.')"), "ab\uFFFD\uFFFD.\n[Exit status 0]");
  EXPECT_EQ(host.shown(), "ab\uFFFD\uFFFD.");
  EXPECT_THAT(bash("head -c 100 /dev/zero"), HasSubstr("100 unprintable bytes"));
}

using P20_WhoseEnvironment = ShellTest;

TEST_F(P20_WhoseEnvironment, CommandsGetTheSessions) {
  dir.write("bin/mine", "#!/bin/sh\necho mine\n");
  fs::permissions(dir / "bin/mine", fs::perms::owner_all);
  ::setenv("ONLY_A", "1", 1);
  configure({{"WHO", "b"}, {"RAW", "\xFF=\n"}, {"PATH", (dir / "bin").string() + ":/usr/bin:/bin"}}, 077);
  EXPECT_EQ(bash(R"(echo $WHO$ONLY_A; mine; umask; printf %s "$RAW" >raw)"), "b\nmine\n0077\n[Exit status 0]");
  EXPECT_EQ(dir.read("raw"), "\xFF=\n");
  ::unsetenv("ONLY_A");

  configure({}, 002);
  EXPECT_EQ(bash("echo $WHO; umask"), "\n0002\n[Exit status 0]");
}

TEST_F(P20_WhoseEnvironment, MayBeLarge) {
  Environment large;
  for (int n = 0; n < 8; ++n) large[fmt::format("V{}", n)] = std::string(100'000, 'x');
  configure(large);
  EXPECT_THAT(bash("echo ${#V0} ${#V7}"), StartsWith("100000 100000\n"));
}

TEST_F(P20_WhoseEnvironment, ChoosesTheShellButTheProjectCannot) {
  const Scratch programs;
  for (const Scratch* folder : {&programs, &std::as_const(dir)}) {
    folder->write("bash", "#!/bin/sh\necho other shell\n");
    fs::permissions(*folder / "bash", fs::perms::owner_all);
  }
  configure({{"PATH", programs.path()}});
  EXPECT_THAT(bash("echo hi"), StartsWith("other shell\n"));
  configure({{"PATH", ".::" + fs::relative(dir.path()).string() + ':' + dir.path().string()}});
  EXPECT_THAT(bash("echo hi"), StartsWith("hi\n"));
}

}  // namespace
}  // namespace tenon::test
