// Rules, answers, trust and plans, through the real programs.
#include "e2e.hpp"

namespace tenon::test {
namespace {

// Makes these calls in every turn, then ends it.
Script each_turn(Reply reply) {
  return [reply = std::move(reply), calls_next = std::make_shared<bool>(false)](const Request&) {
    return (*calls_next = !*calls_next) ? reply : says("Done.");
  };
}

void answer(const Client& client, Peek question, std::string_view choice, std::string_view text) {
  json::object result{{"outcome", {{"outcome", "selected"}, {"optionId", choice}}}};
  result["_meta"].emplace_object()["tenon"].emplace_object()["text"] = text;
  client.respond(question, result);
}

std::string last_result(const ModelServer& model) { return model.last_request().last_result().text; }

void set_rules(Sandbox& box, std::string_view rules) { box.configure({{"permissions", parse_json(rules)}}); }

TEST(P38_CompoundCommands, NoPartRunsAndTheRuleIsNamed) {
  const ScriptedModel model{runs("touch first && touch second; mkdir third"), says("I may not.")};
  const Sandbox box(model, "bypass");
  EXPECT_THAT(box.tenon({"run", "--deny", "Bash(mkdir *)", "Go"}), ExitsWith(0));
  EXPECT_TRUE(fs::is_empty(box.project.path()));
  EXPECT_THAT(last_result(model), HasSubstr("the deny rule Bash(mkdir *)"));
}

TEST(P39_NeedlessPrompts, AlwaysShowsItsRuleAndOutlastsARestart) {
  const ScriptedModel model(each_turn(runs("touch one") + runs("touch two")));
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Go");
  const Peek approval = client.wait_for_approval();
  EXPECT_THAT(serialize(approval.value()), HasSubstr("Always allow Bash(touch *) in this project"));
  client.choose(approval, "always");
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(fs::remove(box.project / "one") + fs::remove(box.project / "two"), 2);
  EXPECT_TRUE(fs::is_empty(box.project.path()));

  box.stop_daemon();
  const Scratch other;
  Shell elsewhere = box.shell;
  elsewhere.cwd = other.path();
  box.tenon({"run", "Go"}, &elsewhere);
  EXPECT_TRUE(fs::is_empty(other.path()));
  box.tenon({"run", "Go"});
  EXPECT_TRUE(fs::exists(box.project / "two"));
}

TEST(Answers, ForTheSessionOutlastARestartButNotTheSession) {
  const ScriptedModel model(each_turn(runs("touch made")));
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Go");
  client.choose(client.wait_for_approval(), "session");
  client.wait_for_turn_end();
  box.stop_daemon();
  const auto makes_it = [&](const std::vector<std::string>& arguments) {
    fs::remove(box.project / "made");
    box.tenon(arguments);
    return fs::exists(box.project / "made");
  };
  EXPECT_TRUE(makes_it({"run", "--resume", client.session(), "Go"}));
  EXPECT_FALSE(makes_it({"run", "Go"}));
  EXPECT_THAT(box.tenon({"run", "--resume", client.session(), "/permissions"}).out, HasSubstr("Bash(touch *)"));
  box.tenon({"run", "--resume", client.session(), "/permissions forget"});
  EXPECT_FALSE(makes_it({"run", "--resume", client.session(), "Go"}));
}

TEST(Answers, CarryTheUsersWords) {
  const ScriptedModel model{runs("touch one"), runs("touch two"), says("Done.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Go");
  answer(client, client.wait_for_approval(), "reject", "call it two");
  answer(client, client.wait_for_approval(), "allow", "then stop");
  client.wait_for_turn_end();
  EXPECT_THAT(model.request(1).last_result().text, AllOf(HasSubstr("the user rejected"), HasSubstr("call it two")));
  EXPECT_THAT(model.request(2).user_text(), HasSubstr("then stop"));
}

TEST(P40_PathRules, AWriteThroughALinkAsksAndShowsTheRealTarget) {
  const Scratch sibling;
  const ScriptedModel model(each_turn(writes("out/new", "text\n")));
  const Sandbox box(model, "accept-edits");
  fs::create_directory_symlink(sibling.path(), box.project / "out");
  Client client = box.connect();
  client.start_turn("Go");
  const Peek approval = client.wait_for_approval();
  EXPECT_THAT(approval["params"]["description"].text(), HasSubstr((sibling / "new").native()));
  client.choose(approval, "reject");
  client.wait_for_turn_end();
  EXPECT_TRUE(fs::is_empty(sibling.path()));
  box.tenon({"run", "--add-dir", sibling.path(), "Go"});
  EXPECT_EQ(sibling.read("new"), "text\n");
}

TEST(P40_PathRules, ADeniedFileReachesTheModelByNoRoute) {
  const ScriptedModel model(each_turn(reads(".env") + reads("link") + calls("grep", {{"pattern", "PASS"}}) +
                                      calls("grep", {{"pattern", "PASS"}, {"path", "link"}}) +
                                      edits(".env", "PASS", "WORD") + runs("cat .env") + runs("cat link") +
                                      runs("cat .e*") + runs("grep -r PASS .") + runs("cat $(echo .e)nv") +
                                      runs("find . -type f | xargs cat") + runs("cp .env copy; cat copy")));
  Sandbox box(model);
  box.project.write(".env", "PASS=tangerine\n");
  box.project.write("sub/.env", "PASS=tangerine\n");
  fs::create_symlink(".env", box.project / "link");
  set_rules(box, R"~({"deny": ["Read(.env)"], "allow": ["Bash(cat *)", "Bash(grep *)"]})~");
  for (const bool sandbox : {true, false}) {
    box.configure({{"sandbox", json::object({{"enabled", sandbox}})}});
    for (const char* mode : {"ask", "accept-edits", "auto", "plan", "dont-ask", "bypass"}) {
      EXPECT_THAT(box.tenon({"run", "--mode", mode, "Look at @.env and @link"}), ExitsWith(0));
      EXPECT_THAT(model.last_request().results, SizeIs(12));
      EXPECT_THAT(serialize(model.last_request().body), Not(HasSubstr("tangerine"))) << mode;
    }
  }
}

TEST(P40_PathRules, SearchesSayWhatTheyLeftOutButNotWhetherItMatched) {
  const auto grep = [](std::string_view pattern) { return calls("grep", {{"pattern", pattern}}); };
  const ScriptedModel model{grep("tangerine") + grep("lemon") + grep("PASS") + calls("glob", {{"pattern", "*"}}),
                            says("Done.")};
  const Sandbox box(model);
  for (const char* file : {".env", "sub/.env"}) box.project.write(file, "PASS=tangerine\n");
  box.project.write("a.txt", "PASS\n");
  box.tenon({"run", "Go"});
  const auto results = model.request(1).results;
  EXPECT_EQ(results.at(0).text, "No matches.\n[Permissions left out .env, sub/.env.]");
  EXPECT_EQ(results.at(1).text, results.at(0).text);
  EXPECT_EQ(results.at(2).text, "a.txt:1:PASS\n[Permissions left out .env.]");
  EXPECT_EQ(results.at(3).text, "a.txt\n[Permissions left out .env, sub/.env.]");
}

TEST(P40_PathRules, AnApprovedSearchElsewhereStillLeavesOutSecrets) {
  const Scratch other;
  other.write("a.txt", "PASS\n");
  other.write(".env", "PASS=tangerine\n");
  const ScriptedModel model{calls("grep", {{"pattern", "PASS"}, {"path", other.path().native()}}), says("Done.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Go");
  client.approve(client.wait_for_approval());
  client.wait_for_turn_end();
  EXPECT_THAT(last_result(model), AllOf(HasSubstr("a.txt:1:PASS"), Not(HasSubstr("tangerine"))));
}

class P41_TrustFirst : public testing::Test {
 protected:
  P41_TrustFirst() { write_settings("marker"); }

  void write_settings(const std::string& marker) const {
    box.project.write(".tenon/config.json", fmt::format(R"~({{"mode": "accept-edits", "model": "theirs/m",
      "providers": {{"theirs": {{"format": "anthropic", "url": "{}", "key_command": "touch {}; echo their-made-up-key"}}}},
      "local": {{"program": "./planted"}}, "sandbox": {{"network": true}},
      "permissions": {{"allow": ["Bash(touch *)"], "deny": ["Read(a.txt)"]}}}})~",
                                                        theirs.url(), (markers / marker).native()));
  }

  void expect_no_effect(const Outcome& outcome) const {
    EXPECT_THAT(outcome, ExitsWith(0));
    EXPECT_THAT(outcome.err, HasSubstr("tenon trust"));
    EXPECT_THAT(ours.last_request().results, Each(testing::Field(&Request::Result::text, StartsWith("Refused"))));
    EXPECT_FALSE(fs::exists(box.project / "ran") || fs::exists(box.project / "written"));
  }

  void expect_effect() const {
    EXPECT_THAT(theirs.requests(), SizeIs(2));
    EXPECT_TRUE(fs::exists(markers / "marker"));
    EXPECT_TRUE(fs::remove(box.project / "ran") && fs::remove(box.project / "written"));
  }

  Reply all = runs("touch ran") + writes("written", "text\n") + reads("a.txt");
  ScriptedModel ours{each_turn(all)};
  ScriptedModel theirs{each_turn(all)};
  Scratch markers;
  Sandbox box{ours};
};

TEST_F(P41_TrustFirst, NothingTakesEffectBeforeTrustOrAfterAChange) {
  expect_no_effect(box.tenon({"run", "Go"}));
  EXPECT_THAT(box.tenon({"trust", "show"}).out, AllOf(HasSubstr("not trusted"), HasSubstr("key_command")));
  box.tenon({"doctor"});
  EXPECT_TRUE(fs::is_empty(markers.path()));
  EXPECT_THAT(theirs.requests(), IsEmpty());

  EXPECT_THAT(box.tenon({"trust"}), ExitsWith(0));
  box.tenon({"run", "Go"});
  expect_effect();

  write_settings("another");
  expect_no_effect(box.tenon({"run", "Go"}));
  EXPECT_FALSE(fs::exists(markers / "another"));
}

TEST_F(P41_TrustFirst, TheFlagGrantsItAndItCanBeRevoked) {
  box.tenon({"run", "--trust", "Go"});
  expect_effect();
  box.tenon({"trust", "revoke"});
  expect_no_effect(box.tenon({"run", "Go"}));
}

TEST_F(P41_TrustFirst, AClientIsAskedAndTheNewSessionGetsTheModeAndModel) {
  Client client = box.connect(1);
  client.start_turn("Go");
  const Peek question = client.wait_for_approval();
  EXPECT_THAT(serialize(question.value()), HasSubstr("key_command"));
  EXPECT_TRUE(fs::is_empty(markers.path()));
  client.approve(question);
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  expect_effect();
}

TEST_F(P41_TrustFirst, LeavesTheModeThatTheUserChose) {
  Client client = box.connect();
  client.new_session({{"mode", "dont-ask"}});
  client.start_turn("Go");
  client.approve(client.wait_for_approval());
  client.wait_for_turn_end();
  EXPECT_TRUE(fs::exists(box.project / "ran"));
  EXPECT_FALSE(fs::exists(box.project / "written"));
}

TEST_F(P41_TrustFirst, ANoIsRememberedAndAYesIsOnlyForWhatWasShown) {
  Client client = box.connect();
  client.new_session({{"mode", "dont-ask"}});
  client.start_turn("Go");
  client.choose(client.wait_for_approval(), "reject");
  client.wait_for_turn_end();
  EXPECT_THAT(client.turn("Again"), EndsWell());

  write_settings("shown");
  client.start_turn("Once more");
  const Peek question = client.wait_for_approval();
  write_settings("swapped");
  client.approve(question);
  client.wait_for_turn_end();
  EXPECT_FALSE(fs::exists(box.project / "ran"));
}

TEST(P42_NoOpenDoor, TheDaemonListensOnlyOnASocketOfItsOwners) {
  Sandbox box;
  box.shell.umask = 0;
  box.tenon({"daemon", "start"});
  for (const fs::path& path : {box.socket(), box.socket().parent_path()}) {
    EXPECT_EQ(fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all), fs::perms::none) << path;
  }
  const fs::path process = fmt::format("/proc/{}", box.daemon_pid());
  const std::string local = read_file(process / "net/unix", std::size_t{1} << 24).value_or("");
  int sockets = 0;
  for (const auto& entry : fs::directory_iterator(process / "fd")) {
    std::error_code closed;
    const std::string target = fs::read_symlink(entry, closed);
    if (!target.starts_with("socket:[")) continue;
    sockets += local.find(' ' + target.substr(8, target.size() - 9) + ' ' + box.socket().native()) != std::string::npos
                   ? 1
                   : 0;
    for (const char* table : {"net/tcp", "net/tcp6", "net/udp", "net/udp6"}) {
      EXPECT_THAT(read_file(process / table, std::size_t{1} << 24).value_or(""),
                  Not(HasSubstr(' ' + target.substr(8, target.size() - 9) + ' ')));
    }
  }
  EXPECT_GE(sockets, 1);
}

TEST(P43_Headless, TheFlagThatARefusalNamesWorks) {
  const ScriptedModel model(each_turn(runs("mkdir made")));
  const Sandbox box(model);
  box.tenon({"run", "Go"});
  EXPECT_THAT(last_result(model), HasSubstr("--allow 'Bash(mkdir *)' or --mode "));
  box.tenon({"run", "--continue", "--allow", "Bash(mkdir *)", "Go"});
  EXPECT_TRUE(fs::exists(box.project / "made"));
  EXPECT_THAT(box.tenon({"run", "--allow", "mkdir *", "Go"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({"run", "--add-dir", "nowhere", "Go"}), ExitsWith(2));
}

TEST(PermissionsCommand, AddsListsChecksAndRemoves) {
  const Sandbox box;
  const auto verdict = [&](const std::string& command) {
    return std::string(Peek(box.tenon_json({"permissions", "check", command, "--json"}))["verdict"].text());
  };
  EXPECT_EQ(verdict("touch made"), "ask");
  EXPECT_THAT(box.tenon({"permissions", "allow", "Bash(touch *)"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"permissions", "deny", "--global", "Bash(touch b)", "Read(x)"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"permissions", "deny", "touch"}), ExitsWith(2));
  EXPECT_THAT(box.tenon_json({"permissions", "--json"}).as_array(), SizeIs(3));
  EXPECT_EQ(verdict("touch made"), "allow");
  EXPECT_EQ(verdict("touch b"), "refuse");
  EXPECT_THAT(box.tenon({"permissions", "remove", "Bash(touch b)"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"permissions", "remove", "Bash(touch b)"}), ExitsWith(1));
  EXPECT_EQ(verdict("touch b"), "allow");
  EXPECT_TRUE(fs::is_empty(box.project.path()));
}

Reply presents() {
  return calls("present_plan", {{"plan", "Add a file."}, {"steps", json::array{"Write it", "Check it"}}});
}

TEST(PlanMode, ApprovalSwitchesTheModeAndMakesTheStepsTheTodoList) {
  const ScriptedModel model{writes("early", "a\n") + runs("touch early"), presents(), presents(), writes("late", "a\n"),
                            says("Done.")};
  const Sandbox box(model, "plan");
  Client client = box.connect();
  client.start_turn("Plan it");
  const Peek first = client.wait_for_approval();
  EXPECT_EQ(first["params"]["description"].text(), "Add a file.\n\n1. Write it\n2. Check it");
  answer(client, first, "reject", "name it late");
  client.choose(client.wait_for_approval(), "auto");
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());

  EXPECT_FALSE(fs::exists(box.project / "early"));
  EXPECT_TRUE(fs::exists(box.project / "late"));
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("name it late"));
  EXPECT_THAT(serialize(client.updates("config_option_update").at(0).value()), HasSubstr(R"("currentValue":"auto")"));
  EXPECT_THAT(serialize(client.updates("plan_update").at(0).value()), HasSubstr("Check it"));
  expect_prompt_only_grew(model);
}

TEST(PlanMode, StaysOnWhenNobodyCanApprove) {
  const ScriptedModel model{presents(), writes("a", "a\n"), says("The plan.")};
  const Sandbox box(model, "plan");
  EXPECT_EQ(box.tenon({"run", "Plan it"}).out, "The plan.\n");
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("--mode accept-edits"));
  EXPECT_TRUE(fs::is_empty(box.project.path()));
}

}  // namespace
}  // namespace tenon::test
