#include "team.hpp"
#include "undo.hpp"

namespace tenon::test {
namespace {

struct Worktrees : TeamTest {
  Worktrees() {
    box.project.write("a.txt", numbered_lines(20));
    box.project.write("gone.txt", "x\n");
    box.project.write("dos.txt", "one\r\ntwo\r\n");
    box.project.write(".gitignore", "node_modules/\n");
    box.project.write(".gitattributes", "* text=auto\n");
    box.project.write("node_modules/lib.js", "installed\n");
    git("init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first");
  }

  std::string git(const std::string& words) const {
    return Process({"/bin/sh", "-c", "git " + words}, box.shell).finish().out;
  }

  int worktrees() const { return static_cast<int>(std::ranges::count(git("worktree list"), '\n')) - 1; }

  // What a test of the project would do.
  void check_for(const std::string& word) {
    box.project.write("Makefile",
                      "all:\n\ttouch built\ntest:\n\t@grep -q " + word + " answer || { echo WRONG; false; }\n");
  }
};

TEST_F(Worktrees, StartAsTheProjectIsAndComeBackAsOneChangeBesideTheUsers) {
  box.project.write("new.txt", "uncommitted\n");
  cast.add("MAIN", {delegates("CHILD", {{"worktree", true}}), says("Done.")});
  cast.add("CHILD", {runs("cat new.txt node_modules/lib.js; git status -s new.txt; sed -i 's/line 2\\./mine/' a.txt; "
                          "rm gone.txt; sed -i s/two/2/ dos.txt; printf '\\0\\377' >run; chmod +x run"),
                     holds() + says("Changed.")});
  Client client = box.connect();
  client.start_turn("MAIN");
  cast.model.wait_for_holds(1);
  EXPECT_THAT(cast.model.last_request().last_result().text, StartsWith("uncommitted\ninstalled\n?? new.txt"));
  EXPECT_EQ(box.project.read("a.txt"), numbered_lines(20));
  box.project.write("a.txt", numbered_lines(20, {{19, "the user's"}}));
  const Tree before = tree_of(box.project.path() / "node_modules");
  cast.model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());

  EXPECT_EQ(box.project.read("a.txt"), numbered_lines(20, {{2, "mine"}, {19, "the user's"}}));
  EXPECT_EQ(box.project.read("dos.txt"), "one\r\n2\r\n");
  EXPECT_EQ(box.project.read("run"), std::string("\0\377", 2));
  EXPECT_EQ(::access((box.project / "run").c_str(), X_OK), 0);
  EXPECT_EQ(worktrees(), 0);
  EXPECT_EQ(tree_of(box.project.path() / "node_modules"), before);
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(git("status -s"), " M a.txt\n?? new.txt\n");
  EXPECT_EQ(box.project.read("a.txt"), numbered_lines(20, {{19, "the user's"}}));
}

TEST_F(Worktrees, AreKeptWhenAChangeIsInTheWayAndMergedLater) {
  cast.add("MAIN", {delegates("CHILD", {{"worktree", true}}), says("Oh.")});
  cast.add("CHILD", {runs("sed -i 's/line 2\\./mine/' a.txt; echo >other"), holds() + says("Changed.")});
  Client client = box.connect();
  client.start_turn("MAIN");
  cast.model.wait_for_holds(1);
  box.project.write("a.txt", numbered_lines(20, {{2, "the user's"}}));
  cast.model.release();
  client.wait_for_turn_end();
  EXPECT_THAT(cast.model.last_request().last_result().text, HasSubstr("a.txt:2 has changed in the project too"));
  EXPECT_FALSE(fs::exists(box.project / "other"));

  const std::string id = command(box, client, "/worktree").substr(3, 8);
  EXPECT_THAT(command(box, client, "/worktree diff " + id), HasSubstr("+mine"));
  git("checkout a.txt");
  EXPECT_THAT(client.turn("/worktree merge " + id), EndsWell());
  EXPECT_EQ(box.project.read("a.txt"), numbered_lines(20, {{2, "mine"}}));
  EXPECT_EQ(worktrees(), 0);
}

TEST_F(Worktrees, AreKeptWhenTheyAreMergedWhileASubagentWorksInThem) {
  cast.add("MAIN", {delegates("CHILD", {{"worktree", true}, {"background", true}}), says("Waiting.")});
  cast.add("CHILD", {writes("half", "1\n"), holds()});
  Client client = box.connect();
  client.start_turn("MAIN");
  client.wait_until_shown("agent: Waiting.");
  cast.model.wait_for_holds(1);
  command(box, client, "/worktree merge " + command(box, client, "/worktree").substr(3, 8));
  EXPECT_EQ(box.project.read("half"), "1\n");
  EXPECT_EQ(worktrees(), 1);
  EXPECT_THAT(box.tenon({"delete", client.session()}), ExitsWith(0));
}

TEST_F(Worktrees, KeepTheProjectsRulesAndHoldNothingThatIsDenied) {
  box.project.write("secret.txt", "made-up secret\n");
  box.tenon({"permissions", "deny", "Bash(touch *)"});
  box.tenon({"permissions", "deny", "Read(/" + (box.project / "secret.txt").string() + ")"});
  cast.add("MAIN", {delegates("CHILD", {{"worktree", true}}), says("Done.")});
  cast.add("CHILD", {runs("touch made") + reads("secret.txt"), says("Could not.")});
  box.connect().turn("MAIN");
  const auto results = cast.requests_of("CHILD").back().results;
  EXPECT_THAT(results[0].text, HasSubstr("deny rule"));
  EXPECT_THAT(results[1].text, Not(HasSubstr("made-up secret")));
  EXPECT_EQ(box.project.read("secret.txt"), "made-up secret\n");
}

TEST_F(Worktrees, AreNoWayRoundARuleAboutTheProjectsOwnFiles) {
  box.project.write("secret.txt", "made-up secret\n");
  box.tenon({"permissions", "deny", "Read(./secret.txt)"});
  cast.add("MAIN", {delegates("CHILD", {{"worktree", true}}), says("Done.")});
  cast.add("CHILD", {reads((box.project / "secret.txt").string()), says("Could not.")});
  box.connect().turn("MAIN");
  EXPECT_THAT(cast.requests_of("CHILD").back().last_result().text, HasSubstr("deny rule"));
}

TEST_F(Worktrees, HaveASandboxThatHidesTheProjectsOwnSecrets) {
  box.project.write(".gitignore", "node_modules/\n.env\n");
  box.project.write(".env", "made-up secret\n");
  // The sandbox has a /tmp of its own, where it would not see the project at all.
  const json::array shown(1, json::value(box.project.path().string()));
  box.configure({{"mode", "auto"}, {"sandbox", json::object{{"writable", shown}}}});
  cast.add("MAIN", {delegates("CHILD", {{"worktree", true}}), says("Done.")});
  cast.add("CHILD", {runs("cd \"$(readlink node_modules)/..\" && cat dos.txt .e*"), says("Could not.")});
  EXPECT_THAT(box.tenon({"run", "MAIN"}), ExitsWith(0));
  EXPECT_THAT(cast.requests_of("CHILD").back().last_result().text,
              AllOf(HasSubstr("two"), Not(HasSubstr("made-up secret"))));
}

TEST_F(Worktrees, ASessionWorksInOneAndItsMergeIsApprovedAndUndoneInTheProject) {
  cast.add("MAIN", {writes("made", "1\n"), says("Done.")});
  const json::value result =
      box.tenon_json({"run", "--worktree", "--mode", "accept-edits", "--output", "json", "MAIN"});
  EXPECT_FALSE(fs::exists(box.project / "made"));
  Client client = box.attach(std::string(Peek(result)["session_id"].text()));
  client.set("mode", "ask");
  client.start_turn("/worktree merge");
  const Peek approval = client.wait_for_approval();
  EXPECT_THAT(serialize(approval.value()), HasSubstr("+1"));
  client.approve(approval);
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(box.project.read("made"), "1\n");
  EXPECT_THAT(command(box, client, "/worktree diff"), HasSubstr("No file has changed"));
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "made"));

  prompt(client, "/worktree discard " + command(box, client, "/worktree").substr(3, 8));
  EXPECT_EQ(worktrees(), 0);
}

TEST_F(Worktrees, HaveTheProjectsAgentsAndItsTrust) {
  box.project.write(".gitignore", ".claude/agents/\n");
  box.project.write(".claude/agents/mine.md", "You peel tangerines.");
  box.project.write(".claude/commands/go.md", "---\nmodel: anthropic/theirs\n---\nGo.");
  box.tenon({"trust", "grant"});
  cast.add("MAIN", {says("Done.")});
  ASSERT_THAT(box.tenon({"run", "--worktree", "--agent", "mine", "/go MAIN"}), ExitsWith(0));
  EXPECT_THAT(cast.model.last_request().system, HasSubstr("You peel tangerines."));
  EXPECT_EQ(cast.model.last_request().model, "theirs");
}

TEST_F(Worktrees, NeedARepository) {
  fs::remove_all(box.project / ".git");
  const Outcome outcome = box.tenon({"run", "--worktree", "MAIN"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("no git repository"));
}

using Deep = Worktrees;

TEST_F(Deep, RefinesWithWhatTheChecksSayAndAppliesOnlyTheWinner) {
  set_mode("ask");
  check_for("right");
  cast.add("Sub-agents have worked", {says("Applied.")});
  cast.add("smallest change", {writes("answer", "wrong\n"), says("One."), says("No idea.")});
  cast.add("Reproduce the", {writes("answer", "close\n") + writes("notes", "n\n"), says("Two."),
                             writes("answer", "right\n"), says("Mended.")});
  cast.add("Distrust", {says("Nothing to do.")});
  Client client = box.connect();
  client.start_turn("/deep Write the answer");
  client.approve(client.wait_for_approval());
  const Peek merge = client.wait_for_approval();
  EXPECT_THAT(serialize(merge.value()), HasSubstr("+right"));
  client.approve(merge);
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());

  EXPECT_THAT(cast.requests_of("Reproduce the").back().user_text(), HasSubstr("WRONG"));
  EXPECT_EQ(git("status -s"), "?? Makefile\n?? answer\n?? notes\n");
  EXPECT_EQ(box.project.read("answer"), "right\n");
  EXPECT_THAT(cast.model.last_request().user_text(),
              AllOf(HasSubstr("passed 2 of 2"), HasSubstr("passed 1 of 2"), HasSubstr("changed nothing")));
  EXPECT_EQ(worktrees(), 0);
}

TEST_F(Deep, RunsNoCheckThatAHookBlocksAndAsksNobodyToMendThat) {
  const Scratch notes;
  box.shell.env["NOTES"] = notes.path();
  const json::object hook{
      {"command", R"(tee -a "$NOTES/asked" | grep -q forbidden && { echo Not that. >&2; exit 2; }; true)"}};
  const json::object group{{"matcher", "Bash"}, {"hooks", json::array(1, hook)}};
  const json::array checks{R"(touch "$NOTES/forbidden")", R"(touch "$NOTES/fine")", "test -f answer"};
  box.configure({{"hooks", json::object{{"PreToolUse", json::array(1, group)}}},
                 {"deep", {{"attempts", 1}, {"checks", checks}}}});
  cast.add("Sub-agents have worked", {says("Applied.")});
  cast.add("smallest change", {writes("answer", "right\n"), says("One.")});
  EXPECT_THAT(box.tenon({"run", "/deep Write the answer"}), ExitsWith(0));

  EXPECT_FALSE(fs::exists(notes / "forbidden"));
  EXPECT_TRUE(fs::exists(notes / "fine"));
  EXPECT_THAT(notes.read("asked"), AllOf(HasSubstr("/worktrees/"), HasSubstr("agent_id")));
  EXPECT_THAT(cast.model.last_request().user_text(),
              AllOf(HasSubstr("passed 2 of 3"), HasSubstr("Refused by the user's hook: Not that.")));
  EXPECT_EQ(box.project.read("answer"), "right\n");
}

TEST_F(Deep, EndsWhenAHookOfACheckSaysSo) {
  const json::object hook{{"command", R"(echo '{"continue": false, "stopReason": "Enough."}')"}};
  const json::object group{{"matcher", "Bash"}, {"hooks", json::array(1, hook)}};
  box.configure({{"hooks", json::object{{"PreToolUse", json::array(1, group)}}},
                 {"deep", {{"attempts", 1}, {"checks", json::array(1, "true")}}}});
  cast.add("Sub-agents have worked", {says("Applied.")});
  cast.add("smallest change", {writes("answer", "right\n"), says("One.")});
  EXPECT_THAT(box.tenon({"run", "/deep Write the answer"}).err, HasSubstr("a hook stopped the turn: Enough."));
  EXPECT_FALSE(fs::exists(box.project / "answer"));
}

TEST_F(Deep, HidesAKeyInASessionsFirstPrompt) {
  box.configure({{"deep", {{"attempts", 1}, {"mode", "on"}}}});
  cast.add("Sub-agents have worked", {says("Nothing came of it.")});
  cast.add("smallest change", {says("Nothing to do.")});
  EXPECT_THAT(box.tenon({"run", fmt::format("Try {}", made_up_key)}), ExitsWith(0));
  box.stop_daemon();
  EXPECT_THAT(files_holding(box.home, made_up_key), IsEmpty());
}

TEST_F(Deep, AnnouncesASkillThatItBringsBack) {
  box.configure({{"deep", {{"attempts", 1}}}});
  cast.add("Sub-agents have worked", {says("Applied.")});
  cast.add("smallest change", {writes(".agents/skills/peel/SKILL.md", "Peel it."), says("One.")});
  Client client = box.connect();
  EXPECT_THAT(client.turn("/deep Write a skill"), EndsWell());
  client.call_on_session("_tenon/goal/set", {{"text", "Wait for what was sent before this."}});
  EXPECT_THAT(serialize(client.updates("available_commands_update").back().value()), HasSubstr("peel"));
}

TEST_F(Deep, TellsTheModeOfTheSessionsProfile) {
  box.configure({{"profiles", parse_json(R"({"hard": {"deep": {"mode": "on"}}})")}});
  Client client = box.connect();
  client.new_session({{"profile", "hard"}});
  EXPECT_THAT(command(box, client, "/deep"), StartsWith("On:"));
}

TEST_F(Deep, HasAJudgeChooseWhereThereAreNoChecks) {
  box.configure({{"deep", {{"attempts", 2}, {"mode", "auto"}}}});
  cast.add("A typo", {says("Mended.")});
  cast.add("Sub-agents have worked", {says("Applied.")});
  cast.add("smallest change", {writes("answer", "short\n"), says("One.")});
  cast.add("Reproduce the", {writes("answer", "much longer\n"), says("Two.")});
  cast.add("Choose the best", {says(R"({"reason": "It is whole.", "best": 2})")});
  EXPECT_THAT(box.tenon({"run", "A typo in the readme"}).err, HasSubstr("Making one attempt: it shows no sign"));
  const Outcome outcome = box.tenon({"run", "Fix the intermittent deadlock"});
  EXPECT_THAT(outcome.err, HasSubstr("Making several attempts: it looks hard, by \"deadlock\", \"intermittent\""));
  EXPECT_EQ(box.project.read("answer"), "much longer\n");
  EXPECT_THAT(cast.model.last_request().user_text(), HasSubstr("The judge said: It is whole."));
}

TEST_F(Deep, GivesNoWiderModeToAnAttemptThatIsResumedLater) {
  set_mode("ask");
  cast.add("Sub-agents have worked", {says("Nothing came of it.")});
  for (const char* cue : {"smallest change", "Reproduce the", "Distrust"}) cast.add(cue, {says("Nothing to do.")});
  Client client = box.connect();
  client.start_turn("/deep Write the answer");
  client.approve(client.wait_for_approval());
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());

  cast.add("AGAIN", {delegates("RESUMED", {{"id", last_id(client)}}), says("Oh.")});
  cast.add("RESUMED", {runs("touch made"), says("Could not.")});
  command(box, client, "AGAIN");
  EXPECT_THAT(cast.requests_of("RESUMED").back().last_result().text, StartsWith("Refused"));
}

TEST_F(Deep, LeavesNothingWhenItIsInterrupted) {
  for (const char* cue : {"smallest change", "Reproduce the", "Distrust"})
    cast.add(cue, {writes("answer", "x"), holds()});
  Client client = box.connect();
  client.start_turn("/deep Write the answer");
  cast.model.wait_for_holds(3);
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  EXPECT_EQ(git("status -s"), "");
  EXPECT_EQ(worktrees(), 0);
}

}  // namespace
}  // namespace tenon::test
