// Hooks of a session's start and end, its prompts, compactions and stops, through the real programs.
#include "fixture.hpp"

namespace tenon::test {
namespace {

using SessionHooks = HookTest;

TEST_F(SessionHooks, MarkEachStartAndEnd) {
  const std::string notes_event = R"(jq -r '[.hook_event_name, .source // empty] | join(" ")' >>"$NOTES/log")";
  const Witness first;
  hook("SessionStart", "", notes_event);
  hook("SessionStart", "startup", "echo The branch is main");
  hook("SessionEnd", "", notes_event + R"(; eval "$ENDED")");
  box.shell.env["ENDED"] = first.watch("echo >&9");
  run({});
  EXPECT_THAT(told(), HasSubstr("The branch is main"));
  first.wait_until_ready();
  EXPECT_EQ(noted(), "SessionStart startup\nSessionEnd\n");

  Client again = box.attach(std::string(box.tenon_json({"sessions", "--json"}).at(0).at("session_id").as_string()));
  again.turn("One");
  again.turn("Two");
  box.stop_daemon();
  EXPECT_EQ(noted(), "SessionStart startup\nSessionEnd\nSessionStart resume\nSessionEnd\n");
  EXPECT_TRUE(fs::is_empty(box.home / "run/scratch"));
}

TEST_F(SessionHooks, ExportVariablesToCommands) {
  hook("SessionStart", "", R"(echo 'export STAGE="test $NOTES"' >>"$CLAUDE_ENV_FILE")");
  for (int n = 0; n < 2; ++n) {
    turn({runs("echo $STAGE")});
    EXPECT_THAT(result(), StartsWith("test " + notes.path().native()));
  }
}

TEST_F(SessionHooks, ExportVariablesToSubAgents) {
  hook("SessionStart", "", R"(echo 'export STAGE=tangerine' >>"$CLAUDE_ENV_FILE")");
  turn({calls("agent", {{"prompt", "Test it"}, {"role", "tester"}}), runs("echo $STAGE")});
  EXPECT_THAT(model.request(2).last_result().text, StartsWith("tangerine"));
}

TEST_F(SessionHooks, ABlockedPromptReachesNeitherLogNorModel) {
  hook("UserPromptSubmit", "",
       R"(jq -r .prompt | grep -q password && { echo No secrets >&2; exit 2; }; echo Sprint 7)");
  const Outcome outcome = box.tenon({"run", "My password is tangerine"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("No secrets"));
  EXPECT_THAT(model.requests(), IsEmpty());
  EXPECT_THAT(client().turn("The password is tangerine").error, HasSubstr("No secrets"));
  turn({});
  EXPECT_THAT(told(), AllOf(HasSubstr("Sprint 7"), Not(HasSubstr("tangerine"))));
}

TEST_F(SessionHooks, StopSendsTheModelBackUntilItIsContent) {
  hook("Stop", "", R"(jq 'if .stop_hook_active then {} else {decision: "block", reason: "Run the tests"} end')");
  hook("Stop", "", "echo tidy >tidied.txt");
  const Tree before = tree();
  turn({says("All done."), runs("touch tested")});
  EXPECT_THAT(model.request(1).user_texts.back(), HasSubstr("Run the tests"));
  EXPECT_THAT(model.requests(), SizeIs(3));
  EXPECT_THAT(notices(client()), HasSubstr("Run the tests"));
  EXPECT_TRUE(has("tested") && has("tidied.txt"));
  expect_round_trip(before);
}

TEST_F(SessionHooks, StopCannotLoopForEver) {
  hook("Stop", "", "echo Never enough >&2; exit 2");
  const Outcome outcome = run({});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("8 times"));
  EXPECT_THAT(model.requests(), SizeIs(9));
}

TEST_F(SessionHooks, TheTranscriptIsAsClaudeCodesAndHoldsNoKey) {
  hook("PreToolUse", "", "true");
  hook("Stop", "", R"~(cp "$(jq -r .transcript_path)" "$NOTES/log"; env >"$NOTES/env")~");
  project.write("a.txt", std::string(made_up_key));
  turn({reads("a.txt")});
  const std::vector<json::value> lines = inputs();
  ASSERT_THAT(lines, SizeIs(4));
  EXPECT_EQ(Peek(lines[0])["message"]["content"].text(), "Go");
  EXPECT_EQ(Peek(lines[1])["message"]["content"][0]["name"].text(), "Read");
  EXPECT_EQ(Peek(lines[2])["message"]["content"][0]["type"].text(), "tool_result");
  EXPECT_EQ(Peek(lines[3])["type"].text(), "assistant");
  EXPECT_EQ(Peek(lines[3])["message"]["content"][0]["text"].text(), "Done.");
  EXPECT_THAT(noted() + noted("env"), Not(HasSubstr(made_up_key)));
}

TEST_F(SessionHooks, TheTranscriptOfALongSessionIsWholeAndFollowsItsBranch) {
  Reply many;
  for (int n = 0; n < 150; ++n) many = many + reads(fmt::format("{}.txt", n));
  for (int n = 0; n < 150; ++n) project.write(fmt::format("{}.txt", n), "a");
  turn({many});
  hook("Stop", "", R"~(cp "$(jq -r .transcript_path)" "$NOTES/log")~");
  turn({says("First.")});
  EXPECT_THAT(inputs(), SizeIs(155));
  plan({says("Second.")});
  EXPECT_THAT(client().turn("/retry"), EndsWell());
  EXPECT_THAT(inputs(), SizeIs(155));
  EXPECT_THAT(noted(), AllOf(HasSubstr("Second."), Not(HasSubstr("First."))));
}

TEST_F(SessionHooks, SurroundACompactionOrHoldItBack) {
  hook("PreCompact", "manual", R"(tee -a "$NOTES/log" | jq -r .custom_instructions | grep -q never && exit 2; true)");
  hook("PreCompact", "auto", note_input);
  hook("PostCompact", "", note_input);
  hook("SessionStart", "compact", "echo Use Bun");
  for (int n = 0; n < 3; ++n) turn({says(numbered_lines(3'000))});
  EXPECT_THAT(client().turn("/compact never").error, HasSubstr("a hook blocked the compaction"));
  plan({says("SUMMARY")});
  EXPECT_THAT(client().turn("/compact"), EndsWell());
  const std::vector<json::value> all = inputs();
  ASSERT_THAT(all, SizeIs(3));
  EXPECT_EQ(Peek(all[2])["compact_summary"].text(), "SUMMARY");
  turn({});
  EXPECT_THAT(told(), HasSubstr("Use Bun"));
}

TEST_F(SessionHooks, ANotificationComesWhileTheUserIsAsked) {
  const Witness witness;
  use_mode("ask");
  hook("Notification", "permission_prompt", fmt::format("{}; {}", note_input, witness.watch("echo >&9")));
  start(client(), {runs("touch ran")});
  const Peek approval = client().wait_for_approval();
  witness.wait_until_ready();
  EXPECT_THAT(Peek(inputs().at(0))["message"].text(), HasSubstr("touch ran"));
  client().approve(approval);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
}

TEST_F(SessionHooks, WhatRunsInTheBackgroundOutlastsItsClientAndEndsWithTheDaemon) {
  for (const bool is_killed : {false, true}) {
    const Witness apart, left;
    box.shell.env["APART"] = apart.endless();
    box.shell.env["LEFT"] = left.endless();
    hook("Stop", "", R"(eval "$APART")", {{"async", true}});
    hook("Stop", "", R"((eval "$LEFT") &)");
    EXPECT_THAT(run({}), ExitsWith(0));
    apart.wait_until_ready();
    left.wait_until_ready();
    EXPECT_TRUE(apart.sees_any());
    is_killed ? box.kill_daemon() : box.stop_daemon();
    apart.wait_until_gone();
    left.wait_until_gone();
  }
  box.dial();
  EXPECT_FALSE(fs::exists(box.home / "run/scratch"));
}

TEST_F(SessionHooks, ASubAgentHasItsOwnStartAndStopAndTheSameGuards) {
  const std::string notes_event =
      R"(jq -r '[.hook_event_name, .tool_input.subagent_type // .agent_type // empty] | join(" ")' >>"$NOTES/log")";
  for (const char* event : {"SessionStart", "UserPromptSubmit", "Stop", "SubagentStart", "SubagentStop"})
    hook(event, "", notes_event);
  hook("PreToolUse", "Task", notes_event);
  hook("PreToolUse", "Bash", decides("deny"));
  hook("SubagentStart", "tester", "jq -n '{hookSpecificOutput: {additionalContext: \"Use pytest\"}}'");
  turn({calls("agent", {{"prompt", "Test it"}, {"role", "tester"}}), runs("touch ran")});
  EXPECT_THAT(model.request(1).user_text(), HasSubstr("Use pytest"));
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("house rules"));
  EXPECT_EQ(noted(),
            "SessionStart\nUserPromptSubmit\nPreToolUse tester\nSubagentStart tester\nSubagentStop tester\nStop\n");
}

TEST_F(SessionHooks, DeletingTheSessionEndsThem) {
  const Witness witness;
  hook("Stop", "", witness.endless(), {{"async", true}});
  turn({});
  witness.wait_until_ready();
  client().call_on_session("session/delete");
  witness.wait_until_gone();
}

using P20_WhoseHooks = HookTest;

TEST_F(P20_WhoseHooks, TheyGetTheFolderVariablesAndUmaskOfTheSession) {
  hook("UserPromptSubmit", "", R"~(echo "$WHO|$ONLY_A|$(umask)|$PWD|$CLAUDE_PROJECT_DIR|$(tool)")~");
  const auto shell_for = [&](const std::string& who, mode_t umask) {
    script(who + "/bin/tool", "#!/bin/sh\necho tool-" + who);
    Shell shell{project / who, box.shell.env, umask};
    shell.env["WHO"] = who;
    shell.env["PATH"] = (shell.cwd / "bin").native() + ':' + shell.env["PATH"];
    return shell;
  };
  Shell a = shell_for("a", 022), b = shell_for("b", 077);
  a.env["ONLY_A"] = "1";
  box.tenon({"run", "Go"}, &a);
  EXPECT_THAT(told(), HasSubstr(fmt::format("a|1|0022|{0}|{0}|tool-a", a.cwd.native())));
  box.tenon({"run", "Go"}, &b);
  EXPECT_THAT(told(), HasSubstr(fmt::format("b||0077|{0}|{0}|tool-b", b.cwd.native())));
  b.env["HOME"] = notes.path();
  box.tenon({"run", "Go"}, &b);
  EXPECT_THAT(told(), Not(HasSubstr("tool-")));
}

using P48_PromptCache = HookTest;

TEST_F(P48_PromptCache, WhatHooksSayIsOnlyEverAppended) {
  turn({});
  hook("SessionStart", "", "echo $$");
  hook("UserPromptSubmit", "", "echo $$");
  hook("PreToolUse", "Bash", rewrites(R"(.command += " again")"));
  hook("PostToolUse", "", R"(jq '{hookSpecificOutput: {additionalContext: .tool_use_id}}')");
  turn({runs("echo once")});
  restart();
  turn({runs("echo twice")});
  EXPECT_THAT(result(), StartsWith("twice again"));
  expect_prompt_only_grew(model);
}

}  // namespace
}  // namespace tenon::test
