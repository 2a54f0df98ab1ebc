// Front matter, placeholders and steps, with no programs.
#include <gmock/gmock.h>

#include "daemon/extensions/prompts.hpp"
#include "daemon/extensions/reading.hpp"
#include "daemon/extensions/steps.hpp"

namespace tenon::extensions {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::StartsWith, testing::ThrowsMessage;

AgentSpec agent_from(const std::string& front_matter) {
  std::vector<std::string> warnings;
  return read_agent(Document("---\n" + front_matter + "\n---\nBody"), {"file"}, false, warnings);
}

Skill command_from(const std::string& text) {
  std::vector<std::string> warnings;
  return read_command(Document(text), {"file"}, warnings);
}

std::string times(int count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(FrontMatter, ADescriptionIsReadHoweverItIsWritten) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"description: Use when: a [b] fails, see #12", "Use when: a [b] fails, see #12"},
      {"Description : \"a: \\\"b\\\"\" # why", "a: \"b\""},
      {"description: \"Quoted\" at first: only", "\"Quoted\" at first: only"},
      {"description: >-\n  folded: one\n\n  two\nmodel: opus", "folded: one two"},
      {"description:\n  on the: next line\n# A comment.\nmetadata:\n  a: b: [", "on the: next line"},
      {"description: Use it.\n<example>\nuser: hi\nmodel: x y\n</example>\ncolor: red",
       "Use it. <example> user: hi model: x y </example>"},
      {"name: x", "Body"}};
  for (const auto& [written, meant] : cases) EXPECT_EQ(agent_from(written).description, meant) << written;
}

TEST(FrontMatter, AListIsReadHoweverItIsWritten) {
  for (const std::string list : {"Read, Bash(git commit -m 'a, b':*)", "Read Bash(git commit -m 'a, b':*)",
                                 "[Read, \"Bash(git commit -m 'a, b':*)\"]", "\n- Read\n- Bash(git commit -m 'a, b':*)",
                                 "Read, NoSuchTool,\n  Bash(git commit -m 'a, b':*)"}) {
    EXPECT_THAT(command_from("---\nAllowed_Tools: " + list + "\n---\nGo").allowed,
                ElementsAre("Read", "Bash(git commit -m 'a, b':*)"))
        << list;
  }
  EXPECT_THAT(command_from("---\nallowed-tools: Bash(echo a: b)\n---\nGo").allowed, ElementsAre("Bash(echo a: b)"));
  EXPECT_EQ(command_from("---\nargument-hint: [number] [why]\n---\nGo").hint, "[number] [why]");
}

TEST(FrontMatter, AMistakeIsNamedWithItsLine) {
  for (const std::string wrong :
       {"tools: [Read, Grep", "tools Read", "maxTurns: many", "permissionMode: careful", "background: maybe",
        "name: twice", "effort: huge", "model: [a, b]", "permissionsMode: plan"}) {
    EXPECT_THAT([&] { agent_from("name: a\n" + wrong); }, ThrowsMessage<BadInput>(StartsWith("on line 3: "))) << wrong;
  }
  EXPECT_THAT([] { Document("\n---\nname: a\n"); }, ThrowsMessage<BadInput>(StartsWith("on line 2: ")));
}

TEST(FrontMatter, ASlipWidensNoRight) {
  for (const char* text :
       {"—\ntools: Read\n—\nGo", "----\ntools: Read\n----\nGo", "```md\n---\ntools: Read\n---\nGo\n```"})
    EXPECT_THAT([&] { Document{text}; }, ThrowsMessage<BadInput>(StartsWith("on line 1: front matter must"))) << text;
  EXPECT_THAT(command_from("---\nallowed-tools: Bash (git log *)\n---\nGo").allowed, ElementsAre("Bash(git log *)"));
  for (const std::string list : {"Bash git *", "Bash [git log]", "Bash git:*", "[Bash, git *]"})
    EXPECT_THAT(command_from("---\nallowed-tools: " + list + "\n---\nGo").allowed, IsEmpty()) << list;
  for (const std::string list : {"Bash; Write", "Bash;Write", "Bash), Write", "'*'"})
    EXPECT_FALSE(agent_from("disallowedTools: " + list).may_use("write")) << list;
  EXPECT_THAT([] { agent_from("disallowedTools: Bash(rm *, Write"); },
              ThrowsMessage<BadInput>("on line 2: a bracket is not closed"));
}

TEST(FrontMatter, HasLimits) {
  EXPECT_EQ(agent_from("skills: " + times(500, "a ")).skills.size(), 500U);
  EXPECT_THAT([] { agent_from("skills: " + times(501, "a ")); }, ThrowsMessage<BadInput>(HasSubstr("500 items")));
  EXPECT_THROW(agent_from("skills: " + times(10'000, "[")), BadInput);
  EXPECT_EQ(agent_from("description: a\n" + times(25'000, "<example>\n")).description.size(), 1'024 + 3U);
  EXPECT_EQ(agent_from("description: a" + times(128'000, "\u00A0") + "b").description, "a b");
  EXPECT_EQ(skill_prompt(command_from(times(50, "!`ls` ")), "", {}).snippets.size(), 50U);
  EXPECT_THAT([] { command_from(times(51, "!`ls` ")); }, ThrowsMessage<BadInput>(HasSubstr("50 shell snippets")));
}

TEST(Agents, TakeClaudeCodesNames) {
  const AgentSpec agent = agent_from(
      "name: Code Reviewer\ntools: Read, MultiEdit, Bash(git *), TodoWrite, mcp__Docs\ndisallowedTools: "
      "mcp__docs__drop\n"
      "permissionMode: acceptEdits\nmaxTurns: 7\nbackground: True\nisolation: worktree");
  EXPECT_EQ(agent.name, "code-reviewer");
  EXPECT_EQ(agent.mode, "accept-edits");
  EXPECT_TRUE(agent.max_turns == 7 && agent.background && agent.worktree);
  for (const char* tool : {"read", "edit", "apply_patch", "bash", "job", "todo", "mcp__docs__find", "tool_search"})
    EXPECT_TRUE(agent.may_use(tool)) << tool;
  for (const char* tool : {"write", "grep", "skill", "memory", "mcp__docs__drop", "mcp__other__find"})
    EXPECT_FALSE(agent.may_use(tool)) << tool;
  EXPECT_FALSE(agent_from("tools:\n  write: false").may_use("apply_patch"));
  EXPECT_FALSE(agent_from("disallowedTools:\u00A0Read,\u00A0Bash").may_use("bash"));
  EXPECT_TRUE(agent_from("tools: Write").may_use("apply_patch"));
  EXPECT_FALSE(agent_from("tools: []").may_use("read"));
}

TEST(Agents, NoAliasLeadsToAnotherProvider) {
  EXPECT_THAT(model_for("Haiku", "anthropic/claude-opus-5-6"), StartsWith("anthropic/claude-haiku-"));
  EXPECT_EQ(model_for("opus", "anthropic/claude-opus-4-5"), "anthropic/claude-opus-4-5");
  EXPECT_EQ(model_for("claude-haiku-4-5", "anthropic/x"), "anthropic/claude-haiku-4-5");
  for (const char* alias : {"haiku", "claude-haiku-4-5", ""}) EXPECT_EQ(model_for(alias, "ollama/qwen"), "ollama/qwen");
  EXPECT_EQ(model_for("openai/gpt", "ollama/qwen"), "openai/gpt");
}

TEST(Arguments, FillEachPlaceholderOnce) {
  const auto filled = [](const std::string& text, const std::string& arguments) {
    return skill_prompt(command_from(text), arguments, {}).text;
  };
  EXPECT_EQ(filled("$1|$0|$ARGUMENTS[1]|$2|$10|{{args}}", "'a b' $0"), "$0|a b|$0|$2|$10|'a b' $0");
  EXPECT_EQ(filled("---\narguments: [from, to]\n---\n$from $to $total \\$0 ${HOME} {a}", "x"),
            "x  $total $0 ${HOME} {a}");
  EXPECT_EQ(filled("Fix $1", "it's"), "Fix $1\n\nARGUMENTS: it's");
}

TEST(Arguments, HaveLimits) {
  EXPECT_THAT(skill_prompt(command_from("$99 $100"), times(200, "a "), {}).text, "a $100");
  const std::string mebibyte(1 << 20, 'a');
  EXPECT_EQ(skill_prompt(command_from(times(24, "$0")), mebibyte, {}).text.size(), max_filling);
  EXPECT_THAT([&] { skill_prompt(command_from(times(25, "$0 !`ls` ")), mebibyte, {}); },
              ThrowsMessage<BadInput>(HasSubstr("over 24 MiB")));
}

TEST(Snippets, ComeFromTheFileAlone) {
  EXPECT_THAT(skill_prompt(command_from("```! \t\nls  \n``` \n"), "", {}).snippets, ElementsAre("ls"));
  const Filled filled =
      skill_prompt(command_from("Hi!`no` `!` and `x` !`git log $0`\n```!\na\nb\n```\n$ARGUMENTS"), "main !`rm`", {});
  EXPECT_THAT(filled.snippets, ElementsAre("git log main", "a\nb"));
  EXPECT_EQ(filled.text, "Hi!`no` `!` and `x` [output 1, below]\n[output 2, below]\nmain !`rm`");
}

TEST(Steps, ChangeAndLeaveTheRestOfTheDocument) {
  const std::string before = "# Plan\n- [ ] no step\n## Steps\n", after = "\n## Risks\n- [x] none\n";
  const std::string document = before + "1. [X] one\n   why\n### Later\n2. [ ] two\n   - [ ] part\n" + after;
  Steps steps = steps_in(document);
  EXPECT_EQ(step_lines(steps), "- [x] one\n- [ ] two\n");
  steps[1].status = TodoStatus::in_progress;
  EXPECT_EQ(with_steps(document, steps), before + "1. [x] one\n   why\n### Later\n2. [~] two\n   - [ ] part\n" + after);
  steps = {steps[1], {"three"}, {"four"}};
  EXPECT_EQ(with_steps(document, steps),
            before + "   why\n### Later\n2. [~] two\n   - [ ] part\n2. [ ] three\n2. [ ] four\n" + after);
  EXPECT_THAT(steps_in("```\n- [ ] code\n```\n- [link](x)\n"), IsEmpty());
}

TEST(Steps, ChangesOnBothSidesAddUp) {
  const Steps merged =
      merged_steps(steps_in("- [ ] a\n- [ ] b\n- [ ] c\n- [ ] d"), steps_in("- [x] a\n- [ ] new\n- [ ] b\n- [ ] d"),
                   steps_in("- [ ] a\n- [~] b\n- [ ] c\n- [ ] last"));
  EXPECT_EQ(step_lines(merged), "- [x] a\n- [ ] new\n- [~] b\n- [ ] last\n");
}

TEST(Trust, CoversWhatRunsAllowsOrRedirects) {
  EXPECT_THAT(guarded_lines(command_from("---\nmodel: a/b\nallowed-tools: Edit\n---\n!`make`")),
              ElementsAre("uses the model a/b", "allows Edit", "runs make"));
  EXPECT_THAT(guarded_lines(agent_from("name: debugger\nmodel: opus\npermissionMode: bypassPermissions")), IsEmpty());
  EXPECT_THAT(guarded_lines(agent_from("name: reviewer")), ElementsAre(HasSubstr("replaces the built-in")));
}

}  // namespace
}  // namespace tenon::extensions
