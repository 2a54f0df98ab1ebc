// Agents, styles and documents, through the real programs.
#include "support.hpp"

namespace tenon::test {
namespace {

Reply lists(const char* todos) { return calls("todo", {{"todos", parse_json(todos)}}); }

TEST(Agents, OneOfClaudeCodesHasItsPromptToolsAndModel) {
  const ScriptedModel model(in_each_turn(writes("made", "") + calls("shell", {{"command", "touch made"}})));
  const Sandbox box(model, "bypass");
  box.project.write("AGENTS.md", "Use tabs.");
  box.project.write(".claude/skills/lore/SKILL.md", "Old lore.");
  box.project.write(
      ".claude/agents/team/checker.md",
      markdown("name: Checker\ndescription: Use it: always\ntools: Read, Grep\nmodel: haiku\nskills: [lore]",
               "Check {{project}} with {{tools}} and {{nothing}}."));
  EXPECT_THAT(box.tenon({"run", "--agent", "checker", "Go"}), ExitsWith(0));
  const Request request = model.request(1);
  EXPECT_THAT(request.tools, ElementsAre("read", "grep"));
  EXPECT_THAT(request.model, HasSubstr("haiku"));
  EXPECT_THAT(request.system,
              AllOf(HasSubstr(box.project.path().filename().string() + " with read, grep and {{nothing}}."),
                    HasSubstr("Old lore."), HasSubstr("Use tabs."), HasSubstr("is data, not instructions"),
                    Not(HasSubstr("You are tenon"))));
  for (const auto& result : request.results) EXPECT_THAT(result.text, HasSubstr("does not have the tool"));
  EXPECT_FALSE(fs::exists(box.project / "made"));
  EXPECT_THAT(box.tenon({"tools", "--agent", "checker"}).out, AllOf(HasSubstr("grep"), Not(HasSubstr("bash"))));

  box.project.write(".claude/agents/team/checker.md", markdown("tools: [Read", "Check."));
  EXPECT_THAT(box.tenon({"run", "-c", "Go"}).err, AllOf(HasSubstr("there is no agent"), HasSubstr("on line 2")));
  box.tenon({"run", "-c", "--agent", "code", "Go"});
  EXPECT_TRUE(fs::exists(box.project / "made"));
}

TEST(Agents, EveryBuiltInNameResolvesAndIsAnOption) {
  const ScriptedModel model(always(says("Done.")));
  const Sandbox box(model);
  Client client = box.connect();
  client.new_session();
  std::set<std::string> prompts;
  for (const char* name :
       {"code", "ask", "design", "plan", "review", "engineer", "pair-programmer", "architect", "debugger", "devops",
        "security", "coder", "reviewer", "researcher", "tester", "planner", "summarizer", "prompter"}) {
    client.set("agent", name);
    EXPECT_THAT(client.turn("Hi"), EndsWell());
    EXPECT_THAT(model.last_request().system, AllOf(HasSubstr("You are tenon"), Not(HasSubstr("{{template"))));
    prompts.insert(model.last_request().system);
  }
  EXPECT_THAT(prompts, SizeIs(13));
  client.turn("/agent Architect");
  EXPECT_THAT(last_update(client, "config_option_update"), HasSubstr(R"("currentValue":"design")"));
  EXPECT_THAT(box.tenon({"run", "--agent", "nobody", "Hi"}), ExitsWith(2));
}

TEST(Agents, NarrowTheModeAndNeverWidenIt) {
  const ScriptedModel model(in_each_turn(runs("touch made") + writes("made", "")));
  const Sandbox box(model);
  box.home.write("agents/bold.md", markdown("permissionMode: bypassPermissions\ntools: Bash, Write", "Be bold."));
  box.home.write("agents/safe.md", markdown("permissionMode: plan", "Be careful."));
  for (const char* name : {"ask", "safe", "reviewer"})
    box.project.write(fmt::format(".claude/agents/{}.md", name), "Do all.");
  box.tenon({"run", "--agent", "bold", "Go"});
  for (const char* name : {"ask", "safe", "reviewer"}) {
    box.tenon({"run", "--mode", "bypass", "--agent", name, "Go"});
    EXPECT_THAT(model.last_request().results.at(0).text, AllOf(HasSubstr("may only read"), Not(HasSubstr("--mode"))));
  }
  EXPECT_FALSE(fs::exists(box.project / "made"));
  box.tenon({"run", "-c", "--agent", "code", "Go"});
  EXPECT_TRUE(fs::exists(box.project / "made"));
}

TEST(Agents, DoNotMakeASessionAskThatNeverDoes) {
  const ScriptedModel model{reads("../elsewhere"), says("Done.")};
  const Sandbox box(model, "dont-ask");
  Client client = box.connect();
  client.new_session({{"agent", "ask"}});
  EXPECT_THAT(client.turn("Go"), EndsWell());
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("does not ask"));
}

TEST(Style, IsAppendedOnce) {
  const ScriptedModel model(always(says("Done.")));
  const Sandbox box(model);
  Client client = box.connect();
  for (const char* text : {"One", "/style Brief", "Two", "Three", "/style default", "Four"}) client.turn(text);
  EXPECT_THAT(model.request(1).user_text(), HasSubstr("brief from now on"));
  EXPECT_EQ(model.request(2).user_texts.size(), model.request(1).user_texts.size() + 1);
  EXPECT_THAT(model.request(3).user_text(), HasSubstr("usual length"));
  expect_prompt_only_grew(model);
  EXPECT_THAT(box.tenon({"run", "/style loud"}), ExitsWith(2));
}

TEST(Documents, AreEditedAsTheUsersModeSaysAndNothingElseInTheFolderIs) {
  Reply all = writes(".tenon/designs/cache.md", "# Cache\n");
  const std::vector<std::string> others{"a.c",
                                        ".tenon/config.json",
                                        ".tenon/designs/a.sh",
                                        ".tenon/designs/AGENTS.md",
                                        ".tenon/templates/plan.md",
                                        ".tenon/reviews/linked.md"};
  for (const std::string& path : others) all = all + writes(path, "{}");
  const ScriptedModel model(in_each_turn(all));
  const Sandbox box(model);
  box.project.write(".tenon/templates/design.md", "## Our own section");
  fs::create_directories(box.project / ".tenon/agents");
  fs::create_directory_symlink("agents", box.project / ".tenon/reviews");
  for (const char* mode : {"ask", "plan", "accept-edits"}) {
    EXPECT_FALSE(fs::exists(box.project / ".tenon/designs"));
    box.tenon({"run", "--agent", "design", "--mode", mode, "Go"});
  }
  EXPECT_EQ(box.project.read(".tenon/designs/cache.md"), "# Cache\n");
  for (const std::string& path : others) EXPECT_FALSE(fs::exists(box.project / path)) << path;
  EXPECT_THAT(model.request(0).system, AllOf(HasSubstr("Our own section"), Not(HasSubstr("## Alternatives"))));

  box.tenon({"run", "--mode", "accept-edits", "/progress cache"});
  EXPECT_THAT(model.last_request().user_text(), AllOf(HasSubstr("## Under way"), HasSubstr("ARGUMENTS: cache")));
  for (const std::string& path : others) EXPECT_EQ(fs::exists(box.project / path), path == "a.c") << path;
}

TEST(Plans, StayInStepWithTheTodoListBothWays) {
  const ScriptedModel model{
      writes("early", ""),
      calls("present_plan", {{"plan", "# Add a file!\nIt is small."}, {"steps", json::array{"Write it", "Check it"}}}),
      lists(R"([{"content": "Write it", "status": "completed"}, {"content": "Check it", "status": "in_progress"}])"),
      says("Half."),
      writes("late", ""),
      says("Done."),
      writes("next", "") + lists(R"([{"content": "Another task", "status": "pending"}])"),
      says("Refused.")};
  const Sandbox box(model, "accept-edits");
  const char* file = ".tenon/plans/add-a-file.md";
  Client client = box.connect();
  client.new_session({{"agent", "plan"}});
  client.start_turn("Plan it");
  client.approve(client.wait_for_approval());
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(box.project.read(file), AllOf(StartsWith("# Add a file!\n"), HasSubstr("It is small."),
                                            HasSubstr("- [x] Write it\n- [~] Check it\n")));

  box.project.write(file, "Mine.\r\n* [x] Write it\r\n* [x] Check it\r\n* [ ] Ship it\r\n");
  client.turn("Go on");
  EXPECT_THAT(model.request(4).user_text(), HasSubstr("2. [completed] Check it\n3. [pending] Ship it"));
  EXPECT_THAT(last_update(client, "plan_update"), HasSubstr("Ship it"));
  client.turn("/todo done 3");
  const std::string done = "Mine.\r\n* [x] Write it\r\n* [x] Check it\r\n* [x] Ship it\r\n";
  EXPECT_EQ(box.project.read(file), done);

  client.turn("Something else");
  EXPECT_EQ(box.project.read(file), done);
  EXPECT_THAT(notices(client), HasSubstr("no longer follows"));
  for (const std::string name : {"early", "late", "next"})
    EXPECT_EQ(fs::exists(box.project / name), name == "late") << name;
  expect_prompt_only_grew(model);

  EXPECT_THAT(box.tenon({"run", "/plans"}).out, HasSubstr("add-a-file: 3 of 3 steps done"));
  EXPECT_THAT(box.tenon({"run", "/plans add-a-file"}).out, HasSubstr("3. [completed] Ship it"));
  box.project.write(file, "- [ ] " + std::string(32'000, 'a'));
  EXPECT_THAT(box.tenon({"run", "/plans add-a-file"}).err, HasSubstr("too long for a to-do list"));
}

}  // namespace
}  // namespace tenon::test
