// Hooks' settings and answers, what they are shown of a change, and the diffs that git and gh print.
#include <fmt/format.h>

#include "daemon/config/layers.hpp"
#include "daemon/git/diff_text.hpp"
#include "daemon/hooks/answer.hpp"
#include "daemon/hooks/effects.hpp"
#include "daemon/hooks/listing.hpp"
#include "daemon/hooks/patch_forms.hpp"
#include "daemon/team/difficulty.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::fuzz {
namespace {

void hook_settings(std::string_view input) {
  const auto loaded = [](const config::Sources& sources) {
    return unless_refused<Error>([&] { return config::combine(sources, ""); });
  };
  const config::Source file{"/r/.claude/settings.json", std::string(input)};
  const auto outer =
      std::make_shared<const config::Sources>(config::Sources{.project = {"/r/.tenon/config.json"}, .foreign = {file}});
  const auto own = loaded({.users_foreign = file});
  const auto untrusted = loaded({.project = {"/r/sub/.tenon/config.json"}, .outer = outer});
  const auto trusted = loaded({.project = {"/r/sub/.tenon/config.json"}, .outer = outer, .outer_is_trusted = true});
  require(untrusted && untrusted->hooks.empty(), "those of a folder above wait for trust");
  if (!own || !trusted) return;
  require(trusted->hooks.size() == own->hooks.size(), "with it they count as the user's do");
  require(own->hooks.empty() || untrusted->awaits_trust, "the user is asked about them");
  require(is_inert(hooks::list_hooks(*own)), "their list is inert");
  for (const hooks::Selected& hook : hooks::select(*trusted, {"PreToolUse", {}, "Bash"}))
    require(hook.event == "PreToolUse" && hook.height == 1,
            "one that is chosen is for the event, and knows its folder");
}

void hook_answer(std::string_view input) {
  const auto [output, errors] = fields<2>(input);
  for (const char* event : {"PreToolUse", "PermissionRequest", "SessionStart", "Stop"}) {
    for (const int code : {0, 1, 2}) {
      const hooks::Hook hook{.event = event, .type = "command", .command = "check"};
      const hooks::Answer answer = hooks::answer_of(hook, {code, code == 0 ? "" : "failed", output, errors});
      const bool denies = answer.decision == hooks::Decision::deny;
      require(denies || code != 2 || !hooks::can_block(event), "status 2 blocks, whatever is printed");
      require(answer.decision < hooks::Decision::ask || !answer.reason.empty(), "what holds back has a reason");
      require(is_utf8(answer.output.value_or("")), "a new result is text");
      for (const auto& texts : {answer.context, answer.notices, {answer.reason, answer.halt.value_or("")}}) {
        for (const std::string& text : texts)
          require(is_inert(text) && text.size() < 11'000, "it says little, inertly");
      }
      hooks::Answer both{hooks::Decision::deny, "No"};
      both.add(answer);
      require(both.decision == hooks::Decision::deny, "it lifts no other's denial");
    }
  }
}

void hook_exports(std::string_view input) {
  for (const auto& [name, value] : hooks::variables_set_in(input))
    require(input.find(std::string(name).append("=").append(value)) != npos, "a variable is one that was listed");
  std::string listing(input);
  std::ranges::replace(listing, '\0', ' ');
  listing.insert(0, "A=").push_back('\0');
  require(hooks::variables_set_in(listing + '\0' + listing).empty(), "one that stays is not taken");
}

void patch_for_hooks(std::string_view input) {
  const std::string patch = as_text(input);
  const auto forms = unless_refused<Error>([&] { return hooks::forms_of_patch(patch); });
  if (!forms) return;
  const auto again = unless_refused<Error>([&] { return hooks::forms_of_patch(hooks::patch_with(patch, *forms)); });
  const auto same = [](const hooks::Form& a, const hooks::Form& b) { return a.name == b.name && a.input == b.input; };
  require(!again || std::ranges::equal(*forms, *again, same), "a patch that is written anew does what hooks saw");
}

void effects_for_hooks(std::string_view input) {
  const auto [before, after] = fields<2>(as_text(input));
  const json::value edit = hooks::effects_in({tools::make_diff("/a", before, after)}).at(0).input;
  for (const std::string_view line : tools::split_lines(after)) {
    require(before.find(line) != npos || Peek(edit)["new_string"].text().find(line) != npos, "a new line is shown");
  }
}

// With the name in octal, as git writes an unusual one.
void withheld_diff(std::string_view input) {
  const auto parts = fields<2>(input);
  const std::string &name = parts[0], &diff = parts[1];
  require(git::without_files(diff, [](const std::string&) { return false; }) == diff, "what is not withheld stays");
  if (name.empty()) return;
  std::string quoted;
  for (const unsigned char c : name) quoted += fmt::format("\\{:03o}", c);
  const auto is_it = [&](const std::string& each) { return each == name; };
  const std::string others = "diff --git a/x b/x\n" + diff + '\n';
  const std::string secret = fmt::format("diff --git a b\n--- /dev/null\n+++ \"b/{}\"\n@@ -0,0 +1 @@\n+hush\n", quoted);
  require(git::without_files(others + secret + others, is_it) == git::without_files(others + others, is_it),
          "nothing stays of a file that is withheld");
}

void task_difficulty(std::string_view input) {
  const team::Difficulty guess = team::difficulty_of(as_text(input));
  require(!guess.why.empty() && guess.why.size() < 1'000 && is_utf8(guess.why), "a guess has a short reason");
}

}  // namespace

Targets hook_targets() {
  using namespace std::string_literals;
  return {
      {"hook_settings",
       hook_settings,
       {R"j({"hooks": {"PreToolUse": [{"matcher": "Edit|Ba.h", "hooks": [{"command": "a `b`", "timeout": 1.5},)j"
        R"j({"command": "c", "args": ["d e"], "if": "Bash(f *)", "async": true}, {"type": "http"}]}], "Stop": 1}})j"}},
      {"hook_answer",
       hook_answer,
       {R"({"decision": "block", "reason": "a\u001b[2J", "continue": false, "systemMessage": "é"}¦b)",
        R"({"hookSpecificOutput": {"permissionDecision": "Ask", "updatedInput": {"a": 1}, "additionalContext": "b",)"
        R"("updatedToolOutput": [{"text": "c"}], "decision": {"behavior": "deny", "interrupt": true}}})",
        "\xEF\xBB\xBFplain\r\n¦\xFF"}},
      {"hook_exports", hook_exports, {"A=1\0B=2\0\0A=1\0B=3=\n\0_=c\0D\0"s}},
      {"hook_patch",
       patch_for_hooks,
       {"*** Begin Patch\n*** Add File: a\n+b\n+\n*** Update File: c\n*** Move to: d\n@@ e\n f\n-g\n+h\n@@\n+i\n"
        "*** End of File\n*** Delete File: j\n*** End Patch\n"}},
      {"hook_effects", effects_for_hooks, {"a\n-b\nc\r\nd¦a\n+b\n@@\nd\né"}},
      {"withheld_diff",
       withheld_diff,
       {"é/.env¦--- a/b c\t\n+++ \"b/\\303\\251\\t\\\"\"\n@@ -1 +1 @@\n--- a/.env\n+x\ndiff --git a/y b/y\n+++ \"\\"}},
      {"difficulty", task_difficulty, {"Fix the deadlocké in @a b.c d.py\n- e\n1. f\n* a race, a typo"}},
  };
}

}  // namespace tenon::fuzz
