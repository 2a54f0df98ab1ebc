#include <thread>

#include <poll.h>

#include "../e2e/newer_release.hpp"
#include "../soak/wired_daemon.hpp"
#include "automation.hpp"

namespace tenon::test {
namespace {

using namespace std::chrono;

constexpr sys_days spring = 2030y / March / 31, autumn = 2030y / October / 27;  // Europe's clocks change at 01:00 UTC.

struct Schedules : testing::Test {
  Schedules() { box.shell.env["TZ"] = "Europe/Berlin"; }

  void store_key() const {
    const auto process = box.start({"tenon", "auth", "login", "anthropic"});
    process->type(stored_key);
    process->close_input();
    ASSERT_THAT(process->finish(), ExitsWith(0));
  }

  void set_clock(sys_seconds time) const { daemon.shift_clock(time - floor<seconds>(system_clock::now())); }

  void start_at(sys_seconds time) {
    set_clock(time);
    daemon.start();
  }

  void add(const std::string& when, std::vector<std::string> more = {}) const {
    store_key();
    more.insert(more.begin(), {"cron", "add", when, "job a"});
    ASSERT_THAT(box.tenon(more), ExitsWith(0));
  }

  // As "TIME STATE", oldest first, once none is merely running. Asking has the daemon look at its clock.
  std::vector<std::string> history() const {
    Client client = daemon.connect();
    for (const auto deadline = steady_clock::now() + patience;; std::this_thread::sleep_for(10ms)) {
      std::vector<std::string> runs;
      for (const json::value& run : client.call("_tenon/schedules/runs", {})["runs"].items())
        runs.insert(runs.begin(), fmt::format("{} {}", Peek(run)["due"].text().substr(5), Peek(run)["state"].text()));
      const auto is_running = [](const std::string& run) { return run.ends_with("running"); };
      if (std::ranges::none_of(runs, is_running) || steady_clock::now() > deadline) return runs;
    }
  }

  std::vector<std::string> history_at(sys_seconds time) const {
    set_clock(time);
    return history();
  }

  std::string last_session() const {
    return std::string(Peek(box.tenon_json({"cron", "list", "--json"}))[0]["last"]["sessionId"].text());
  }

  static constexpr std::string_view stored_key = "stored-made-up-key-0123456789";
  PlannedModel model;
  Sandbox box{model.server, "bypass"};
  WiredDaemon daemon{box};
};

TEST_F(Schedules, FireByThemselvesWithTheStoredKeyAndNoOtherVariables) {
  box.shell.env["PRIVATE_TOKEN"] = "made-up-private-value";
  start_at(spring - 24h);
  add("0 12 * * *", {"--mode", "bypass"});
  box.stop_daemon();
  model.plan({runs("echo \"[$PRIVATE_TOKEN] $TZ $PWD\"")});
  start_at(spring - 13h - 2s);
  EXPECT_THAT(model.server.request(1).last_result().text, HasSubstr("[] Europe/Berlin " + box.project.path().native()));
  EXPECT_EQ(model.server.request(0).key, stored_key);
  EXPECT_THAT(history(), ElementsAre("03-30 12:00 CET done"));
  EXPECT_THAT(texts_of(Peek(box.tenon_json({"sessions", "--json"})), "title"), ElementsAre("Schedule 1: job a"));
  EXPECT_THAT(files_holding(box.home, "made-up-private-value"), IsEmpty());
}

TEST_F(Schedules, AreRefusedWithoutAStoredKey) {
  const Outcome outcome = box.tenon({"cron", "add", "@daily", "job a"});
  EXPECT_THAT(outcome, ExitsWith(2));
  EXPECT_THAT(outcome.err, HasSubstr("tenon auth login anthropic"));
  store_key();
  EXPECT_THAT(box.tenon({"cron", "add", "@daily", "Use " + std::string(made_up_key)}).err, HasSubstr("holds a key"));
  EXPECT_THAT(box.tenon({"cron", "add", "@daily", "/undo"}).err, HasSubstr("no task"));
  EXPECT_THAT(box.tenon({"cron", "add", "@daily", std::string(16'001, 'x')}).err, HasSubstr("16,000"));
  EXPECT_THAT(box.tenon({"cron", "add", "@daily", "job a", "--zone", "Berlin"}).err, HasSubstr("no time zone"));
  box.shell.env["HTTPS_PROXY"] = "http://me:made-up@127.0.0.1:9";
  EXPECT_THAT(box.tenon({"cron", "add", "@daily", "job a"}).err, HasSubstr("HTTPS_PROXY"));
  EXPECT_THAT(box.tenon_json({"cron", "list", "--json"}).as_array(), IsEmpty());
}

TEST_F(Schedules, FireOnceAcrossAKillWhenTheClocksGoForward) {
  start_at(spring);
  add("30 2 * * *");
  EXPECT_THAT(history_at(spring + 55min), IsEmpty());
  box.kill_daemon();
  start_at(spring + 1h + 5s);
  EXPECT_THAT(history(), ElementsAre("03-31 03:00 CEST done"));
  box.kill_daemon();
  start_at(spring + 1h + 31min);
  EXPECT_THAT(history(), SizeIs(1));
  EXPECT_THAT(model.server.requests(), SizeIs(1));
}

TEST_F(Schedules, FireOnceAcrossAKillWhenTheClocksGoBack) {
  start_at(autumn);
  add("30 2 * * *");
  EXPECT_THAT(history_at(autumn + 31min), ElementsAre("10-27 02:30 CEST done"));
  box.kill_daemon();
  start_at(autumn + 1h + 20min);
  EXPECT_THAT(history_at(autumn + 1h + 31min), SizeIs(1));
  EXPECT_THAT(history_at(autumn + 25h + 31min), ElementsAre("10-27 02:30 CEST done", "10-28 02:30 CET done"));
  EXPECT_THAT(model.server.requests(), SizeIs(2));
}

TEST_F(Schedules, FireOnceAcrossKillsAtAnyStep) {
  sys_seconds time = spring - 3h;
  start_at(time + 30min);
  add("@hourly", {"--mode", "bypass"});
  int rounds = 0, inside = 0;
  for (std::int64_t step = 1;; step += amount(11, 1)) {
    SCOPED_TRACE(fmt::format("step {}", step));
    const std::size_t asked = model.server.requests().size();
    box.project.write("log", "");
    model.plan({runs("sleep 300 & echo ran >>log")});
    time += 1h;
    const bool survived = daemon.kill_at(step, [&] { history_at(time + 1min); }).has_value();
    if (!survived) daemon.start();
    const bool is_done = history().back().ends_with("done");
    if (!is_done) ASSERT_THAT(history().back(), testing::EndsWith("failed"));
    inside += is_done ? 0 : 1;
    ASSERT_THAT(box.project.read("log"), AnyOf("ran\n", is_done ? "ran\n" : ""));
    ASSERT_EQ(ask_database(box.home / "tenon.db", "SELECT count(*) FROM entries WHERE kind = 'user'"),
              std::to_string(++rounds));
    ASSERT_LE(model.server.requests().size(), asked + 2);
    if (survived) break;
  }
  EXPECT_GT(inside, 0);
  EXPECT_EQ(ask_database(box.home / "tenon.db", "SELECT count(*) FROM sessions"), std::to_string(rounds));
  expect_intact_stores(box);
  fmt::print("{} kills: {} inside\n", rounds - 1, inside);
}

TEST_F(Schedules, KeepEachAcknowledgedChangeAcrossKills) {
  daemon.start();
  store_key();
  const auto stored = [&] { return ask_database(box.home / "tenon.db", "SELECT group_concat(paused) FROM schedules"); };
  const std::array<std::string, 5> states{"", "0", "1", "", ""};
  int kills = 0, inside = 0;
  for (std::int64_t step = 1;; step += amount(5, 1)) {
    std::size_t acknowledged = 0;
    const auto change = [&] {
      Client client = daemon.connect();
      const json::object wish{{"cwd", box.project.path().native()}, {"when", "@yearly"}, {"prompt", "job a"}};
      const std::int64_t id = client.call("_tenon/schedules/add", wish)["schedule"]["id"].integer();
      for (const std::string_view verb : {"pause", "remove"}) {
        ++acknowledged;
        client.call(fmt::format("_tenon/schedules/{}", verb), json::object({{"id", id}}));
      }
      ++acknowledged;
    };
    if (daemon.kill_at(step, change)) break;
    daemon.start();
    ASSERT_THAT(stored(), AnyOf(states.at(acknowledged), states.at(acknowledged + 1))) << step;
    ++kills;
    if (stored().empty()) continue;
    ++inside;
    ASSERT_THAT(box.tenon({"cron", "remove", ask_database(box.home / "tenon.db", "SELECT id FROM schedules")}),
                ExitsWith(0));
  }
  EXPECT_GT(inside, 0);
  fmt::print("{} kills: {} inside\n", kills, inside);
}

TEST_F(Schedules, CatchUpOnceAndFollowAClockThatWasWrong) {
  start_at(spring + 12h + 30min);
  add("@hourly");
  box.stop_daemon();
  start_at(spring + days(400) + 30min);
  EXPECT_THAT(history(), ElementsAre("03-31 15:00 CEST done"));
  EXPECT_THAT(history_at(spring + days(400) - 30min), SizeIs(1));
  EXPECT_THAT(history_at(spring + days(400) + 1min), SizeIs(1));
  EXPECT_THAT(history_at(spring + 20h + 30min), SizeIs(1));
  EXPECT_THAT(history_at(spring + 21h + 1min), ElementsAre(testing::_, "03-31 23:00 CEST done"));
}

TEST_F(Schedules, WaitForAnApprovalAndDoNotOverlap) {
  start_at(spring + 12h + 30min);
  add("@hourly");  // The user's own mode is bypass.
  model.plan({writes("a.txt", "new\n")});
  EXPECT_THAT(history_at(spring + 13h + 1min), ElementsAre("03-31 15:00 CEST needs_you"));
  EXPECT_THAT(history_at(spring + 14h + 1min), ElementsAre(testing::_, "03-31 16:00 CEST skipped"));
  EXPECT_THAT(box.tenon({"cron", "run", "1"}).err, HasSubstr("waits for you"));
  EXPECT_THAT(box.tenon({"cron"}).out, HasSubstr("needs you"));
  EXPECT_FALSE(fs::exists(box.project / "a.txt"));

  Client client = box.attach(last_session());
  client.approve(client.wait_for_approval());
  client.wait_until_shown("agent: Done.");
  EXPECT_THAT(history(), ElementsAre("03-31 15:00 CEST done", "03-31 16:00 CEST skipped"));
  EXPECT_EQ(box.project.read("a.txt"), "new\n");
}

TEST_F(Schedules, ArePausedRunByHandAndRemoved) {
  start_at(spring + 12h + 30min);
  box.project.write("a.txt", "old\n");
  commit_all(box);
  add("@hourly", {"--worktree", "--allow", "Edit(b.txt)"});
  EXPECT_THAT(box.tenon({"cron", "pause", "1"}), ExitsWith(0));
  EXPECT_THAT(history_at(spring + 15h + 30min), IsEmpty());
  EXPECT_THAT(box.tenon({"cron", "resume", "1"}), ExitsWith(0));
  EXPECT_THAT(history(), IsEmpty());

  model.plan({writes("b.txt", "new\n")});
  const Outcome run = box.tenon({"cron", "run", "1"});
  EXPECT_THAT(run, ExitsWith(0));
  EXPECT_THAT(run.out, HasSubstr("Done."));
  EXPECT_THAT(history(), ElementsAre("03-31 17:30 CEST done"));
  EXPECT_THAT(box.tenon({"run", "/worktree"}).out, HasSubstr("1 changed"));
  EXPECT_FALSE(fs::exists(box.project / "b.txt"));

  EXPECT_THAT(box.tenon({"cron", "remove", "1"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"cron", "remove", "1"}).err, HasSubstr("there is no schedule 1"));
  EXPECT_THAT(history_at(spring + 20h), IsEmpty());
}

TEST_F(Schedules, HaveTheirRunHandedOverInAnUpgrade) {
  const NewerRelease newer;
  add("@yearly");
  model.plan({writes("a.txt", "new\n")});
  EXPECT_THAT(box.tenon({"cron", "run", "1", "--background"}), ExitsWith(0));
  Client client = box.attach(last_session());
  client.wait_for_approval();
  newer.tenon(box, {"sessions"});
  client.wait_for("_tenon/daemon/upgraded");
  const Peek approval = client.wait_for_approval();
  EXPECT_THAT(box.tenon({"cron", "run", "1"}).err, HasSubstr("waits for you"));
  client.approve(approval);
  client.wait_until_shown("agent: Done.");
  EXPECT_THAT(history(), ElementsAre(testing::EndsWith("done")));
}

TEST_F(Schedules, SayWhyARunCouldNotStart) {
  add("@yearly");
  fs::remove(box.project.path());
  box.shell.cwd = box.home.path();
  EXPECT_THAT(box.tenon({"cron", "run", "1"}).err, HasSubstr("no longer exists"));
  EXPECT_THAT(box.tenon({"cron", "history", "1"}).out, AllOf(HasSubstr("failed"), HasSubstr("no longer exists")));
}

TEST_F(Schedules, AreBoundedAndSoIsTheirHistory) {
  start_at(spring);
  add("* * * * *");
  model.plan({writes("a.txt", "new\n")});
  for (int minute = 1; minute <= 110; ++minute) history_at(spring + minutes(minute) + 10s);
  EXPECT_EQ(ask_database(box.home / "tenon.db", "SELECT count(*) FROM schedule_runs"), "101");
  EXPECT_THAT(box.tenon({"cron"}).out, HasSubstr("needs you"));  // The run that waits is not dropped.

  Client client = box.connect();
  const json::object another{{"cwd", box.project.path().native()}, {"when", "@yearly"}, {"prompt", "job b"}};
  json::object longest = another;
  longest["prompt"] = std::string(16'001, 'x');
  EXPECT_THAT(client.error_of("_tenon/schedules/add", longest)["message"].text(), HasSubstr("16,000 bytes"));
  longest["prompt"] = std::string(16'000, 'x');
  client.call("_tenon/schedules/add", longest);
  for (int count = 2; count < 100; ++count) client.call("_tenon/schedules/add", another);
  EXPECT_THAT(client.error_of("_tenon/schedules/add", another)["message"].text(), HasSubstr("100 schedules"));
}

TEST_F(Schedules, KeepAnIdleDaemon) {
  box.configure({{"idle_seconds", 1}});
  add("@yearly");
  const Fd ended = watch_process(box.daemon_pid());
  pollfd end{ended.get(), POLLIN};
  EXPECT_EQ(::poll(&end, 1, 2'500), 0);
  EXPECT_THAT(box.tenon({"cron", "remove", "1"}), ExitsWith(0));
  wait_readable({ended.get()}, "the daemon to end");
}

TEST_F(Schedules, HaveACommandInEveryClient) {
  store_key();
  Client client = box.connect();
  client.new_session({{"deny", "Bash(make *)"}, {"allow", "Bash(ls *)"}});
  const auto answer = [&](std::string_view text) {
    return std::string(prompt(client, text)["_meta"]["tenon"]["answer"].text());
  };
  EXPECT_THAT(answer("/cron"), HasSubstr("no schedules"));
  EXPECT_THAT(answer("/cron add --zone Asia/Tokyo --allow 'Bash(npm test *)' 30 9 * * mon-fri job a"),
              AllOf(HasSubstr("09:30 JST"), HasSubstr("--allow 'Bash(npm test *)' --deny 'Bash(make *)' --mode ask"),
                    Not(HasSubstr("ls *"))));
  for (const char* when : {"0 0 9 * * *", "0 0 9 * * ?", "0 0 9 * * fri"}) {
    const json::array text(1, json::object{{"type", "text"}, {"text", fmt::format("/cron add {} job a", when)}});
    const Peek error = client.error_of("session/prompt", {{"sessionId", client.session()}, {"prompt", text}});
    EXPECT_THAT(error["message"].text(), HasSubstr("none for seconds")) << when;
  }
  EXPECT_THAT(answer("/cron run 1"), HasSubstr("It runs in session"));
  EXPECT_EQ(job_of(model.server.request(0)), "job a");
  EXPECT_THAT(command(box, client, "/cron add @daily job b"), HasSubstr("takes a person"));
  EXPECT_THAT(answer("/cron remove 1"), HasSubstr("removed"));
}

TEST_F(Schedules, TheModelMustAskEvenInBypass) {
  store_key();
  const auto tool = [](const json::object& arguments) {
    return calls("call_tool", {{"name", "schedule"}, {"arguments", arguments}});
  };
  const Reply adds = tool({{"action", "add"}, {"when", "@daily"}, {"prompt", "job a\nand more"}, {"mode", "auto"}});
  const auto count = [&] { return box.tenon_json({"cron", "list", "--json"}).as_array().size(); };
  model.plan({adds});
  EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
  EXPECT_THAT(model.server.last_request().last_result().text, HasSubstr("cannot be asked"));

  Client client = box.connect();
  model.turn(client, "Go", {tool({{"action", "add"}, {"when", "@daily"}, {"prompt", "job a\x1B]0;unseen\a"}})});
  EXPECT_THAT(model.server.last_request().last_result().text, HasSubstr("control characters"));
  const auto answer = [&](const Reply& call, std::string_view choice) {
    model.plan({call});
    client.start_turn("Go");
    const Peek question = client.wait_for_approval();
    EXPECT_THAT(serialize(question.value()), AllOf(HasSubstr("--mode auto"), HasSubstr("and more")));
    client.choose(question, choice);
    EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
    return count();
  };
  EXPECT_EQ(answer(adds, "reject"), 0U);
  EXPECT_EQ(answer(adds, "allow"), 1U);
  EXPECT_EQ(answer(tool({{"action", "remove"}, {"id", 1}}), "reject"), 1U);
  EXPECT_EQ(answer(tool({{"action", "remove"}, {"id", 1}}), "allow"), 0U);
}

}  // namespace
}  // namespace tenon::test
