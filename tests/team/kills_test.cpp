// kill -9 at random system calls while sub-agents work. WiredDaemon waits for the end of all that they started.
#include "../soak/wired_daemon.hpp"

namespace tenon::test {
namespace {

class TeamKills : public testing::Test {
 protected:
  TeamKills() {
    box.configure({{"undo", {{"wait_ms", 60'000}}}});
    box.shell.env["NOTES"] = notes.path();
    for (const char* name : {"a", "sub/b"}) box.project.write(name, "old\n");
    git("init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first");
  }

  std::string git(const std::string& words) const {
    return Process({"/bin/sh", "-c", "git " + words}, box.shell).finish().out;
  }

  // The ids of those that are whole, or of those that are not.
  std::vector<std::string> worktrees(bool whole) const {
    std::vector<std::string> ids;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(box.home / "worktrees", missing)) {
      if (fs::is_symlink(entry.path() / ".project") == whole) ids.push_back(entry.path().filename());
    }
    return ids;
  }

  void say(const std::string& text, const std::vector<Reply>& steps = {}) {
    EXPECT_THAT(model.turn(*client, text, steps), EndsWell()) << text;
  }

  // Each round has a new session. `check` is told whether the turn got to its end.
  void strike_repeatedly(const std::string& prompt, const std::vector<Reply>& steps,
                         const std::function<bool()>& is_inside, const std::function<void(bool)>& check) {
    std::mt19937 random = seeded_random();
    std::int64_t length = 0;
    int kills = 0, inside = 0, half_made = 0;
    daemon.start();
    for (int round = 0; inside < amount(6, 125) && !HasFailure(); ++round) {
      ASSERT_LT(round, amount(200, 2'500)) << "too few kills land inside";
      SCOPED_TRACE(fmt::format("round {}", round));
      notes.write("runs", "");
      const std::string session = client.emplace(daemon.connect()).new_session();
      bool finished = false;
      const auto taken =
          daemon.kill_at(length == 0 ? INT64_MAX : 1 + static_cast<std::int64_t>(random() % length), [&] {
            say(prompt, steps);
            finished = true;
          });
      length = taken.value_or(length);
      if (!taken) {
        ++kills;
        inside += !finished && is_inside() ? 1 : 0;
        half_made += worktrees(false).empty() ? 0 : 1;
        daemon.start();
        client.emplace(daemon.connect()).attach(session);
        say("Go on");
      }
      EXPECT_THAT(command(box, *client, "/subagents"), Not(HasSubstr("running")));
      check(finished);
      expect_intact_stores(box);
    }
    fmt::print("{} kills among {} steps: {} inside, {} with a worktree half made\n", kills, length, inside, half_made);
  }

  Scratch notes;
  PlannedModel model;
  Sandbox box{model.server, "bypass"};
  WiredDaemon daemon{box};
  std::optional<Client> client;
};

TEST_F(TeamKills, InASubagentsWorktree) {
  const std::vector<Reply> steps{
      calls("agent", {{"prompt", "Renew them"}, {"worktree", true}}),
      runs(R"(setsid sleep 300 >/dev/null & echo new >a; echo new >sub/b; echo ran >>"$NOTES/runs"; kill $!)")};
  const auto check = [&](bool finished) {
    const bool ran = !notes.read("runs").empty();
    EXPECT_THAT(notes.read("runs"), AnyOf("ran\n", finished ? "ran\n" : ""));
    client->call_on_session("_tenon/changes/list");  // It waits for undo's own recovery.
    EXPECT_EQ(box.project.read("a"), box.project.read("sub/b"));
    for (const std::string& id : worktrees(true)) say((ran ? "/worktree merge " : "/worktree discard ") + id);
    EXPECT_THAT(worktrees(true), IsEmpty());
    for (const char* name : {"a", "sub/b"}) {
      EXPECT_EQ(box.project.read(name), ran ? "new\n" : "old\n");
      box.project.write(name, "old\n");
    }
    EXPECT_EQ(git("status -s"), "");
  };
  strike_repeatedly("Delegate", steps, [&] { return !worktrees(true).empty() || !worktrees(false).empty(); }, check);

  say("Once more", steps);
  EXPECT_THAT(worktrees(false), IsEmpty());
  EXPECT_EQ(std::ranges::count(git("worktree list"), '\n'), 1);
}

TEST_F(TeamKills, LeaveNoHalfMadeWorktreeOnceAnotherIsMade) {
  daemon.start();
  client.emplace(daemon.connect()).new_session();
  for (int n = 0; n < 2; ++n) say("/worktree new");
  const std::vector<std::string> ids = worktrees(true);
  ASSERT_THAT(ids, SizeIs(2));
  fs::remove(box.home / "worktrees" / ids[0] / ".project");
  fs::create_directories(box.home / "worktrees/abc/.base");
  say("/worktree new");
  EXPECT_THAT(worktrees(false), IsEmpty());
  EXPECT_THAT(worktrees(true), AllOf(SizeIs(2), Contains(ids[1])));
  EXPECT_THAT(git("worktree list"), AllOf(HasSubstr(ids[1]), Not(HasSubstr(ids[0]))));
}

TEST_F(TeamKills, InThePhasesOfATeam) {
  const auto adds = [](std::string_view word) {
    return runs(fmt::format(R"(echo {0} >>"$NOTES/runs"; echo {0} >>a)", word));
  };
  const std::vector<Reply> steps{adds("coded"), says("Coded."), adds("tested"), says("Tested.")};
  const auto check = [&](bool finished) {
    const std::string whole = "coded\ntested\n", list = command(box, *client, "/subagents");
    EXPECT_THAT(notes.read("runs"), AnyOf(whole, finished ? whole : "coded\n", finished ? whole : ""));
    if (const std::size_t at = list.rfind("- `"); at != npos) {
      say("Resume it", {calls("agent", {{"id", list.substr(at + 3, 8)}, {"prompt", "Report"}}), says("Still here.")});
      EXPECT_THAT(model.server.last_request().last_result().text, StartsWith("Still here."));
    }
    if (box.project.read("a") != "old\n") client->call_on_session("_tenon/changes/undo", {{"uncertain", "include"}});
    EXPECT_EQ(box.project.read("a"), "old\n");
  };
  strike_repeatedly("/team coder,tester Add a line", steps, [&] { return !notes.read("runs").empty(); }, check);
}

}  // namespace
}  // namespace tenon::test
