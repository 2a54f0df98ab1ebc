// Shell commands and rules. Commands are only read and judged: none is ever run.
#include "daemon/policy/policy.hpp"

#include <fmt/format.h>

#include "daemon/policy/modes.hpp"
#include "daemon/policy/shell/script.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon::fuzz {
namespace {

using policy::Verdict;

const policy::Places& made_up_places() {
  static const test::Scratch home;
  static const policy::Places places = [] {
    for (const char* file : {"app/a.txt", "app/.env", "app/src/main.c", "notes/b.txt"}) home.write(file, "made up\n");
    return policy::Places{.folders = {home / "app"}, .home = home.path()};
  }();
  return places;
}

bool runs_marker(const policy::Script& script) {
  return std::ranges::count(script.parts, "marker", &policy::Part::program) > 0;
}

void shell_scripts(std::string_view input) {
  const std::string command = as_text(input);
  const policy::Script script = policy::read_script(command);
  if (!script.opaque) {
    const policy::Script longer = policy::read_script(command + "\n\nmarker");
    require(longer.opaque || runs_marker(longer), "a command that is understood hides none after it");
  }
  std::string quoted = "echo '";
  for (const char c : command) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  const policy::Script echo = policy::read_script(quoted + '\'');
  if (echo.opaque) return;
  require(echo.parts.size() == 1 && echo.parts[0].words.size() == 2, "quoted text is one word");
  require(echo.parts[0].words[1].text == (command.starts_with('~') ? "./" : "") + command,
          "quoted text stays as it is");
}

void shell_verdicts(std::string_view input) {
  const std::string command = as_text(input);
  policy::Policy rules{.places = made_up_places()};
  const auto judge = [&](policy::ModeId mode, const std::string& text) {
    rules.mode = mode;
    const auto ruling = unless_refused<Error>(
        [&] { return rules.judge({ToolKind::execute, "bash", {}, text}, [&] { return input.size() % 2 == 0; }); });
    return ruling.value_or(policy::Ruling{Verdict::refuse});
  };
  const policy::Ruling asked = judge(policy::ModeId::ask, command);
  require(is_utf8(asked.why) && asked.confine != policy::Confine::writable, "nothing is changed unasked");
  require(judge(policy::ModeId::plan, command).verdict != Verdict::allow || asked.verdict == Verdict::allow,
          "planning allows no more than asking does");
  for (const std::string& rule : asked.wanted) {
    if (unless_refused<BadInput>([&] { return policy::parse_rule(rule); })) rules.allow.add(rule, rules.places);
  }
  rules.deny.add("Bash(marker *)", rules.places);
  rules.deny.add("Edit(src/**/*.c)", rules.places);
  require(judge(policy::ModeId::bypass, "marker a\n" + command).verdict != Verdict::allow,
          "nothing that follows a denied command lets it run");
}

void permission_rules(std::string_view input) {
  const auto [text, subject] = fields<2>(as_text(input));
  const auto rule = unless_refused<BadInput>([&] { return policy::parse_rule(text); });
  if (!rule) return;
  require(policy::parse_rule(rule->text).pattern == rule->pattern, "a rule that is saved means the same");
  policy::matches(*rule, subject);
  if (rule->subject != policy::Subject::read && rule->subject != policy::Subject::edit) return;
  const fs::path file = fs::path("/home/user/app/" + subject + "/file").lexically_normal();
  const auto covers = [&](bool narrows) {
    return std::ranges::any_of(policy::globs_of(*rule, narrows, "/home/user/app", "/home/user"), [&](const auto& glob) {
      require(!glob.covers(file) || glob.may_cover_below(file.parent_path()), "no folder with a match is skipped");
      return glob.covers(file);
    });
  };
  require(!covers(false) || covers(true), "a rule denies all that it would allow");
}

}  // namespace

Targets policy_targets() {
  const std::vector<std::string> commands{
      "cd src && A=1 grep -rn \"x$HOME\" *.c 2>&1 | head -n 3 > ../out.txt; echo $'a' {a,b} `pwd` &",
      "for f in a.txt b; do cat \"$f\" <(ls ~/notes); done # note",
      "cat <<-E | sed -n 's/a/b/p;1,2p'\n\t$(date) ${x:-y}\n\tE\n",
      "env -u A timeout 5 bash -ec 'git -C . log --format=%h | xargs -I{} echo {}'",
      R"(find . -name '*.c' -exec awk '{print $1}' {} \; || eval "wc -l" a.txt)",
      "if [[ -f .env && 1 -eq $((2)) ]]; then export B=c; f() { mv a.txt src; }; fi; case a in a) [ a ];; esac",
  };
  return {
      {"shell", shell_scripts, commands},
      {"verdicts", shell_verdicts, commands},
      {"rules",
       permission_rules,
       {"Bash(git diff:*)¦git diff 'a'", "Read(.env*)¦a/.env.local", "Edit(/src/**/*.{c,h})¦src/a.c", "Read(~/app/)¦a",
        "WebFetch(domain:*.example.com)¦a.example.com.", "mcp__server¦mcp__server__tool"}},
  };
}

}  // namespace tenon::fuzz
