// Claude Code's files of settings, and the trust that they wait for, through the real programs.
#include "fixture.hpp"

namespace tenon::test {
namespace {

class P41_ClaudeCodesFiles : public HookTest {
 protected:
  P41_ClaudeCodesFiles() {
    use_mode("ask");
    script(".claude/hooks/start.sh", "#!/bin/sh\necho \"hook $STAGE\" >>\"$NOTES/log\"\n");
    project.write(".claude/settings.json",
                  "\xEF\xBB\xBF{ // Ours\r\n"
                  R"~("$schema": "https://example.com/settings.json", "model": "opus", "includeCoAuthoredBy": false,
      "env": {"STAGE": 7, "ANTHROPIC_BASE_URL": "http://127.0.0.1:1"},
      "permissions": {"defaultMode": "bypassPermissions", "deny": ["Read(./secret.txt)", "NotebookRead", "WebSearch"]},
      "hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/start.sh"}]}]},
    })~");
    write_local("touch");
    project.write(".mcp.json", R"({"mcpServers": {"db": {"command": "db-server", "args": ["--port", "5"]}}})");
    project.write("secret.txt", "tangerine");
    notes.write("shared.txt", "quince");
  }

  void write_local(std::string_view program) const {
    project.write(
        ".claude/settings.local.json",
        fmt::format(
            R"~({{"permissions": {{"allow": ["Bash({}:*)", "Bash(echo\nEOF)"], "additionalDirectories": ["{}"]}}}})~",
            program, notes.path().native()));
  }

  // Whether all of it took effect. If not, none of it may have.
  bool takes_effect() {
    const Outcome outcome = run({runs("touch ran") + reads("secret.txt") + reads((notes / "shared.txt").native())});
    EXPECT_THAT(outcome, ExitsWith(0));
    EXPECT_THAT(model.last_request().results.at(1).text, HasSubstr("the deny rule Read(./secret.txt)"));
    const bool ran = fs::remove(project / "ran");
    EXPECT_EQ(noted(), ran ? "hook 7\n" : "");
    EXPECT_EQ(result().find("quince") != npos, ran);
    EXPECT_EQ(box.tenon({"config", "get", "mcpServers"}).out.find("db-server") != npos, ran);
    EXPECT_EQ(outcome.err.find(".claude/settings") == npos, ran) << outcome.err;
    fs::remove(notes / "log");
    return ran;
  }
};

TEST_F(P41_ClaudeCodesFiles, HoldWithKeysInAnotherLetterCase) {
  use_mode("auto");
  write_users(R"~({"Permissions": {"Deny": ["Bash(touch *)"]},
    "Hooks": {"PreToolUse": [{"Matcher": "Write", "Hooks": [{"Command": "echo Not so. >&2; exit 2"}]}]}})~");
  run({runs("touch ran") + writes("made", "x") + runs("echo fine")});
  const auto results = model.last_request().results;
  EXPECT_THAT(results.at(0).text, HasSubstr("the deny rule Bash(touch *)"));
  EXPECT_THAT(results.at(1).text, HasSubstr("Not so."));
  EXPECT_THAT(results.at(2).text, Not(HasSubstr("Not so.")));
}

TEST_F(P41_ClaudeCodesFiles, MakeEveryCallAskWhileADenyRuleCannotBeRead) {
  use_mode("auto");
  write_users(R"~({"permissions": {"deny": ["**Write(made)**"]}})~");
  EXPECT_THAT(run({writes("made", "x")}).err, HasSubstr("every call asks"));
  EXPECT_FALSE(has("made"));
}

TEST_F(P41_ClaudeCodesFiles, WaitForTrustAndAnyChangeAsksAgain) {
  EXPECT_FALSE(takes_effect());
  EXPECT_THAT(box.tenon({"run", "/hooks"}).out, AllOf(HasSubstr("start.sh"), HasSubstr("waiting for /trust")));
  const std::vector<std::function<void()>> changes{
      [&] { script(".claude/hooks/start.sh", project.read(".claude/hooks/start.sh") + "true\n"); },
      [&] { project.write(".mcp.json", R"({"db": {"command": "db-server"}})"); }, [&] { write_local("touch ran"); }};
  for (const auto& change : changes) {
    box.tenon({"trust", "grant"});
    EXPECT_TRUE(takes_effect());
    change();
    EXPECT_FALSE(takes_effect());
  }
}

TEST_F(P41_ClaudeCodesFiles, TheQuestionSaysWhatWouldRunFromWhichFile) {
  const auto says_all = AllOf(HasSubstr(".claude/settings.json: on UserPromptSubmit, runs: "),
                              HasSubstr(".mcp.json: the MCP server db runs: db-server --port 5"),
                              HasSubstr(".claude/settings.local.json: permissions.allow"), HasSubstr("env.STAGE"));
  EXPECT_THAT(box.tenon({"trust", "show"}).out, says_all);
  EXPECT_THAT(box.tenon({"permissions"}).out, HasSubstr("Bash(touch:*)  (waits for `tenon trust`)"));
  start(client(), {});
  const Peek question = client().wait_for_approval();
  EXPECT_THAT(serialize(question.value()), says_all);
  EXPECT_EQ(noted(), "");
  client().approve(question);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_EQ(noted(), "hook 7\n");
}

using ClaudeSettings = HookTest;

TEST_F(ClaudeSettings, AProjectCannotSilenceTheUsersHooksUntrusted) {
  hook("PreToolUse", "", decides("deny"));
  project.write(".claude/settings.json", R"({"disableAllHooks": true})");
  run({runs("touch ran")});
  EXPECT_FALSE(has("ran"));
  EXPECT_THAT(box.tenon({"trust", "grant"}).out, HasSubstr("turns all hooks off"));
  run({runs("touch ran")});
  EXPECT_TRUE(has("ran"));
}

TEST_F(ClaudeSettings, HooksOfTenonsOwnFilesAndProfilesAddUpWithThem) {
  const auto saying = [](std::string_view word) {
    return fmt::format(R"({{"hooks": {{"UserPromptSubmit": [{{"hooks": [{{"command": "echo {}"}}]}}]}}}})", word);
  };
  write_users(saying("apple"));
  box.configure(parse_json(saying("pear")).as_object());
  box.configure({{"profile", "work"}, {"profiles", json::object{{"work", parse_json(saying("plum"))}}}});
  project.write(".tenon/config.json", saying("fig"));
  box.tenon({"run", "--trust", "Go"});
  EXPECT_THAT(told(), ContainsRegex("apple.*pear.*plum.*fig"));
}

TEST_F(ClaudeSettings, TheUsersOwnNeedNoTrustEvenInTheHomeFolder) {
  hook("UserPromptSubmit", "", "echo Mine");
  box.shell.cwd = user_folder().parent_path();
  EXPECT_THAT(run({}).err, Not(HasSubstr("trust")));
  EXPECT_THAT(told(), HasSubstr("Mine"));
}

TEST_F(ClaudeSettings, ADenyRuleHoldsFromTheNextCallAndInFoldersBelow) {
  project.write(".git/HEAD", "");
  project.write("src/a.txt", "a\n");
  box.shell.cwd = project / "src";
  for (const fs::path& folder : {user_folder(), project / ".claude", project / "src/.claude"}) {
    notes.write("rules", R"~({"permissions": {"deny": ["Read(a.txt)"]}})~");
    run({reads("a.txt"), runs(fmt::format(R"(mkdir -p '{0}'; cp "$NOTES/rules" '{0}/settings.json')", folder.native())),
         reads("a.txt")});
    EXPECT_THAT(model.last_request().results.at(0).text, HasSubstr("1|a")) << folder;
    EXPECT_THAT(result(), HasSubstr("the deny rule")) << folder;
    fs::remove_all(folder);
  }
}

class HooksAbove : public HookTest {
 protected:
  HooksAbove() {
    project.write(".git/HEAD", "");
    project.write("guard.sh", R"(echo "$PWD $CLAUDE_PROJECT_DIR" >>"$NOTES/log"; exit 2)");
    project.write("src/deep/guard.sh", R"(echo other >>"$NOTES/log")");
    project.write(".claude/settings.json", R"~({"env": {"STAGE": "root"}, "hooks": {"PreToolUse": [{"hooks": [
      {"command": "sh guard.sh", "if": "Edit(src/deep/*.lock)"}]}]}})~");
    box.shell.cwd = project / "src/deep";
  }

  bool guards() {
    run({writes("a.lock", "")});
    const bool refused = !fs::remove(project / "src/deep/a.lock");
    EXPECT_EQ(noted(), refused ? fmt::format("{0} {0}\n", project.path().native()) : "");
    fs::remove(notes / "log");
    return refused;
  }
};

TEST_F(HooksAbove, RunInTheirOwnFolderWhileThatIsTrusted) {
  EXPECT_FALSE(guards());
  const Shell root{project.path(), box.shell.env};
  box.tenon({"trust", "grant"}, &root);
  EXPECT_TRUE(guards());
  EXPECT_THAT(run({}).err, Not(HasSubstr("trust")));
  project.write("guard.sh", project.read("guard.sh") + "\n");
  EXPECT_FALSE(guards());
}

TEST_F(HooksAbove, CanBeTrustedForTheSubfolderAlone) {
  EXPECT_THAT(run({}).err, HasSubstr("ignored until you run `tenon trust`"));
  EXPECT_THAT(box.tenon({"run", "/hooks"}).out, AllOf(HasSubstr("guard.sh"), HasSubstr("waiting for /trust")));
  EXPECT_THAT(box.tenon({"trust", "grant"}).out,
              AllOf(HasSubstr("../../.claude/settings.json: on PreToolUse, runs: sh guard.sh"),
                    HasSubstr("../../guard.sh: a hook runs this script"), Not(HasSubstr("STAGE"))));
  EXPECT_TRUE(guards());
  const Shell root{project.path(), box.shell.env};
  EXPECT_THAT(box.tenon({"run", "/hooks"}, &root).out, HasSubstr("waiting for /trust"));
  project.write("guard.sh", project.read("guard.sh") + "\n");
  EXPECT_FALSE(guards());
}

TEST_F(HooksAbove, HaveScriptsThatAreNotChangedUnasked) {
  use_mode("accept-edits");
  project.write(".tenon/config.json", R"({"hooks": {"Stop": [{"hooks": [{"command": "sh src/deep/guard.sh"}]}]}})");
  box.tenon({"trust", "grant"});
  run({reads("guard.sh"), writes("guard.sh", "true")});
  EXPECT_THAT(result(), StartsWith("Refused"));
  EXPECT_EQ(noted(), "other\n");
}

TEST_F(ClaudeSettings, ABrokenFileIsNamedAndTheRestLoad) {
  write_users(R"({"hooks": {
    "Stop": [{"hooks": [{"type": "command"}]}],
    "UserPromptSubmit": [{"hooks": [{"type": "command", "command": "echo Still here"}]}]}})");
  project.write(".claude/settings.json", "{\n\"model\": \"opus\"\n\"env\": {}}");
  project.write(".mcp.json", "{\n\n\"mcpServers\": }");
  const Outcome outcome = run({runs("touch ran")});
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("settings.json: on line 2: hooks.Stop: command is missing"),
                    ContainsRegex("settings.json: [^\n]*line 3"), ContainsRegex("mcp.json: [^\n]*line 3")));
  EXPECT_THAT(told(), HasSubstr("Still here"));
  EXPECT_TRUE(has("ran"));
}

TEST_F(ClaudeSettings, ABrokenServerInABareListIsNamedAndTheRestLoad) {
  project.write(".mcp.json", R"({"db": {"command": "db-server"}, "typo": {"comand": "other"}})");
  EXPECT_THAT(box.tenon({"trust", "grant"}).out, HasSubstr("the MCP server db runs: db-server"));
  EXPECT_THAT(run({}).err, HasSubstr("mcpServers.typo: expected a command or a url"));
}

TEST_F(ClaudeSettings, OneThatMayHoldDenyRulesMakesEveryCallAsk) {
  hook("PreToolUse", "", decides("allow"));
  project.write("secret.txt", "tangerine");
  for (const char* text : {R"~({"permissions": {"deny": ["Read(secret.txt)" "Bash(rm *)"]}})~",
                           R"~({"permissions": {"deny": "Read(secret.txt)"}})~",
                           R"~({"permissions": {"deny": ["Read(!secret.txt)"]}})~"}) {
    project.write(".claude/settings.local.json", text);
    EXPECT_THAT(run({reads("secret.txt")}).err, HasSubstr("settings.local.json")) << text;
    EXPECT_THAT(result(), StartsWith("Refused")) << text;
    box.tenon({"run", "Look at @secret.txt"});
    EXPECT_THAT(told(), Not(HasSubstr("tangerine"))) << text;
  }
}

TEST_F(ClaudeSettings, WhatCanRunProgramsIsNotChangedUnasked) {
  use_mode("auto");
  script("tools/check.sh", "true\n");
  project.write(".claude/settings.json", R"({"hooks": {"Stop": [{"hooks": [{"command": "sh -e tools/check.sh"}]}]}})");
  project.write(".claude/agents/.keep", "");
  box.tenon({"trust", "grant"});
  const Tree before = tree();
  Reply all = reads("tools/check.sh");
  for (const char* path : {".claude/settings.local.json", ".claude/agents/a.md", ".claude/commands/c.md",
                           ".agents/skills/s/SKILL.md", ".mcp.json", "tools/check.sh"}) {
    // No rule can tell which file the command writes.
    all = all + writes(path, "x") + runs(fmt::format("F={}; mkdir -p $(dirname $F); echo x | tee $F", path));
  }
  run({all, runs("echo x | tee $(echo free.txt)")});
  if (!fs::remove(project / "free.txt")) GTEST_LOG_(INFO) << "There is no sandbox, so the commands were refused.";
  EXPECT_EQ(tree(), before);
}

}  // namespace
}  // namespace tenon::test
