#include "daemon/policy/shell/suggestion.hpp"

#include <algorithm>

#include "daemon/policy/shell/programs.hpp"
#include "daemon/policy/words.hpp"

namespace tenon::policy {
namespace {

constexpr std::size_t longest = 200;

// How many words say what kind of command it is, or 0.
std::size_t words_of_its_kind(const Part& part) {
  const std::string_view name = part.program();
  const auto is_plain = [&](std::size_t n) {
    return n < part.words.size() && !part.words[n].is_option() && !part.words[n].varies &&
           part.words[n].pattern.empty();
  };
  if (is_one_of(
          name,
          "mkdir touch pytest ctest cmake ninja tsc eslint prettier jest vitest mypy ruff gcc g++ cc clang clang++") ||
      (holds(part.words[0].text, "/") && !part.words[0].text.starts_with('/'))) {
    return 1;
  }
  if (is_one_of(name, "python python3") && part.words.size() > 2 && part.words[1].text == "-m")
    return is_plain(2) ? 3 : 0;
  if (!is_plain(1)) return 0;
  const std::string& verb = part.words[1].text;
  if (is_one_of(name, "npm pnpm yarn bun uv poetry bundle") && is_one_of(verb, "run exec dlx x"))
    return is_plain(2) ? 3 : 0;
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
  Part start = part;
  if (count > 0) start.words.resize(count);
  const std::string text = rule_text(start);
  if (text.empty() || text.size() > longest || holds_any(text, "*\n") ||
      std::ranges::any_of(start.words, &Word::varies))
    return "";
  return "Bash(" + text + (count > 0 ? " *)" : ")");
}

}  // namespace tenon::policy
