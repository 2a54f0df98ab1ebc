// What the tools read, but for the text that they edit. No tool is run.
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/basics/scratch.hpp"
#include "tools/arguments.hpp"
#include "tools/search/file_pattern.hpp"
#include "tools/search/hits.hpp"
#include "tools/search/indexed/line_matcher.hpp"
#include "tools/shell/output.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/ignore.hpp"
#include "tools/workspace/repository.hpp"

namespace tenon::fuzz {
namespace {

using namespace std::string_literals;

void tool_arguments(std::string_view input) {
  const auto [name, arguments] = fields<2>(as_text(input));
  const tools::Intent intent = tools::prepare({.name = name, .arguments = arguments}).intent;
  require(is_utf8(intent.title), "a call's title can be sent");
  const auto given = unless_refused<BadInput>([&] { return parse_json(arguments); });
  static const std::vector<ToolSpec> specs = tools::tool_specs();
  const auto spec = std::ranges::find(specs, name, &ToolSpec::name);
  if (!given || spec == specs.end()) return;
  const json::value schema = parse_json(spec->schema);
  const auto once = unless_refused<BadInput>([&] { return tools::repair_arguments(*given, schema); });
  if (!once) return;
  require(is_json(serialize(once->arguments)), "mended arguments are JSON");
  const tools::Repaired twice = tools::repair_arguments(once->arguments, schema);
  require(twice.arguments == once->arguments && twice.dropped.empty(), "what was mended needs no more mending");
}

void ignore_patterns(std::string_view input) {
  const auto [text, path] = fields<2>(input);
  if (path.size() > 200) return;
  tools::IgnorePatterns patterns;
  patterns.add(text);
  const bool ignored = patterns.cover(path, true);
  require(!ignored || patterns.cover(path + "/file", false), "what is in an ignored folder is ignored");
  patterns.add(text);
  require(patterns.cover(path, true) == ignored, "patterns mean the same when they are repeated");
  patterns.add("!*");
  require(!patterns.cover(path, true) || ('/' + path + '/').find("//") != npos, "the last pattern wins");
}

void file_patterns(std::string_view input) {
  const auto [text, path] = fields<2>(input);
  const auto pattern = unless_refused<BadInput>([&] { return tools::FilePattern(text); });
  if (!pattern) return;
  require(text.starts_with(pattern->folder()), "its folder is its start");
  require(!pattern->matches(path + "/file") || pattern->may_match_below(path), "no folder with a match is skipped");
  for (const std::string& option : pattern->ripgrep_options()) require(option.starts_with("--"), "it names no file");
}

void git_files(std::string_view input) {
  static const test::Scratch folder;
  auto [config, index] = fields<2>(input);
  std::erase(config, '/');  // So that it includes no file from elsewhere.
  folder.write(".git/HEAD", "");
  folder.write(".git/config", config);
  folder.write(".git/index", index);
  tools::Repository repository(folder.path() / "", {});
  require(!repository.tracks((folder / "name").native()) || index.starts_with("DIRC"), "only an index tracks files");
  require(!repository.rules_changed(), "the rules were read whole");
}

void ripgrep_output(std::string_view input) {
  for (const bool lines : {false, true}) {
    const std::vector<tools::Hit> whole = tools::HitReader(lines).read(input);
    std::vector<tools::Hit> split;
    tools::HitReader reader(lines);
    for (const std::string& piece : pieces(input)) std::ranges::move(reader.read(piece), std::back_inserter(split));
    require(whole == split, "the hits are the same however the bytes are split");
    for (const tools::Hit& hit : whole) require(is_inert(hit.text) && hit.text.find('\n') == npos, "a hit is one line");
  }
}

void search_patterns(std::string_view input) {
  const auto [text, sample] = fields<2>(input);
  const tools::Pattern pattern{text};
  const auto translation = text.size() < 200 ? tools::translate(pattern) : std::nullopt;
  if (!translation) return;
  const std::string line =
      as_text(std::string_view(sample).substr(0, std::min<std::size_t>(sample.find_first_of("\r\n"), 100)));
  const tools::Literals literals(*translation);
  const auto found =
      unless_refused<Error>([&] { return tools::LineMatcher(pattern, *translation, literals).find(line); });
  const auto backtracked = unless_refused<Error>([&] { return tools::UnicodePattern(*translation).find(line); });
  require(!found || !backtracked || found == backtracked, "both libraries find the same match");
  if (found.value_or(npos) == npos || literals.empty() || tools::holds_twin_of_ascii(line)) return;
  require(literals.may_be_in(tools::GramFilter(line)), "no filter rules out a match");
  require(tools::LiteralFinder(literals, line).next(0) != npos, "a match has one of the literals");
}

void command_output(std::string_view input) {
  constexpr std::size_t limit = 100;
  tools::Excerpt excerpt(limit);
  tools::Backlog backlog;
  tools::LiveOutput live;
  for (const std::string& piece : pieces(input)) {
    const std::uint64_t place = backlog.end();
    excerpt.add(piece);
    backlog.add(piece);
    live.add(piece);
    require(is_inert(backlog.since(place, limit)) && is_inert(live.take({})), "each piece is printable");
  }
  require(is_inert(excerpt.text()) && excerpt.text().size() < 2 * limit, "an excerpt is printable and short");
  require(input.size() > limit || !is_inert(input) || excerpt.text() == input, "short, plain output is kept whole");
}

}  // namespace

Targets tool_targets() {
  std::string circular = "[include]\n";
  for (int line = 0; line < 100; ++line) circular += "path = config\n";
  const std::string status(60, '\1');  // Of an entry of git's index.
  return {
      {"arguments",
       tool_arguments,
       {R"(read¦{"file_path": "a", "startLine": "2", "limit": 1.0, "other": null})",
        R"(edit¦{"path": "a", "changes": "[{\"oldText\": \"x\", \"new\": \"y\", \"replace_all\": \"True\"}]"})",
        R"(bash¦{"cmd": "ls", "timeout": "5", "append": true})", R"(functions.grep¦{"regex": "a", "-i": true})",
        R"(todo¦{"items": {"content": "a", "status": "done"}})", R"(job¦{"id": 1, "input": "y\n"})",
        R"(apply_patch¦{"patch": "*** Begin Patch\n*** Add File: a\n+b\n*** End Patch"})"}},
      {"ignore", ignore_patterns, {"# a\n*.o\n!keep.o\n/build/\nsrc/**/gen\\ \r\n[a-c]?¦src/a/gen ", "**/a/**¦b/a/c"}},
      {"globs", file_patterns, {"src/**/*.{c,h{,pp}}¦a/b", "{a,b}/[x-z]?/\\{¦a/x1", "**/f*¦./a"}},
      {"git",
       git_files,
       {circular,
        "[core]\nexcludesFile = \"a b\" # c\n[include] path = HEAD¦DIRC\0\0\0\2\0\0\0\1"s + status + "\0\4name\0\0"s,
        "[includeIf \"gitdir:*\"]\npath = index\n[extensions]\nobjectFormat = sha1¦DIRC\0\0\0\4\0\0\0\2"s + status +
            "\0\3\0a/b\0"s + status + "\0\3\1c\0"s}},
      {"ripgrep",
       ripgrep_output,
       {"./a\0"s + "12:3:a match\r\n./a\0"s + "13-context\n",
        "./b: binary file matches (found \"\\0\" byte around offset 3)\n./c\0"s + "1:900:" + std::string(999, 'x') +
            "é\n"}},
      {"patterns",
       search_patterns,
       {R"(\bfoo_(bar|quux){1,2}[^a-c\d]\w*?$¦ foo_quuxé1)", "(?i)^grün(?P<n>\\s+中文)?¦GRÜN 中文",
        R"(a\.b\x41[-é\]]¦a.bAé)"}},
      {"output",
       command_output,
       {"\x1B[32mok\x1B[0m é\r\n1%\r2%\r3%\r4%\r5%\ndone\xFF", std::string(90, 'a') + "\nb\n"}},
  };
}

}  // namespace tenon::fuzz
