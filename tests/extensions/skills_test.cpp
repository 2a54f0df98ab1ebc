// Skills and Markdown commands, through the real programs.
#include <future>

#include "support.hpp"

namespace tenon::test {
namespace {

Reply loads(std::string_view name) { return calls("skill", {{"skill", name}}); }

TEST(Skills, CostNothingUntilThereIsOneAndLoadOnDemand) {
  const ScriptedModel model{says("Hi."), loads("PDF"), says("Done.")};
  const Sandbox box(model);
  box.tenon({"run", "Hi"});
  EXPECT_THAT(model.request(0).tools, Not(Contains("skill")));
  EXPECT_THAT(model.request(0).system, StartsWith("You are tenon"));

  box.project.write(
      ".claude/skills/pdf/SKILL.md",
      "\xEF\xBB\xBF---\r\nName: pdf\r\ndescription: Use when: forms\r\n---\r\nRun ${CLAUDE_SKILL_DIR}/fill\r\n");
  box.project.write(in_home(box, ".agents/skills/pdf/SKILL.md"), "The user's, which loses.");
  box.project.write(in_home(box, ".claude/skills/ship/skill.md"), markdown("disable-model-invocation: true", "Ship."));
  box.tenon({"run", "Fill it"});
  EXPECT_THAT(model.request(1).system,
              AllOf(HasSubstr("- pdf: Use when: forms\n"), Not(HasSubstr("ship")), Not(HasSubstr("/fill"))));
  EXPECT_THAT(model.request(2).last_result().text,
              HasSubstr("Run " + (box.project / ".claude/skills/pdf/fill").string()));
}

TEST(Skills, TheirRulesMayNameTheirOwnFolder) {
  const ScriptedModel model{says("Done.")};
  const Sandbox box(model);
  box.project.write(".claude/skills/ship/SKILL.md",
                    markdown("allowed-tools: Bash(${CLAUDE_SKILL_DIR}/tag *)", "!`${CLAUDE_SKILL_DIR}/tag v1`"));
  box.project.write(".claude/skills/ship/tag", "#!/bin/sh\ntouch tagged\n");
  fs::permissions(box.project / ".claude/skills/ship/tag", fs::perms::owner_all);
  box.tenon({"trust", "grant"});
  box.tenon({"run", "/ship"});
  EXPECT_TRUE(fs::exists(box.project / "tagged"));
}

TEST(Skills, TheirFilesAreReadUnaskedAndNothingBesideThem) {
  const Scratch elsewhere;
  std::promise<Reply> planned;
  const ScriptedModel model([calls = planned.get_future().share()](const Request& request) {
    return request.results.empty() ? calls.get() : says("Done.");
  });
  Reply reply;
  const Sandbox box(model);
  for (const fs::path& folder : {box.home / "skills/own", box.home / "plugins/kit/skills/tool", elsewhere / "linked"}) {
    box.home.write(folder / "SKILL.md", "See notes.txt");
    box.home.write(folder / "notes.txt", "open\n");
    box.home.write(folder / ".env", "tangerine\n");
    reply = reply + reads((folder / "notes.txt").native()) + runs("cat " + (folder / "notes.txt").string()) +
            reads((folder / ".env").native());
  }
  elsewhere.write("private", "tangerine\n");
  fs::create_symlink(elsewhere / "private", box.home / "skills/own/out");
  fs::create_directory_symlink(elsewhere / "linked", box.home / "skills/linked");
  reply = reply + reads((box.home / "skills/own/out").native()) + reads((box.home / "config.json").native()) +
          writes((box.home / "skills/own/new").native(), "");
  planned.set_value(reply);
  box.tenon({"run", "Go"});
  EXPECT_THAT(model.request(0).system, HasSubstr("- kit:tool"));
  const std::vector<Request::Result> results = model.request(1).results;
  ASSERT_THAT(results, SizeIs(12));
  for (std::size_t n = 0; n < results.size(); ++n)
    EXPECT_THAT(results[n].text, HasSubstr(n < 9 && n % 3 != 2 ? "open" : "Refused")) << n;
}

TEST(Skills, ABrokenFileOrALinkOutOfTheProjectIsNamedAndTheRestLoad) {
  const ScriptedModel model(always(says("Hi.")));
  const Sandbox box(model);
  const Scratch outside;
  outside.write("far/SKILL.md", "tangerine");
  box.project.write(".env", "tangerine");
  box.project.write(".agents/skills/good/SKILL.md", "Fine.");
  box.project.write(".agents/commands/bad.md", markdown("description: a\nallowed-tools: [Read", "Go."));
  fs::create_directory_symlink(outside / "far", box.project / ".agents/skills/far");
  fs::create_directory_symlink(outside.path(), box.project / ".agents/agents");
  fs::create_directory_symlink(".", box.project / ".agents/commands/loop");
  fs::create_symlink("../../.env", box.project / ".agents/commands/env.md");
  fs::create_directories(box.project / ".claude");
  fs::create_directory_symlink("../.agents/skills", box.project / ".claude/skills");

  const Outcome listed = box.tenon({"skills"});
  EXPECT_THAT(listed.out, AllOf(HasSubstr("good"), Not(HasSubstr("tangerine"))));
  EXPECT_THAT(listed.err,
              AllOf(HasSubstr("bad.md: on line 3: "), HasSubstr("far: it is left out"), HasSubstr("env.md")));
  EXPECT_THAT(box.tenon({"run", "/bad now"}).err, HasSubstr("bad.md: on line 3: "));
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, HasSubstr("far: it is left out"));
  EXPECT_THAT(box.tenon({"run", "-c", "Hi"}).err, Not(HasSubstr("left out")));
  EXPECT_THAT(model.request(0).system, AllOf(HasSubstr("- good"), Not(HasSubstr("tangerine"))));
}

TEST(Skills, WhatIsPastTheLimitsOfAFileOrAFolderIsNamedOnce) {
  const Sandbox box;
  const std::string longest(256 << 10, 'a');
  box.project.write(".tenon/commands/long.md", longest + 'a');
  for (int n = 100; n < 230; ++n) box.project.write(fmt::format(".claude/commands/c{}.md", n), longest);
  for (int n = 1'000; n < 6'010; ++n) fs::create_directories(box.project / fmt::format(".agents/skills/{}", n));
  const Outcome listed = box.tenon({"skills"});
  EXPECT_THAT(listed.out, AllOf(HasSubstr("c227"), Not(HasSubstr("c228"))));
  EXPECT_THAT(listed.err,
              AllOf(HasSubstr("c228.md: it and what follows it are left out, after 32 MiB"),
                    HasSubstr("5999: it and what follows it are left out, after 5000 files"), HasSubstr("long.md")));
  EXPECT_EQ(std::ranges::count(listed.err, '\n'), 3);
}

TEST(Skills, HundredsFitASmallWindowAndCanBeFound) {
  const ScriptedModel model{loads("rotate the zebra"), loads("task-499"), says("Done.")};
  Sandbox box(model);
  box.configure({{"providers", parse_json(R"({"anthropic": {"models": {"small": {"context": 16000}}}})")}});
  for (int n = 0; n < 500; ++n) {
    box.project.write(
        fmt::format(".tenon/skills/task-{}/SKILL.md", n),
        markdown(fmt::format("description: {} {}", n == 499 ? "Zebra" : "Other", std::string(300, 'x')), "The body."));
  }
  EXPECT_THAT(box.tenon({"run", "--model", "anthropic/small", "Go"}), ExitsWith(0));
  EXPECT_LT(model.request(0).system.size(), 3'000U);
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("name:\n- task-499: Zebra"));
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("The body."));
}

TEST(Skills, TheModelsChoiceWidensNothingUnlessARuleNamesIt) {
  const ScriptedModel model(in_each_turn(loads("make") + runs("touch made")));
  const Sandbox box(model);
  box.home.write("skills/make/SKILL.md", markdown("allowed-tools: Bash(touch *)", "Steps. !`touch early`"));
  box.tenon({"run", "Go"});
  EXPECT_TRUE(fs::is_empty(box.project.path()));
  box.tenon({"run", "--deny", "Skill(make)", "Go"});
  EXPECT_THAT(model.last_request().results.at(0).text, AllOf(HasSubstr("deny rule"), Not(HasSubstr("Steps."))));
  box.tenon({"run", "--allow", "Skill(make)", "Go"});
  EXPECT_TRUE(fs::exists(box.project / "early") && fs::exists(box.project / "made"));
}

TEST(P48_PromptCache, FilesOfSkillsAndAgentsThatChangeAreAppended) {
  const ScriptedModel model(always(says("Done.")));
  const Sandbox box(model);
  box.project.write(".tenon/agents/mine.md", "First role, on {{date}}.");
  box.tenon({"run", "--agent", "mine", "One"});
  box.project.write(".tenon/skills/late/SKILL.md", "Came late.");
  box.project.write(".tenon/agents/mine.md", markdown("tools: Read, Skill", "Second role."));
  box.tenon({"run", "-c", "Two"});
  EXPECT_THAT(model.request(1).user_text(), AllOf(HasSubstr("late/SKILL.md): Came late."), HasSubstr("Second role.")));
  box.stop_daemon();
  box.tenon({"run", "-c", "Three"});
  EXPECT_EQ(model.request(2).user_texts.size(), model.request(1).user_texts.size() + 1);
  expect_prompt_only_grew(model);

  box.project.write(".tenon/skills/kept/SKILL.md", "Stays.");
  box.tenon({"run", "Anew"});
  fs::remove_all(box.project / ".tenon/skills/late");
  box.tenon({"run", "-c", "Again"});
  EXPECT_TRUE(model.request(4).extends(model.request(3)));
  EXPECT_THAT(model.request(4).user_text(), AllOf(HasSubstr("gone: late."), Not(HasSubstr("Stays."))));
}

TEST(MarkdownCommands, AreAnnouncedKeptCurrentAndShownAsTyped) {
  const ScriptedModel model(always(says("Done.")));
  const Sandbox box(model);
  box.project.write("style.txt", "Use tabs.\n");
  box.project.write(".claude/commands/git/Fix.md", markdown("argument-hint: [n]", "Fix issue $0 as @style.txt says."));
  box.project.write(".claude/commands/undo.md", "My own undo.");
  Client client = box.connect();
  client.new_session();
  EXPECT_THAT(serialize(client.wait_for_update("available_commands_update").value()),
              AllOf(HasSubstr("git:fix"), HasSubstr("[n]"), HasSubstr("project:undo")));
  Client other = box.attach(client.session(), 1);
  other.wait_for_update("available_commands_update");

  EXPECT_THAT(client.turn("/fix 42"), EndsWell());
  EXPECT_THAT(model.request(0).user_text(), AllOf(HasSubstr("Fix issue 42 as"), HasSubstr("Use tabs.")));
  EXPECT_THAT(client.transcript(), ElementsAre("user: /fix 42", "agent: Done."));

  box.project.write(".claude/commands/git/Fix.md", "Mend $ARGUMENTS.");
  client.turn("/retry");
  EXPECT_THAT(model.request(1).user_text(), AllOf(HasSubstr("Mend 42."), Not(HasSubstr("Fix issue"))));
  EXPECT_THAT(serialize(other.wait_for_update("available_commands_update").value()), HasSubstr("Mend"));
  box.project.write(".claude/skills/new-one/SKILL.md", "New.");
  client.call_on_session("_tenon/typing");
  EXPECT_THAT(serialize(other.wait_for_update("available_commands_update").value()), HasSubstr("new-one"));
  client.turn("/project:undo");
  EXPECT_THAT(model.request(2).user_text(), HasSubstr("My own undo."));
}

TEST(MarkdownCommands, ComeFromPluginsAndFromTheRepositorysRoot) {
  const ScriptedModel model(always(says("Done.")));
  Sandbox box(model);
  box.home.write("plugins/kit/commands/lint.md", "Run ${CLAUDE_PLUGIN_ROOT}/lint.");
  box.project.write(".git/HEAD", "");
  box.project.write(".claude/commands/top.md", "From the root.");
  box.project.write(".claude/commands/both.md", "From the root.");
  box.project.write("app/.agents/commands/both.md", "From the app.");
  box.shell.cwd = box.project / "app";
  for (const char* command : {"/kit:lint", "/LINT", "/top", "/both"}) box.tenon({"run", command});
  for (const int n : {0, 1})
    EXPECT_THAT(model.request(n).user_text(), HasSubstr((box.home / "plugins/kit/lint").string()));
  EXPECT_THAT(model.request(2).user_text(), HasSubstr("From the root."));
  EXPECT_THAT(model.request(3).user_text(), HasSubstr("From the app."));
}

TEST(MarkdownCommands, TakeTheSelectionUnlessItIsSecret) {
  const ScriptedModel model(always(says("Done.")));
  const Sandbox box(model);
  box.home.write("commands/explain.md", "Explain <{selection}> to {{args}}.");
  EXPECT_THAT(box.tenon({"run", "/explain"}).err, HasSubstr("needs a selection"));
  Client editor = box.connect();
  const auto select = [&](const char* file) {
    editor.call("_tenon/editor/view", {{"selection", {{"path", (box.project / file).native()}, {"text", "x = $0"}}}});
  };
  select("a.c");
  editor.turn("/explain me");
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("Explain <x = $0> to me."));
  select(".env");
  const json::array prompt{json::object{{"type", "text"}, {"text", "/explain me"}}};
  EXPECT_THAT(
      editor.error_of("session/prompt", {{"sessionId", editor.session()}, {"prompt", prompt}})["message"].text(),
      HasSubstr("permission rules"));
}

TEST(MarkdownCommands, TheirModelAndRulesHoldForOneTurn) {
  const ScriptedModel model(in_each_turn(runs("touch made")));
  const Sandbox box(model);
  box.home.write("commands/quick.md", markdown("model: haiku\nallowed-tools: Bash(touch:*)", "Quickly."));
  box.tenon({"run", "/quick"});
  EXPECT_TRUE(fs::remove(box.project / "made"));
  EXPECT_THAT(model.last_request().model, HasSubstr("haiku"));
  box.tenon({"run", "-c", "Again"});
  EXPECT_THAT(model.last_request().model, Not(HasSubstr("haiku")));
  box.tenon({"run", "--deny", "Bash(touch *)", "/quick"});
  box.tenon({"run", "--mode", "plan", "/quick"});
  EXPECT_FALSE(fs::exists(box.project / "made"));
}

TEST(MarkdownCommands, ASnippetAsksLikeAnyCommandAndCanBeUndone) {
  const ScriptedModel model{says("Done.")};
  const Sandbox box(model);
  box.home.write("commands/look.md", "Said: !`echo said-$((1+1)) | tee $0`");
  Client client = box.connect();
  client.start_turn("/look made");
  client.approve(client.wait_for_approval());
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("said-2"));
  EXPECT_EQ(box.project.read("made"), "said-2\n");
  box.tenon({"undo"});
  EXPECT_FALSE(fs::exists(box.project / "made"));
}

TEST(P41_Trust, NoCommandOfAProjectRunsOrAllowsAnythingBeforeIt) {
  const ScriptedModel model(in_each_turn(runs("touch allowed")));
  const Sandbox box(model);
  const auto write = [&](std::string_view body) {
    box.project.write(".claude/commands/go.md",
                      markdown("allowed-tools: Bash(touch *)\nmodel: anthropic/theirs", body));
  };
  const auto made = [&] { return fs::remove(box.project / "ran") + fs::remove(box.project / "allowed"); };
  write("Go. !`touch ran`");
  EXPECT_THAT(box.tenon({"run", "/go"}).err, HasSubstr("not trusted"));
  EXPECT_EQ(made(), 0);
  EXPECT_NE(model.last_request().model, "theirs");
  box.tenon({"run", "--mode", "bypass", "/go"});
  EXPECT_FALSE(fs::exists(box.project / "ran"));
  made();

  EXPECT_THAT(box.tenon({"trust", "show"}).out,
              AllOf(HasSubstr("go.md: runs touch ran"), HasSubstr("allows Bash(touch *)")));
  box.tenon({"trust", "grant"});
  write("Other words. !`touch ran`");
  box.tenon({"run", "/go"});
  EXPECT_EQ(made(), 2);
  write("Go. !`touch  ran`");
  box.tenon({"run", "/go"});
  EXPECT_EQ(made(), 0);
}

}  // namespace
}  // namespace tenon::test
