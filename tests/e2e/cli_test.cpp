// The command line.
#include <csignal>

#include "e2e.hpp"

namespace tenon::test {
namespace {

TEST(Cli, HelpAndVersionNeedNoDaemon) {
  const Sandbox box;
  const Outcome help = box.tenon({"--help"});
  EXPECT_THAT(help, ExitsWith(0));
  for (const char* command : {"run", "sessions", "daemon", "acp", "doctor"}) EXPECT_THAT(help.out, HasSubstr(command));
  EXPECT_THAT(box.tenon({"run", "--help"}).out, HasSubstr("--continue"));
  EXPECT_THAT(box.tenon({"--version"}).out, ContainsRegex("[0-9]+\\.[0-9]+\\.[0-9]+"));
  EXPECT_TRUE(fs::is_empty(box.home.path()));
}

TEST(Cli, WrongUsageExitsWithTwo) {
  const ScriptedModel model{};
  const Sandbox box(model);
  const std::vector<std::vector<std::string>> cases{{"run", "--nonsense", "Hi"},
                                                    {"run", "--mode", "reckless", "Hi"},
                                                    {"run", "--output", "yaml", "Hi"},
                                                    {"run", "--continue", "--resume", "x", "Hi"},
                                                    {"run", " "},
                                                    {"run"},
                                                    {"daemon", "levitate"}};
  for (const auto& arguments : cases) {
    const Outcome outcome = box.tenon(arguments);
    EXPECT_THAT(outcome, ExitsWith(2)) << testing::PrintToString(arguments);
    EXPECT_THAT(outcome.out, IsEmpty());
    EXPECT_THAT(outcome.err, Not(IsEmpty()));
  }
}

TEST(Cli, WithNoModelSaysInTwoLinesHowToGetOne) {
  const Sandbox box;
  const Outcome outcome = box.tenon({"run", "Hi"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("_API_KEY"));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 2) << outcome;
}

TEST(Cli, DoctorPassesOnlyWithAModel) {
  const ScriptedModel model{};
  Sandbox box;
  EXPECT_THAT(box.tenon({"doctor"}), ExitsWith(1));
  point_at(box.shell, model);
  const Outcome outcome = box.tenon({"doctor"});
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("anthropic/"), Not(HasSubstr(made_up_key))));
}

using CliRun = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, CliRun, all_formats);

TEST_P(CliRun, NeedsNothingButAKey) {
  const ScriptedModel model{says("Hello.")};
  Sandbox box;
  point_at(box.shell, model, GetParam());
  EXPECT_EQ(box.tenon({"run", "Hi"}).out, "Hello.\n");
}

TEST_P(CliRun, FindsAndFixesABugAndContinuesAfterAStop) {
  const ScriptedModel model{says("Searching.") + calls("grep", {{"pattern", "double"}}),
                            reads("lib.sh"),
                            edits("lib.sh", "$1 + 2", "$1 * 2"),
                            runs(". ./lib.sh; echo result=$(double 21)"),
                            says("Fixed."),
                            says("In lib.sh.")};
  const Sandbox box(model, "ask", GetParam());
  box.project.write("lib.sh", "double() { echo $(($1 + 2)); }\n");
  const Outcome outcome = box.tenon({"run", "--mode", "bypass", "Fix double"});
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_EQ(outcome.out, "Fixed.\n");
  EXPECT_THAT(outcome.err, HasSubstr("lib.sh"));
  EXPECT_THAT(model.request(4).last_result().text, HasSubstr("result=42"));

  box.stop_daemon();
  EXPECT_EQ(box.tenon({"run", "--continue", "Where?"}).out, "In lib.sh.\n");
  expect_prompt_only_grew(model);
}

TEST_P(CliRun, PrintsOneJsonObjectWithTheTurnsUsage) {
  const ScriptedModel model{says("Looking.") + reads("."), says("Empty.")};
  const Sandbox box(model, "ask", GetParam());
  const json::value result = box.tenon_json({"run", "--output", "json", "Look"});
  EXPECT_EQ(result.at("text"), "Empty.");
  EXPECT_TRUE(result.at("stop").is_string());
  EXPECT_FALSE(Peek(result)["error"]);
  EXPECT_EQ(result.at("usage").at("input"), model.request(0).input_tokens + model.request(1).input_tokens);
  EXPECT_EQ(result.at("usage").at("cached"), model.request(0).input_tokens);
  EXPECT_EQ(result.at("usage").at("output"), 2 * output_tokens);
  EXPECT_EQ(result.at("session_id"), box.tenon_json({"sessions", "--json"}).at(0).at("session_id"));
}

TEST(Cli, StreamsJsonLinesAsTheyHappen) {
  const ScriptedModel model{says("Early") + holds() + says(" and late.")};
  const Sandbox box(model);
  const auto run = box.start({"tenon", "run", "--output", "stream-json", "Talk"});
  run->wait_for("Early");
  model.release();
  std::istringstream lines(run->finish().out);
  json::value last;
  for (std::string line; std::getline(lines, line);) last = json::parse(line);
  EXPECT_THAT(json::serialize(last), HasSubstr("Early and late."));
}

TEST(Cli, ReadsThePromptFromStandardInput) {
  const ScriptedModel model(always(says("Hello.")));
  const Sandbox box(model);
  for (const auto& command : {std::vector<std::string>{"tenon", "run"}, {"tenon", "run", "-"}}) {
    const auto run = box.start(command);
    run->type("Line one\nline $two");
    run->close_input();
    EXPECT_THAT(run->finish(), ExitsWith(0));
    EXPECT_THAT(model.last_request().user_text(), HasSubstr("Line one\nline $two"));
  }
}

TEST(Cli, ContinuesThisFoldersNewestSessionOrANamedOne) {
  const ScriptedModel model(always(says("Hello.")));
  const Sandbox box(model);
  const Scratch folder;
  Shell elsewhere = box.shell;
  elsewhere.cwd = folder.path();
  EXPECT_THAT(box.tenon({"run", "--continue", "Nothing yet"}), Not(ExitsWith(0)));
  const json::value older = box.tenon_json({"run", "--output", "json", "Older"});
  box.tenon({"run", "Newer"});
  box.tenon({"run", "Elsewhere"}, &elsewhere);

  box.tenon({"run", "--continue", "--model", "anthropic/another", "Go on"});
  EXPECT_THAT(model.last_request().user_texts, AllOf(Contains("Newer"), Contains("Go on")));
  EXPECT_EQ(model.last_request().model, "another");
  box.tenon({"run", "--resume", older.at("session_id").as_string().c_str(), "Go back"});
  EXPECT_THAT(model.last_request().user_texts, AllOf(Contains("Older"), Contains("Go back")));
  EXPECT_THAT(box.tenon({"run", "--resume", "nobody", "Hi"}).err, HasSubstr("nobody"));
}

TEST(Cli, ListsSessionsNewestFirstWithTheirState) {
  const ScriptedModel model{says("Hello."), holds()};
  const Sandbox box(model);
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}), json::array());
  box.tenon({"run", "Older"});
  const auto run = box.start({"tenon", "run", "Newer"});
  model.wait_for_holds(1);

  const json::value sessions = box.tenon_json({"sessions", "--json"});
  EXPECT_EQ(sessions.at(0).at("title"), "Newer");
  EXPECT_EQ(sessions.at(0).at("state"), "running");
  EXPECT_NE(sessions.at(1).at("state"), "running");
  EXPECT_EQ(Peek(sessions)[1]["cwd"].text(), box.project.path().string());
  EXPECT_THAT(box.tenon({"sessions"}).out, ContainsRegex("Newer.*Older"));
}

TEST(Cli, AnInterruptCancelsTheTurnAndExitsWith130) {
  const Witness command;
  const ScriptedModel model{runs(command.endless()), says("Yes?")};
  const Sandbox box(model, "bypass");
  const auto run = box.start({"tenon", "run", "Run on"});
  command.wait_until_ready();
  ::kill(-run->pid(), SIGINT);  // To its process group, as a terminal does.
  EXPECT_THAT(run->finish(), ExitsWith(130));
  command.wait_until_gone();
  EXPECT_NE(box.daemon_pid(), 0);
  EXPECT_THAT(box.tenon({"run", "--continue", "Wait"}), ExitsWith(0));
}

TEST(P43_Headless, AFailedRunExitsWithOne) {
  const ScriptedModel model{fails(400, "No such thing"), says("Too lo") + finishes(Finish::length), holds()};
  const Sandbox box(model);
  const Outcome failed = box.tenon({"run", "--output", "json", "Hi"});
  EXPECT_THAT(failed, ExitsWith(1));
  EXPECT_THAT(json::serialize(json::parse(failed.out).at("error")), HasSubstr("No such thing"));
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(1));

  const auto orphaned = box.start({"tenon", "run", "Hi"});
  model.wait_for_holds(1);
  box.kill_daemon();
  const Outcome outcome = orphaned->finish();
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("daemon"));
}

}  // namespace
}  // namespace tenon::test
