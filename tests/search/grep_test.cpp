#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "searching.hpp"
#include "tools/search/file_pattern.hpp"
#include "tools/search/hits.hpp"

namespace tenon::test {
namespace {

using Grep = SearchTest;

TEST_F(Grep, FindsTextInTheEncodingsThatAreNamed) {
  dir.write(".editorconfig", "[*.old]\ncharset = latin1\n");
  dir.write("a.old", "gr\xFCn\nblau\n");
  dir.write("b.txt", "grün 中文\n");
  dir.write("c.txt", "\xD6\xD0\xCE\xC4\n");
  EXPECT_EQ(grep("grün|blau"), "a.old:1:grün\na.old:2:blau\nb.txt:1:grün 中文");
  EXPECT_EQ(grep("Ã¼"), "No matches.");
  EXPECT_EQ(grep("中文"), "b.txt:1:grün 中文");
  tools::Workspace::Options options = workspace.options();
  options.encoding = "GBK";
  workspace.configure(options);
  EXPECT_EQ(grep("中文"), "b.txt:1:grün 中文\nc.txt:1:中文");
}

TEST_F(Grep, GivesLinesInOrder) {
  write_all({"b", "a.c", "a/z", "a/b/c"}, "no\n  x = 1\n");
  EXPECT_EQ(grep("x ="), "a/b/c:2:  x = 1\na/z:2:  x = 1\na.c:2:  x = 1\nb:2:  x = 1");
  EXPECT_EQ(grep("x", {{"files_only", true}, {"path", "a"}}), "a/b/c\na/z");
  EXPECT_EQ(grep("x", {{"path", (dir / "a/z").string()}}), "a/z:2:  x = 1");
  EXPECT_EQ(grep("x", {{"glob", "*.c"}}), "a.c:2:  x = 1");
  EXPECT_EQ(grep("x", {{"glob", "!a*"}}), "b:2:  x = 1");
  EXPECT_EQ(grep("absent"), "No matches.");
}

TEST_F(Grep, HasOptions) {
  dir.write("f", "1:2\nF(a)\n3-4\n\n\n\nf(b)");
  EXPECT_EQ(grep("f(", {{"literal", true}}), "f:7:f(b)");
  EXPECT_EQ(grep("^f", {{"ignore_case", true}, {"context", 1}}), "f-1-1:2\nf:2:F(a)\nf-3-3-4\n--\nf-6-\nf:7:f(b)");
}

TEST_F(Grep, PatternsAndPathsStayText) {
  write_all({"-", "--files", "-d/f"}, "--version =y\n");
  EXPECT_EQ(grep("--version", {{"path", "--files"}}), "--files:1:--version =y");
  EXPECT_EQ(grep("-", {{"path", "-"}}), "-:1:--version =y");
  EXPECT_EQ(grep("=y", {{"path", "-d"}}), "-d/f:1:--version =y");
  EXPECT_EQ(grep("=version"), "No matches.");
  EXPECT_EQ(glob("--*"), "--files");
}

TEST_F(Grep, SaysWhatToFix) {
  write_all({"f"});
  for (const char* pattern : {"f(", "a(?=b)", "a\\nb", "a\nb"}) {
    EXPECT_THAT(fails("grep", {{"pattern", pattern}}), AllOf(HasSubstr("set literal"), Not(HasSubstr("--"))));
  }
  EXPECT_THAT(fails("grep", {{"pattern", "a\0"s}}), HasSubstr("NUL"));
  EXPECT_THAT(fails("grep", {{"pattern", ""}}), HasSubstr("empty"));
  EXPECT_THAT(fails("grep", {{"pattern", "x"}, {"context", -1}}), HasSubstr("context"));
  EXPECT_THAT(fails("grep", {{"pattern", "x"}, {"path", "none"}}), HasSubstr("none: No such file"));
  ASSERT_EQ(::mkfifo((dir / "pipe").c_str(), 0600), 0);
  EXPECT_THAT(fails("grep", {{"pattern", "x"}, {"path", "pipe"}}), HasSubstr("not a regular file"));
  EXPECT_EQ(grep("x"), "f:1:x");
}

TEST_F(Grep, TakesFilesAsTheyAreSaved) {
  dir.write("crlf", "a=1\r\n\r\nb=2\r\n");
  dir.write("latin", "gr\xFCn=3\x1B[2J\n");
  dir.write("odd\xFF\n:1", "c=4\n");
  EXPECT_EQ(grep("=1$"), "crlf:1:a=1");
  EXPECT_EQ(grep("=2\\r$"), "crlf:3:b=2");
  EXPECT_EQ(grep("^$"), "crlf:2:");
  EXPECT_EQ(grep("n=3"), "latin:1:gr\uFFFDn=3");
  EXPECT_EQ(grep("=4"), "odd\uFFFD?:1:1:c=4");
  EXPECT_EQ(glob("odd*"), "odd\uFFFD?:1");
}

TEST_F(Grep, CountsLinesThatEndInCrAlone) {
  dir.write("mac", "first\rsecond=2\rthird\r");
  EXPECT_EQ(grep("second"), "mac:2:second=2");
  EXPECT_EQ(grep("=", {{"context", 1}}), "mac-1-first\nmac:2:second=2\nmac-3-third");
  EXPECT_EQ(grep("^third$", {{"path", "mac"}}), "mac:3:third");
  EXPECT_EQ(grep("first.*third"), "No matches.");
  EXPECT_EQ(indexed.ok("grep", {{"pattern", "^third$"}}), "mac:3:third");
}

TEST_F(Grep, RunsRipgrepOnceUnlessALegacyEncodingIsNamed) {
  dir.write("d/a", "grün\n");
  dir.write("d/b.old", "gr\xFCn\n");
  EXPECT_EQ(indexed.ok("grep", {{"pattern", "ü"}}), "d/a:1:grün");
  EXPECT_EQ(ripgrep_runs(), 1);
  dir.write("d/.editorconfig", "[*.old]\r\ncharset = Latin1\r\n");
  EXPECT_EQ(indexed.ok("grep", {{"pattern", "ü"}}), "d/a:1:grün\nd/b.old:1:grün");
}

TEST_F(Grep, SearchesBinaryFilesOnlyByName) {
  dir.write("early", "\0hit\n"s);
  write_all({"late1", "late2"}, "hit\n" + std::string(200'000, '\n') + "\0hit\n"s);
  EXPECT_EQ(grep("hit"), "late1:1:hit\nlate2:1:hit");
  EXPECT_EQ(grep("hit", {{"path", "early"}}), "early:1:hit");
}

TEST_F(Grep, SaysHowMuchWasLeftOut) {
  context.output_limit = 100;
  for (int n = 10; n < 30; ++n) dir.write(fmt::format("f{}", n), "match\n");
  EXPECT_THAT(grep("match"), EndsWith("f17:1:match\n[12 more matching lines left out. Narrow the pattern or path.]"));

  std::string many;
  for (int n = 0; n < 100'000; ++n) many += "match\n";
  write_all({"e/a", "e.a", "g", "h"}, many);
  EXPECT_THAT(grep("match"), AllOf(StartsWith("e/a:1:match\ne/a:2:match\n"), HasSubstr("e/a:8:match\n[Many more")));
}

TEST_F(Grep, IgnoresTheUsersRipgrepSettings) {
  dir.write("f", "x\n");
  dir.write("rc", "--invert-match\n");
  runner.configure({{"RIPGREP_CONFIG_PATH", dir / "rc"}}, 022);
  EXPECT_EQ(grep("x"), "f:1:x");
}

TEST_F(Grep, SaysWhatItCouldNotRead) {
  if (::geteuid() == 0) GTEST_SKIP() << "root reads everything";
  write_all({"open", "shut"});
  fs::permissions(dir / "shut", fs::perms::none);
  EXPECT_THAT(grep("x"), StartsWith("open:1:x\n[Not all could be read: shut: Permission denied"));
}

TEST_F(Grep, CanBeInterrupted) {
  stop.request_stop();
  EXPECT_EQ(call("grep", {{"pattern", "x"}}).status, ToolStatus::cancelled);
}

using Glob = SearchTest;

TEST_F(Glob, ListsFilesInOrder) {
  write_all({"a.c", "a.h", "src/b.c", "src/x/c.c", "app/[id]/[p].tsx", "t/a:b"});
  EXPECT_EQ(glob("*.c"), "a.c\nsrc/b.c\nsrc/x/c.c");
  EXPECT_EQ(glob("**/*.c"), glob("*.c"));
  EXPECT_EQ(glob("./*.{c,h}"), "a.c\na.h");
  EXPECT_EQ(glob("src/*.c"), "src/b.c");
  EXPECT_EQ(glob("*/*.c", "src"), "src/x/c.c");
  EXPECT_EQ(glob("src/"), "src/b.c\nsrc/x/c.c");
  EXPECT_EQ(glob("{src/x,t}/**"), "src/x/c.c\nt/a:b");
  EXPECT_EQ(glob("[ab].?"), "a.c\na.h\nsrc/b.c");
  EXPECT_EQ(glob("app/[id]/[p].tsx"), "app/[id]/[p].tsx");
  EXPECT_EQ(glob("a:*"), "t/a:b");
  EXPECT_EQ(glob((dir / "src/*.c").string()), "src/b.c");
  EXPECT_EQ(glob("none/*"), "No matches: there is no folder none/");
}

TEST_F(Glob, DeclaresTheFolderThatItsPatternReaches) {
  const auto paths = [](const json::object& arguments) { return prepare("glob", arguments).intent.paths; };
  EXPECT_THAT(paths({{"pattern", "*.c"}}), ElementsAre("."));
  EXPECT_THAT(paths({{"pattern", "../../x/*.c"}, {"path", "src"}}), ElementsAre("src/../../x/"));
  EXPECT_THAT(paths({{"pattern", "/opt/**"}, {"path", "src"}}), ElementsAre("/opt/"));

  write_all({"in/a", "out"});
  EXPECT_EQ(glob("{..,none}/*", "in"), "No matches.");
}

TEST_F(Glob, RefusesEndlessAlternatives) {
  std::string pattern;
  for (int n = 0; n < 100; ++n) pattern += "{a,b}";
  EXPECT_THAT(fails("glob", {{"pattern", pattern}}), HasSubstr("alternatives"));
}

using P2_GrepByteOrderMarks = SearchTest;

TEST_F(P2_GrepByteOrderMarks, AreSeenThrough) {
  dir.write("be", "\xFE\xFF\0k\0=\0\x31\0\n"s);
  dir.write("le", "\xFF\xFEk\0=\0\x31\0\r\0\n\0"s);
  dir.write("u8", "\xEF\xBB\xBFk=1\n");
  EXPECT_EQ(grep("^k=1$"), "be:1:k=1\nle:1:k=1\nu8:1:k=1");
  for (const std::string name : {"be", "le", "u8"}) EXPECT_EQ(grep("^k=1", {{"path", name}}), name + ":1:k=1");
}

// The parameter says whether the folder is a repository.
struct P13_HiddenAndIgnored : SearchTest, ::testing::WithParamInterface<bool> {
  P13_HiddenAndIgnored() {
    dir.write(".gitignore", "node_modules/\n*.log\n/src/gen/\n.env\n");
    write_all({".ci/build.yml", "src/a.js", "src/gen/b.js", "node_modules/m/c.js", "logs/d.log", ".env"}, "hit\n");
    if (GetParam()) dir.write(".git/config", "hit\n");
  }
  std::string files(json::object more) {
    more["files_only"] = true;
    return grep("hit", std::move(more));
  }
};
INSTANTIATE_TEST_SUITE_P(, P13_HiddenAndIgnored, ::testing::Bool());

TEST_P(P13_HiddenAndIgnored, DotFoldersCountButNotGit) {
  EXPECT_EQ(glob(".ci/*.yml"), ".ci/build.yml");
  EXPECT_EQ(glob("**/*"), ".ci/build.yml\n.gitignore\nsrc/a.js");
  EXPECT_EQ(files({}), ".ci/build.yml\nsrc/a.js");
}

TEST_P(P13_HiddenAndIgnored, AGlobDoesNotOverrideTheRules) {
  EXPECT_EQ(files({{"glob", "*.{js,log}"}}), "src/a.js");
  EXPECT_EQ(files({{"glob", "src/**"}}), "src/a.js");
  EXPECT_EQ(files({{"path", "src"}}), "src/a.js");
}

TEST_P(P13_HiddenAndIgnored, WhatIsNamedOutrightIsSearched) {
  EXPECT_EQ(files({{"path", ".env"}}), ".env");
  EXPECT_EQ(files({{"path", "node_modules"}}), "node_modules/m/c.js");
  EXPECT_EQ(files({{"path", "logs"}}), "logs/d.log");
  EXPECT_EQ(glob("node_modules/m/*.js"), "node_modules/m/c.js");
}

TEST_P(P13_HiddenAndIgnored, AnEmptyResultSaysWhatWasLeftOut) {
  EXPECT_THAT(grep("absent"), HasSubstr("Ignore rules left out .env, node_modules/, logs/d.log, src/gen/."));
  EXPECT_THAT(glob("*.log"), AllOf(HasSubstr("logs/d.log"), Not(HasSubstr(".env"))));
  EXPECT_EQ(glob("./*.py"), "No matches.");
  EXPECT_EQ(grep("absent", {{"path", ".ci"}}), "No matches.");
}

TEST_P(P13_HiddenAndIgnored, RulesAboveARepositoryDoNotCount) {
  write_all({"inner/.git/config", "inner/a.log", "inner/b"});
  EXPECT_EQ(glob("*", "inner"), "inner/a.log\ninner/b");
}

using P14_GrepHugeLine = SearchTest;

TEST_F(P14_GrepHugeLine, GivesAWindowAroundTheMatch) {
  std::string half;
  while (half.size() < 2'500'000) half += "日本";
  dir.write("app.min.js", "FIRST" + half + "NEEDLE" + half + "LAST\nnext\n");
  for (const char* word : {"FIRST", "NEEDLE", "LAST", "next"}) {
    const std::string result = grep(word, {{"context", 1}});
    EXPECT_THAT(result, AllOf(HasSubstr(word), HasSubstr("…"), Not(HasSubstr("\uFFFD"))));
    EXPECT_LT(result.size(), 600);
  }
}

RC_GTEST_PROP(HitReader, OutputMayBeCutAnywhere, ()) {
  const auto before = *rc::gen::inRange<std::size_t>(0, 3000);
  const std::string line = std::string(before, 'a') + "HIT" + std::string(*rc::gen::inRange(0, 3000), 'b');
  const std::string output = "./f\0"s + fmt::format("7:{}:{}\n", before + 1, line) + "./f\0"s + "8-next\n";
  const auto step = *rc::gen::inRange<std::size_t>(1, 2000);
  tools::HitReader reader(true);
  std::vector<tools::Hit> hits;
  for (std::size_t at = 0; at < output.size(); at += step) {
    std::ranges::move(reader.read(output.substr(at, step)), std::back_inserter(hits));
  }
  RC_ASSERT(hits == tools::HitReader(true).read(output));
  RC_ASSERT(hits.size() == 2U);
  RC_ASSERT(hits[0].text.find("HIT") != std::string::npos);
  RC_ASSERT((hits[0].text == line) == (hits[0].text.find("…") == std::string::npos));
}

RC_GTEST_PROP(FilePattern, AFolderAboveAMatchMayMatchBelow, ()) {
  const auto path_of = [](const std::vector<std::string>& parts) {
    std::string path = *rc::gen::elementOf(parts);
    for (int more = *rc::gen::inRange(0, 4); more > 0; --more) path += '/' + *rc::gen::elementOf(parts);
    return path;
  };
  const tools::FilePattern pattern(path_of({"*", "**", "{a,b}", "[a]"}));
  const std::string folder = path_of({"a", "b"});
  RC_ASSERT(!pattern.matches(folder + '/' + path_of({"a", "b"})) || pattern.may_match_below(folder));
}

TEST(ToolSpecs, CommandsAndSearchesAreDescribedBriefly) {
  std::size_t size = 0;
  for (const ToolSpec& spec : tools::tool_specs()) {
    if (spec.name != "bash" && spec.name != "grep" && spec.name != "glob") continue;
    const json::object sent{
        {"name", spec.name}, {"description", spec.description}, {"input_schema", parse_json(spec.schema)}};
    size += json::serialize(sent).size();
  }
  EXPECT_GT(size, 0);
  EXPECT_LT(size, 1900);
}

}  // namespace
}  // namespace tenon::test
