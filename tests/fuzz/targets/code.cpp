// The index's plan for a search, replacements, and what language servers answer.
#include <algorithm>

#include "daemon/lsp/problems.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tools/search/indexed/line_matcher.hpp"
#include "tools/search/substitution.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::fuzz {
namespace {

void planned_search(std::string_view input) {
  const auto parts = fields<2>(as_text(input.substr(0, 1'000)));
  const std::string& text = parts[1];
  const tools::Pattern pattern{parts[0]};
  const auto translation = pattern.text.size() < 200 ? tools::translate(pattern) : std::nullopt;
  if (!translation) return;
  const tools::Literals literals(*translation);
  unless_refused<Error>([&] {
    tools::LineMatcher matcher(pattern, *translation, literals);
    std::vector<std::uint64_t> plainly, by_plan;
    std::uint64_t number = 0;
    for (const std::string_view line : tools::split_lines(text)) {
      ++number;
      if (matcher.find(line.substr(0, line.find('\n'))) != npos) plainly.push_back(number);
    }
    number = 0;
    matcher.search(text, 1, [&](const tools::Hit& hit) {
      require(hit.line > std::exchange(number, hit.line), "each line comes once, and in order");
      if (!hit.is_context) by_plan.push_back(hit.line);
      return true;
    });
    require(by_plan == plainly, "to skip from literal to literal misses no line");
    require(plainly.empty() || tools::holds_twin_of_ascii(text) || literals.may_be_in(tools::GramFilter(text)),
            "no filter rules out a file with a match");
    return true;
  });
}

void replacement_in_lines(std::string_view input) {
  const auto parts = fields<3>(as_text(input.substr(0, 400)));
  const std::string key = "ΑΒΓΔ-ΕΖΗΘ";
  if (input.find('\xCE') != npos || parts[0].size() > 100) return;
  const std::string text = parts[2] + key + parts[2];
  const auto result =
      unless_refused<Error>([&] { return tools::Substitution({parts[0]}, parts[1], {key}).apply(text, true, {}); });
  if (!result) return;
  require(is_utf8(result->text), "no character is split");
  require(result->count > 0 || result->text == text, "without a match nothing changes");
  std::string rest = result->text;
  for (std::size_t at = 0; (at = rest.find(key, at)) != npos;) rest.erase(at, key.size());
  require(rest.find('\xCE') == npos, "a key stays whole, or goes");
}

void language_server_answers(std::string_view input) {
  const auto parts = fields<2>(input);
  const std::string& text = parts[1];
  const auto answer = unless_refused<BadInput>([&] { return parse_json(parts[0]); });
  if (!answer) return;
  const lsp::Problems problems = lsp::problems_in(Peek(*answer)["diagnostics"], text);
  require(is_inert(lsp::describe({{"file", problems}}, 5)), "problems are printable");
  require(lsp::new_errors(problems, problems).empty(), "no error is new beside itself");
  require(std::ssize(lsp::new_errors({}, problems)) == std::ranges::count(problems, true, &lsp::Problem::is_error),
          "every error is new beside none");

  const auto files = unless_refused<Error>([&] { return lsp::edits_by_file(Peek(*answer)); });
  for (const auto& entry : files.value_or(lsp::EditsByFile())) {
    require(entry.first.is_absolute() && !entry.second.empty(), "each file has a whole path, and an edit");
    const auto edited = unless_refused<Error>([&] { return lsp::with_edits(text, entry.second); });
    for (const json::value& edit : entry.second)
      require(!edited || edited->find(Peek(edit)["newText"].text()) != npos, "no edit is dropped");
  }
}

}  // namespace

Targets code_targets() {
  const std::string range = R"("range": {"start": {"line": 0, "character": 1}, "end": {"line": 1, "character": 0}})";
  const std::string edits = "[{" + range + R"(, "newText": "é"}])";
  return {
      {"search_plan",
       planned_search,
       {"(?i)need(le|ful)\\w*$¦a\nNeedles\r\nb\nc\nd\nneedful é\nneedle",
        "\\bgrün_[a-z]{2}|^other¦other\ngrün_ab\n\nxgrün_ab\n"}},
      {"substitution", replacement_in_lines, {"(\\w+)-(?P<b>.)¦${b}$1¦a-b\r\nc ", "\\b|.*¦<$0>\n¦ x\n", "(.)¦$1 ¦é"}},
      {"lsp_answers",
       language_server_answers,
       {R"({"documentChanges": [{"textDocument": {"uri": "file:///a/../b%20c"}, "edits": )" + edits + "}]}¦a😀\r\nb",
        R"({"changes": {"file:///a": )" + edits + "}}¦ab\ncd",
        R"({"diagnostics": [{)" + range + R"(, "message": "a\n\u00a0b"}, {"severity": 2, "message": "c"}]}¦x)"}},
  };
}

}  // namespace tenon::fuzz
