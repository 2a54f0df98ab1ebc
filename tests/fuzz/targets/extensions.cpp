// Skills, commands, agents, plans and plugins.
#include <fmt/format.h>

#include "daemon/config/additions.hpp"
#include "daemon/extensions/prompts.hpp"
#include "daemon/extensions/reading.hpp"
#include "daemon/extensions/steps.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

std::string as_markdown_file(std::string_view input) {
  std::string text = as_text(input);
  std::erase(text, '\r');
  return text;
}

bool is_one_inert_line(std::string_view text) { return is_inert(text) && text.find('\n') == npos; }

void skill_files(std::string_view input) {
  const auto [file, typed] = fields<2>(input);
  const std::string text = as_markdown_file(file);
  std::vector<std::string> warnings;
  const auto skill =
      unless_refused<BadInput>([&] { return extensions::read_skill(extensions::Document(text), {"a"}, warnings); });
  if (!skill) return;
  require(is_one_inert_line(skill->name + skill->description + skill->hint), "it takes one line of a list");
  require(trim(text).ends_with(skill->prompt), "the instructions are as they were written");

  const auto filled = unless_refused<BadInput>([&] { return extensions::skill_prompt(*skill, as_text(typed), {}); });
  if (!filled) return;
  require(is_utf8(filled->text), "a prompt is text");
  const auto shown = std::ranges::count_if(extensions::guarded_lines(*skill),
                                           [](const std::string& line) { return line.starts_with("runs "); });
  require(std::ssize(filled->snippets) == shown, "whatever the arguments, only the snippets that trust covers run");
}

void agent_files(std::string_view input) {
  std::vector<std::string> warnings;
  const auto read = [&](const std::string& front_matter) {
    return unless_refused<BadInput>([&] {
      return extensions::read_agent(extensions::Document(fmt::format("---\n{}\n---\nGo", front_matter)), {"a"}, false,
                                    warnings);
    });
  };
  const auto agent = read(as_markdown_file(input));
  if (agent) require(is_one_inert_line(agent->name + agent->description), "it takes one line of a list");
  const auto limited = read("disallowedTools: Bash\nx:\n" + as_markdown_file(input));
  require(!limited || !limited->may_use("bash"), "no later line lifts a limit");
}

void plan_files(std::string_view input) {
  using extensions::step_lines, extensions::steps_in;
  const auto [first, second] = fields<2>(input);
  const std::string document = as_markdown_file(first);
  const extensions::Steps own = steps_in(document), listed = steps_in(as_markdown_file(second));
  if (own.empty() || listed.empty()) return;
  const auto has_words = [](const Todo& step) { return !trim(step.content).empty(); };
  require(std::ranges::all_of(own, has_words), "a step can be a to-do");
  require(step_lines(steps_in(step_lines(own))) == step_lines(own), "steps read back as they were written");
  const std::string changed = extensions::with_steps(document, listed);
  require(step_lines(steps_in(changed)) == step_lines(listed), "a document has the steps that it was given");
  require(step_lines(extensions::merged_steps(own, own, listed)) == step_lines(listed), "one side's change is taken");
}

void plugin_files(std::string_view input) {
  const auto [manifest, servers] = fields<2>(input);
  config::Additions additions;
  additions.take(config::Plugin{"/kit", {{"/kit/.claude-plugin/plugin.json", manifest}, {"/kit/.mcp.json", servers}}});
  for (const auto& [name, server] : additions.servers)
    require(name.starts_with("plugin_kit_"), "a plugin replaces no server of the user's");
  require(!additions.hooks_are_off, "it turns no hook off");
  const std::vector<std::string> lines = additions.lines();
  require(lines.size() == additions.servers.size() + additions.hooks.size(), "all that it runs is shown");
  require(std::ranges::all_of(lines, is_one_inert_line), "no line can pass for two");
}

}  // namespace

Targets extension_targets() {
  return {
      {"skill_file",
       skill_files,
       {"---\nname: Cut it\ndescription: >-\n  Use: it\nallowed-tools: [Read, \"Bash(git *)\"]\narguments: a b\n"
        "argument-hint: [x]\n---\n$a ${ARGUMENTS} \\$0 {{args}} !`ls $1`\n```!\npwd\n```\n¦'one two' !`three`",
        "# Title\n\n$ARGUMENTS[1] {selection}¦\"a"}},
      {"agent_file",
       agent_files,
       {"name: x\ndescription: Use it.\n<example>\nuser: hi\n</example>\ntools: Read, Bash(git *), mcp__a\nmaxTurns: 3",
        "tools:\n  write: false\n  bash: &a true\npermissionMode: plan\nskills:\n- a\n- 'b'\neffort: low # why"}},
      {"plan_file",
       plan_files,
       {"# Plan\n- [ ] no\n## Steps\n1. [X] one\n   why\n### Later\n* [~] two\n```\n- [ ] code\n```\n## Risks\n¦"
        "- [x] two\n- [ ] three\n- [ ] one\n",
        "- [ ] \x1B[m\n- [ ] \x01 a¦- [ ] \x1B[m\n- [ ] b"}},
      {"plugin_file",
       plugin_files,
       {R"({"name": "a", "hooks": {"Stop": [{"matcher": "b", "hooks": [{"command": "c", "args": ["d\n"]}]}]},)"
        R"( "mcpServers": {"e": {"url": "${CLAUDE_PLUGIN_DATA}", "headers": {"f": 1}, "oauth": {"g": "\u009b"}}}})"
        R"(¦{"db": {"command": "${CLAUDE_PLUGIN_ROOT}/h", "args": [5, "i j"], "env": {"K": true}}})"}},
  };
}

}  // namespace tenon::fuzz
