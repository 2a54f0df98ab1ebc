#include "daemon/policy/shell/suggestion.hpp"

#include <algorithm>

#include "daemon/policy/shell/programs.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

constexpr std::size_t longest = 200;
constexpr std::string_view syntax = " \t;&|<>()$`#\\";

bool runs_any_code(std::string_view name) {
  return name.starts_with("python") || is_one_of(name, "node tsx ruby perl sh bash env pip pip3");
}

// How many words say what kind of command it is, or 0.
std::size_t words_of_its_kind(const Part& part) {
  const std::string_view name = part.program();
  const auto is_plain = [&](std::size_t n) {
    return n < part.words.size() && !part.words[n].text.starts_with('-') && !part.words[n].varies &&
           part.words[n].pattern.empty();
  };
  if (is_one_of(
          name,
          "mkdir touch pytest ctest cmake ninja tsc eslint prettier jest vitest mypy ruff gcc g++ cc clang clang++")) {
    return 1;
  }
  const auto with_program = [&]() -> std::size_t {  // The third word is one.
    return is_plain(2) && !runs_any_code(part.words[2].text) ? 3 : 0;
  };
  if (name.starts_with("python") && part.words.size() > 2 && part.words[1].text == "-m") return with_program();
  const std::string& path = part.words[0].text;
  if ((path.starts_with("./") || path.starts_with("scripts/")) && !holds(path, "bin/") && !runs_any_code(name))
    return 1;
  if (!is_plain(1)) return 0;
  const std::string& verb = part.words[1].text;
  if (is_one_of(name, "npm pnpm yarn bun uv poetry bundle") && is_one_of(verb, "run exec dlx x")) return with_program();
  if (name == "npx" && runs_any_code(verb)) return 0;
  if (name == "gh") return is_plain(2) && verb != "api" ? 3 : 0;
  if (name == "git" && is_one_of(verb, "push reset clean checkout restore config branch stash rebase")) return 0;
  return is_one_of(name,
                   "git npm npx pnpm yarn bun uv poetry bundle pip pip3 cargo go dotnet mvn gradle make just python "
                   "python3 node ruby sh bash")
             ? 2
             : 0;
}

}  // namespace

std::string rule_text(const Part& part) {
  std::string text;
  for (const std::string& assignment : part.assignments) {
    if (!is_harmless_assignment(assignment, !part.words.empty())) text += assignment + ' ';
  }
  text += joined(part.words);
  if (part.words.empty() && !text.empty()) text.pop_back();
  return text;
}

std::string suggested_rule(const Part& part) {
  const std::size_t count = part.words.empty() ? 0 : words_of_its_kind(part);
  if (count == 0 && part.has_input && part.program() != "tee") return "";  // Its input may be a program.
  Part start = part;
  if (count > 0) start.words.resize(count);
  if (holds_any(rule_text(start), "'\"")) return "";  // Rules do not tell quotes apart.
  for (Word& word : start.words) {
    if (holds_any(word.text, syntax)) word.text = '\'' + word.text + '\'';
  }
  for (std::string& assignment : start.assignments) {
    if (holds_any(assignment, syntax)) assignment.insert(assignment.find('=') + 1, "'").push_back('\'');
  }
  const std::string text = rule_text(start);
  if (text.empty() || text.size() > longest || holds_any(text, "*\n") ||
      std::ranges::any_of(start.words, &Word::varies))
    return "";
  return "Bash(" + text + (count > 0 ? " *)" : ")");
}

}  // namespace tenon::policy
