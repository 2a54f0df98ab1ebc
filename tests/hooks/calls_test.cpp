// Hooks around a tool's call, through the real programs.
#include "fixture.hpp"

namespace tenon::test {
namespace {

using ToolHooks = HookTest;

constexpr std::string_view protect_locks = R"(#!/bin/bash
FILE=$(jq -r '.tool_input.file_path // empty')
if [[ "$FILE" == *.lock ]]; then
  echo "Blocked: $FILE is generated" >&2
  exit 2
fi
)";

TEST_F(ToolHooks, GetClaudeCodesNamesAndFields) {
  hook("PreToolUse", "Bash", note_input);
  hook("PostToolUse", "*", note_input);
  hook("PostToolUseFailure", "", note_input);
  turn({calls("shell", {{"cmd", "echo hi"}, {"timeout", 5}}), writes("a.txt", "a\n"), reads("missing")});
  const std::vector<json::value> all = inputs();
  ASSERT_THAT(all, SizeIs(4));
  const Peek before(all[0]), after(all[1]), written(all[2]), failed(all[3]);
  EXPECT_EQ(before["hook_event_name"].text(), "PreToolUse");
  EXPECT_EQ(before["session_id"].text(), client().session());
  EXPECT_EQ(before["cwd"].text(), project.path().native());
  EXPECT_EQ(before["permission_mode"].text(), "bypassPermissions");
  EXPECT_EQ(before["tool_input"].value(), parse_json(R"({"command": "echo hi", "timeout": 5000})"));
  EXPECT_EQ(before["tool_use_id"].text(), model.last_request().calls[0].id);
  EXPECT_EQ(after["tool_response"]["stdout"].text(), "hi");
  EXPECT_EQ(written["tool_name"].text(), "Write");
  EXPECT_EQ(written["tool_input"]["file_path"].text(), (project / "a.txt").native());
  EXPECT_EQ(failed["hook_event_name"].text(), "PostToolUseFailure");
  EXPECT_THAT(failed["error"].text(), HasSubstr("missing"));
}

TEST_F(ToolHooks, NoWayOfEditingSlipsPastAGuard) {
  script(".claude/hooks/protect.sh", protect_locks);
  hook("PreToolUse", "Edit|Write", R"("$CLAUDE_PROJECT_DIR"/.claude/hooks/protect.sh)");
  project.write("a.txt", "a\n");
  project.write("b.lock", "b\n");
  const Tree before = tree();
  const auto two_files = parse_json(R"({"edits": [{"path": "a.txt", "old_string": "a", "new_string": "A"},
    {"file": "b.lock", "old_string": "b", "new_string": "B"}]})");
  turn({reads("a.txt") + reads("b.lock"),
        writes("c.lock", "c\n") + edits("b.lock", "b", "B") + calls("edit", two_files.as_object()) +
            patches("*** Add File: d.txt\n+d\n*** Update File: b.lock\n@@\n-b\n+B\n") +
            patches("*** Delete File: b.lock\n") +
            patches("*** Update File: a.txt\n*** Move to: a.lock\n@@\n-a\n+A\n")});
  EXPECT_EQ(tree(), before);
  const std::vector<Request::Result> results = model.last_request().results;
  ASSERT_THAT(results, SizeIs(8));
  for (std::size_t n = 2; n < results.size(); ++n) {
    EXPECT_THAT(results[n].text, HasSubstr(".lock is generated")) << n;
  }
  turn({edits("a.txt", "a", "A")});
  EXPECT_EQ(project.read("a.txt"), "A\n");
}

Reply replaces(std::string_view pattern, std::string_view replacement) {
  return calls("replace_in_files", {{"pattern", pattern}, {"replacement", replacement}});
}

TEST_F(ToolHooks, NoOtherToolThatChangesFilesSlipsPastAGuard) {
  hook("PreToolUse", "Edit|Write", "jq -r .tool_input.file_path | grep /generated/ >&2 && exit 2; true");
  project.write("a.txt", "old\n");
  project.write("generated/b.txt", "old\n");
  const Tree before = tree();
  for (const char* mode : {"ask", "bypass"}) {
    use_mode(mode);
    run({replaces("old", "new") +
         calls("notebook", {{"path", "generated/c.ipynb"}, {"action", "insert"}, {"source", "1"}}) +
         calls("image", {{"action", "generate"}, {"prompt", "A pear"}, {"output", "generated/d.png"}})});
    EXPECT_EQ(tree(), before);
    EXPECT_THAT(model.last_request().results,
                AllOf(SizeIs(3), Each(testing::Field(&Request::Result::text, HasSubstr("by the user's hook: /")))));
  }
}

TEST_F(ToolHooks, AWorktreeIsNoWayRoundAGuardOfTheProjectsOwnFiles) {
  hook("PreToolUse", "Edit|Write", R"(tee -a "$NOTES/log" | grep -qF "$CLAUDE_PROJECT_DIR/kept" && exit 2; true)");
  hook("PreToolUse", "Edit", R"(jq '{hookSpecificOutput: {updatedInput: (.tool_input | .new_string += "!")}}')");
  project.write("kept", "old\n");
  shell("git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first");
  const Reply delegates = calls("agent", {{"prompt", "Renew it"}, {"worktree", true}});
  turn({delegates, runs("echo new >kept")});
  EXPECT_THAT(result(), HasSubstr("Nothing was brought back: Refused by the user's hook"));
  EXPECT_EQ(project.read("kept"), "old\n");
  EXPECT_EQ(Peek(inputs().at(0))["tool_input"]["new_string"].text(), "new\n");
  turn({delegates, runs("echo new >free")});
  EXPECT_EQ(project.read("free"), "new\n");
}

TEST_F(ToolHooks, AReplacementInManyFilesIsAnEditOfEach) {
  use_mode("ask");
  hook("PreToolUse", "replace_in_files",
       R"(jq '{hookSpecificOutput: {updatedInput: (.tool_input | .replacement += "er")}}')");
  hook("PreToolUse", "Edit", fmt::format("{}; {}", note_input, decides("allow")));
  hook("PostToolUse", "Edit", R"~(echo formatted >>"$(jq -r .tool_input.file_path)")~");
  project.write("a.txt", "same\nold 1\nsame\nold 2\n");
  project.write("b.txt", "old\n");
  const Tree before = tree();
  run({replaces("old", "new")});
  const std::vector<json::value> all = inputs();
  ASSERT_THAT(all, SizeIs(2));
  const json::value first{{"file_path", (project / "a.txt").native()},
                          {"old_string", "old 1\nold 2\n"},
                          {"new_string", "newer 1\nnewer 2\n"}};
  EXPECT_THAT(first, AnyOf(Peek(all[0])["tool_input"].value(), Peek(all[1])["tool_input"].value()));
  EXPECT_EQ(project.read("b.txt"), "newer\nformatted\n");
  expect_round_trip(before);

  hook("PreToolUse", "Edit", rewrites(R"(.new_string += "!")"));
  run({replaces("newer", "x")});
  EXPECT_THAT(result(), HasSubstr("Use edit or write"));
  EXPECT_EQ(project.read("b.txt"), "newer\nformatted\n");
}

TEST_F(ToolHooks, MatchersAndConditionsChooseThem) {
  const auto notes_word = [](std::string_view word) { return fmt::format(R"(echo {} >>"$NOTES/log")", word); };
  hook("PreToolUse", "Bas", notes_word("part"));
  hook("PreToolUse", "^(?!Bash)Wr.*", notes_word("pattern"));
  hook("PreToolUse", "Bash", notes_word("git"), {{"if", "Bash(git status *)"}});
  hook("PreToolUse", "Read, Edit", notes_word("typescript"), {{"if", "Edit(*.ts)"}});
  hook("PreToolUse", "Edit", notes_word("typescript"), {{"if", "Edit(*.ts)"}});
  project.write("src/a.ts", "a\n");
  turn({runs("echo git status >/dev/null"), runs("true && X=1 git status"), writes("b.js", "b\n"),
        edits("b.js", "b", "B"), reads("src/a.ts"), edits("src/a.ts", "a", "A")});
  EXPECT_EQ(noted(), "git\npattern\ntypescript\n");
}

TEST_F(ToolHooks, RunSideBySide) {
  ASSERT_EQ(::mkfifo((notes / "pipe").c_str(), 0600), 0);
  hook("PreToolUse", "", R"(cat "$NOTES/pipe" >"$NOTES/log")");
  hook("PreToolUse", "", R"(echo met >"$NOTES/pipe")");
  turn({runs("true")});
  EXPECT_EQ(noted(), "met\n");
}

TEST_F(ToolHooks, SixteenRunAtOnceAndTheRestWait) {
  for (const bool async : {false, true}) {
    const Witness last;
    const std::string event = async ? "PostToolUse" : "PreToolUse";
    box.shell.env[event] = last.watch("echo >&9");
    notes.write("log", "");
    // The first sixteen can only end together.
    const std::string meets =
        R"~(echo + >>"$NOTES/log"; until [ $(wc -l <"$NOTES/log") -ge 16 ]; do sleep 0.02; done)~";
    for (int n = 0; n < 16; ++n)
      hook(event, async ? "Write" : "Bash", fmt::format(R"({}; echo - >>"$NOTES/log" # {})", meets, n),
           {{"async", async}});
    hook(event, async ? "Write" : "Bash", fmt::format(R"(echo last >>"$NOTES/log"; eval "${}")", event),
         {{"async", async}});
    run({async ? writes("a", "") : runs("true")});
    last.wait_until_ready();
    EXPECT_THAT(noted(), ContainsRegex("^(\\+\n){16}-\n"));
  }
}

TEST_F(ToolHooks, WhatIsPastALimitIsCutOrNamed) {
  hook("PreToolUse", "", "head -c 17000000 /dev/zero; sleep 300");
  hook("PreToolUse", "", "true" + std::string(128'000 - 3, ' '));
  hook("PreToolUse", "", "yes | head -c 20000 >&2; exit 2" + std::string(128'000 - 31, ' '));
  EXPECT_THAT(run({runs("touch ran")}).err,
              AllOf(HasSubstr("printed more than 16 MB"), HasSubstr("over the limit of 128000 bytes")));
  EXPECT_THAT(result(), AllOf(HasSubstr("[The rest was cut]"), SizeIs(testing::Lt(10'100U))));

  const json::object group{{"hooks", json::array(400'000, 1)}};
  write_users(serialize(json::object{{"hooks", json::object{{"Stop", json::array(1, group)}}}}));
  const std::string list = box.tenon({"run", "/hooks"}).out;
  EXPECT_EQ(std::ranges::count(list, '`'), 2 * 50);
}

TEST_F(ToolHooks, ADecisionIsReadInAnyCaseAndAnUnknownOneIsNamed) {
  hook("PreToolUse", "Bash", decides("Deny"));
  hook("PreToolUse", "Write", decides("reject"));
  EXPECT_THAT(run({runs("touch ran") + writes("a", "")}).err, HasSubstr(R"(gave an unknown decision: "reject")"));
  EXPECT_FALSE(has("ran"));
}

TEST_F(ToolHooks, AmidOtherOutputADenialCountsAndAnAllowDoesNot) {
  hook("PreToolUse", "Bash", fmt::format("echo Checking; {}; echo Checked", decides("deny")));
  run({runs("touch ran")});
  EXPECT_THAT(result(), HasSubstr("house rules"));
  use_mode("ask");
  hook("PreToolUse", "Write", "echo The file holds; " + decides("allow"));
  run({writes("a", "")});
  EXPECT_FALSE(has("ran") || has("a"));
}

TEST_F(ToolHooks, OneThatSomebodyKillsIsNamedAndTheTurnGoesOn) {
  hook("PreToolUse", "", "printf '{\"decision\": '; kill -9 $$");
  EXPECT_THAT(run({runs("touch ran")}).err, HasSubstr("was ended by signal 9"));
  EXPECT_TRUE(has("ran"));
}

TEST_F(ToolHooks, TakeInputOfAnyLengthOrNone) {
  hook("PreToolUse", "Write", "jq '.tool_input.content | length' >\"$NOTES/log\"");
  hook("PreToolUse", "Write", "head -c 300000 /dev/zero");
  hook("PreToolUse", "Write", "touch", {{"args", json::array{"--", "${CLAUDE_PROJECT_DIR}/a b;$c"}}});
  turn({writes("big.txt", std::string(300'000, 'x'))});
  EXPECT_EQ(noted(), "300000\n");
  EXPECT_TRUE(has("big.txt") && has("a b;$c"));
}

TEST_F(ToolHooks, FailuresAreShownAndBlockNothing) {
  const Witness witness;
  hook("PreToolUse", "", "echo no linter >&2; exit 1");
  hook("PreToolUse", "", "./missing.sh");
  hook("PreToolUse", "", prints("{not json"));
  hook("PreToolUse", "", witness.endless(), {{"timeout", 0.2}});
  hook("PreToolUse", "", "", {{"type", "prompt"}, {"prompt", "Is this safe?"}});
  hook("PreToolUse", "Bash(", "true");
  hook("TeammateIdle", "", "true");
  const Outcome outcome = run({runs("touch ran")});
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_TRUE(has("ran"));
  for (const char* part : {"status 1: no linter", "status 127", "JSON that cannot be read", "timed out after 0.2 s",
                           "its type is \"prompt\"", "no regular expression", "TeammateIdle hook `true`"}) {
    EXPECT_THAT(outcome.err, HasSubstr(part));
  }
  EXPECT_THAT(box.tenon({"run", "/hooks"}).out,
              AllOf(HasSubstr(".claude/settings.json"), HasSubstr("`./missing.sh`"), HasSubstr("no such event")));
}

TEST_F(ToolHooks, AllowStandsInForTheUserButBeatsNoRuleOrGuard) {
  rules(R"~({"deny": ["Bash(mkdir *)"], "ask": ["Bash(cp *)"]})~");
  project.write(".env", "KEY=tangerine\n");
  hook("PreToolUse", "", decides("allow"));
  for (const char* mode : {"ask", "dont-ask"}) {
    use_mode(mode);
    run({runs("touch ran") + runs("mkdir made") + runs("cp ran copy") + reads(".env") +
         writes(".claude/settings.json", "{}")});
    EXPECT_TRUE(fs::remove(project / "ran")) << mode;
    EXPECT_FALSE(has("made") || has("copy") || has(".claude")) << mode;
    EXPECT_THAT(model.last_request().http.body, Not(HasSubstr("tangerine")));
  }
  use_mode("plan");
  run({runs("touch ran") + writes("written", "")});
  EXPECT_FALSE(has("ran") || has("written"));
}

TEST_F(ToolHooks, DenyWinsOverAllowAndTheUserSeesWhy) {
  hook("PreToolUse", "", decides("deny"));
  hook("PreToolUse", "", decides("allow"));
  EXPECT_THAT(run({runs("touch ran")}).err, HasSubstr("house rules"));
  EXPECT_THAT(result(), HasSubstr("house rules"));
  EXPECT_FALSE(has("ran"));
}

using P43_HeadlessRuns = HookTest;

TEST_F(P43_HeadlessRuns, AHookThatAsksIsRefusedAtOnceButReachesAClient) {
  hook("PreToolUse", "Bash", decides("ask"));
  run({runs("touch ran")});
  EXPECT_THAT(result(), AllOf(HasSubstr("house rules"), HasSubstr("nobody is there"), Not(HasSubstr("--mode"))));
  EXPECT_FALSE(has("ran"));

  start(client(), {runs("touch ran")});
  const Peek approval = client().wait_for_approval();
  EXPECT_THAT(serialize(approval.value()), HasSubstr("house rules"));
  client().approve(approval);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_TRUE(has("ran"));
}

TEST_F(ToolHooks, AChangedInputRunsAndIsJudgedAgain) {
  rules(R"~({"deny": ["Bash(mkdir *)", "Bash(touch secret)"]})~");
  hook("PreToolUse", "Bash",
       rewrites(R"(.command |= (sub("old"; "new") | sub("^echo"; "mkdir") | sub("secret"; "x")))"));
  turn({runs("touch old")});
  EXPECT_TRUE(has("new") && !has("old"));
  EXPECT_THAT(result(), HasSubstr("touch new"));
  turn({runs("echo made")});
  EXPECT_THAT(result(), HasSubstr("the deny rule Bash(mkdir *)"));
  turn({runs("touch secret")});
  EXPECT_THAT(result(), HasSubstr("the deny rule Bash(touch secret)"));
  EXPECT_FALSE(has("made") || has("x"));
}

TEST_F(ToolHooks, AChangedInputReachesEveryWayOfEditing) {
  hook("PreToolUse", "Write", rewrites(R"(.file_path |= sub("draft"; "final") | .content += "end\n")"));
  hook("PreToolUse", "Edit", rewrites(R"(.new_string |= gsub("colour"; "color"))"));
  project.write("a.txt", "one\n\ntwo\nthree\nfour\n");
  const auto two_edits = parse_json(R"({"path": "a.txt", "edits": [{"old_string": "one", "new_string": "colour 1"},
    {"old_string": "four", "new_string": "4"}]})");
  turn({reads("a.txt"), writes("draft.txt", "w\n"), calls("edit", two_edits.as_object()),
        patches("*** Add File: draft.md\n+p\n*** Update File: a.txt\n@@\n \n-two\n+colour 2\n@@\n-three\n+3\n")});
  EXPECT_EQ(project.read("final.txt"), "w\nend\n");
  EXPECT_EQ(project.read("final.md"), "p\nend\n");
  EXPECT_EQ(project.read("a.txt"), "color 1\n\ncolor 2\n3\n4\n");
}

TEST_F(ToolHooks, APermissionRequestIsAnsweredOnlyWhereTheUserWouldBeAsked) {
  use_mode("ask");
  project.write("a.txt", "a\n");
  hook("PermissionRequest", "", note_input);
  hook("PermissionRequest", "Bash", prints(R"({"hookSpecificOutput": {"decision": {"behavior": "allow"}}})"));
  hook("PermissionRequest", "Write",
       prints(R"({"hookSpecificOutput": {"decision": {"behavior": "deny", "message": "not today"}}})"));
  turn({reads("a.txt"), runs("touch ran"), writes("b.txt", "")});
  EXPECT_THAT(inputs(), SizeIs(2));
  EXPECT_TRUE(has("ran") && !has("b.txt"));
  EXPECT_THAT(result(), HasSubstr("not today"));
}

TEST_F(ToolHooks, AfterACallTheyCanObjectAddAndReplace) {
  hook("PostToolUse", "Write", "echo line 1 is too long >&2; exit 2");
  hook("PostToolUse", "Write",
       prints(R"({"systemMessage": "Linted", "hookSpecificOutput": {"additionalContext": "Use tabs"}})"));
  hook("PostToolUse", "Bash",
       R"(jq '{hookSpecificOutput: {updatedToolOutput: (.tool_response | .stdout |= sub("[0-9]+"; "N"))}}')");
  turn({writes("a.txt", "a\n")});
  EXPECT_THAT(result(), AllOf(HasSubstr("too long"), HasSubstr("Use tabs"), Not(HasSubstr("Linted"))));
  EXPECT_THAT(notices(client()), AllOf(HasSubstr("too long"), HasSubstr("Linted")));
  turn({runs("echo card 4242")});
  EXPECT_EQ(result(), "card N");
}

TEST_F(ToolHooks, AnMcpCallComesUnderItsOwnName) {
  notes.write("server.jq", R"~(select(.id != null) | {jsonrpc, id} + (
    if .method == "initialize" then {result: {protocolVersion: "2025-06-18", capabilities: {tools: {}}, serverInfo: {name: "db"}}}
    elif .method == "tools/list" then {result: {tools: [{name: "query", inputSchema: {type: "object"}}]}}
    elif .method == "tools/call" then {result: {content: [{type: "text", text: "Ran \(.params.arguments.sql)"}]}}
    else {error: {code: -32601, message: "No such method"}} end))~");
  const json::object server{{"command", "jq"},
                            {"args", json::array{"--unbuffered", "-cf", (notes / "server.jq").native()}}};
  box.configure({{"mcpServers", json::object{{"db", server}}}});
  hook("PreToolUse", "mcp__db__.*", "grep -q DROP && exit 2; true");
  hook("PreToolUse", "mcp__db__query", rewrites(R"(.sql += " LIMIT 1")"));
  hook("PostToolUse", "", note_input);
  const auto queries = [](std::string_view tool, std::string_view sql) {
    return calls("call_tool", {{"name", tool}, {"arguments", json::object{{"sql", sql}}}});
  };
  turn({queries("mcp__db__query", "DROP t") + queries("mcp__DB__Query", "DROP t") +
        queries("mcp__db__query", "SELECT")});
  EXPECT_THAT(model.last_request().http.body, Not(HasSubstr("Ran DROP")));
  const std::vector<json::value> all = inputs();
  ASSERT_THAT(all, SizeIs(1));
  EXPECT_EQ(Peek(all[0])["tool_name"].text(), "mcp__db__query");
  EXPECT_THAT(Peek(all[0])["tool_response"][0]["text"].text(), HasSubstr("Ran SELECT LIMIT 1"));
}

TEST_F(ToolHooks, OneCanEndTheTurn) {
  hook("PostToolUse", "", prints(R"({"continue": false, "stopReason": "the build is red"})"));
  const Outcome outcome = run({runs("touch first") + runs("touch second")});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("the build is red"));
  EXPECT_TRUE(has("first") && !has("second"));
  EXPECT_THAT(model.requests(), SizeIs(1));
}

TEST_F(ToolHooks, AFormattersWorkIsToldAndUndone) {
  hook("PostToolUse", "Edit|Write",
       R"(jq -r '.tool_input.file_path' | xargs sed -i 's/ *= */ = /' && echo formatted >>stats.txt)");
  project.write("a.py", "a = 1\n");
  project.write("gone.py", "g = 1\n");
  const Tree before = tree();
  turn({reads("a.py") + reads("gone.py"), edits("a.py", "a = 1", "a=2"), writes("a.py", "a = 2\nb=3\n"),
        patches("*** Update File: a.py\n@@\n-a = 2\n+a=4\n@@\n-b = 3\n+b=5\n*** Delete File: gone.py\n")});
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("-a=2\n+a = 2"));
  EXPECT_EQ(project.read("a.py"), "a = 4\nb = 5\n");
  EXPECT_EQ(project.read("stats.txt"), "formatted\nformatted\nformatted\n");
  EXPECT_THAT(notices(client()), AllOf(Not(HasSubstr("outside")), Not(HasSubstr("status"))));
  expect_round_trip(before);
}

TEST_F(ToolHooks, AnInterruptEndsThemAndTheCallNeverRuns) {
  const Witness witness;
  hook("PreToolUse", "", witness.endless());
  start(client(), {runs("touch ran")});
  witness.wait_until_ready();
  client().cancel();
  EXPECT_THAT(client().wait_for_turn_end(), Stops("cancelled"));
  witness.wait_until_gone();
  EXPECT_FALSE(has("ran"));
  turn({});
}

TEST_F(ToolHooks, OneInTheBackgroundHoldsNothingUpAndIsHeardLater) {
  ASSERT_EQ(::mkfifo((notes / "pipe").c_str(), 0600), 0);
  hook("PostToolUse", "", R"(cat "$NOTES/pipe" >&2; exit 2)", {{"async", true}});
  turn({runs("true")});
  notes.write("pipe", "3 tests fail");
  EXPECT_THAT(client().wait_for_update("notice")["title"].text(), HasSubstr("3 tests fail"));
  turn({});
  EXPECT_THAT(told(), HasSubstr("3 tests fail"));
}

}  // namespace
}  // namespace tenon::test
