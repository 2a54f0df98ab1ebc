#include "searching.hpp"
#include "tools/files/buffers.hpp"

namespace tenon::test {
namespace {

struct ReplaceInFiles : SearchTest {
  static json::object from_to(const char* pattern, const char* replacement, json::object more = {}) {
    more["pattern"] = pattern;
    more["replacement"] = replacement;
    return more;
  }
  std::string replace(const char* pattern, const char* replacement, json::object more = {}) {
    return indexed.ok("replace_in_files", from_to(pattern, replacement, std::move(more)));
  }
  std::string refused(const char* pattern, const char* replacement, json::object more = {}) {
    return indexed.fails("replace_in_files", from_to(pattern, replacement, std::move(more)));
  }
};

TEST_F(ReplaceInFiles, ChangesWhatGrepFinds) {
  dir.write(".gitignore", "built\n");
  write_all({"a.c", "d/b.c", "d/b.h", "built"}, "name(name);\nrename éname\n");
  EXPECT_EQ(replace("\\bname\\b", "title", {{"glob", "!*.h"}}),
            "Replaced 4 matches in 2 files.\na.c:1:title(title);\nd/b.c:1:title(title);");
  EXPECT_EQ(dir.read("d/b.c"), "title(title);\nrename éname\n");
  EXPECT_EQ(dir.read("d/b.h"), dir.read("built"));
  EXPECT_THAT(dir.read("built"), StartsWith("name("));
  EXPECT_THAT(indexed.fails("write", {{"path", "a.c"}, {"content", ""}}), HasSubstr("Read it first"));
}

TEST_F(ReplaceInFiles, KnowsGroupsUnlessItIsLiteral) {
  dir.write("f", "Pair(a, b)");
  replace("pair\\((\\w), (?P<second>\\w)\\)", "$$(${second}, $1_)", {{"ignore_case", true}});
  EXPECT_EQ(dir.read("f"), "$(b, a_)");
  replace("$(", "$$ $& $1 \\1", {{"literal", true}});
  EXPECT_EQ(dir.read("f"), "$$ $& $1 \\1b, a_)");
  EXPECT_THAT(refused("(b)", "\\1"), HasSubstr("write $1"));
  EXPECT_THAT(refused("b", "$cost"), HasSubstr("write $$"));
  EXPECT_THAT(refused("a(?=_)", ""), HasSubstr("set literal"));
  EXPECT_THAT(refused("absent", ""), HasSubstr("Nothing to replace"));
}

TEST_F(ReplaceInFiles, KeepsEncodingsEndingsAndLinks) {
  dir.write("crlf", "\xEF\xBB\xBFold\r\nkept\nold");
  dir.write("latin", "gr\xFCn\nold\n");
  dir.write("le", "\xFF\xFEo\0l\0d\0\r\0\n\0"s);
  dir.write("mac", "old\rkept\r");
  shell("chmod 755 crlf; ln latin twin");
  warm();
  replace("old", "old\nx");
  EXPECT_EQ(dir.read("crlf"), "\xEF\xBB\xBFold\r\nx\r\nkept\nold\nx");
  EXPECT_EQ(fs::status(dir / "crlf").permissions(), fs::perms(0755));
  EXPECT_EQ(dir.read("twin"), "gr\xFCn\nold\nx\n");
  EXPECT_EQ(dir.read("le"), "\xFF\xFEo\0l\0d\0\r\0\n\0x\0\r\0\n\0"s);
  EXPECT_EQ(dir.read("mac"), "old\rx\rkept\r");
}

TEST_F(ReplaceInFiles, TakesNoBackslashBeforeAnRForACarriageReturn) {
  dir.write("a.tex", "see \\ref{a}\r\nC:\\Root\r\n");
  EXPECT_EQ(grep(R"(\\ref\{a\}$)"), "a.tex:1:see \\ref{a}");
  replace(R"(\\(ref|x).*|\\Root.*)", "x");
  EXPECT_EQ(dir.read("a.tex"), "see x\r\nC:x\r\n");
  replace("\\r", "");
  EXPECT_EQ(dir.read("a.tex"), "see x\nC:x\n");
}

TEST_F(ReplaceInFiles, FindsNoEmptyMatchRightAfterAnother) {
  dir.write("a", "one \n\ntwo\n");
  EXPECT_THAT(replace("\\s*$", ";"), StartsWith("Replaced 3 matches"));
  EXPECT_THAT(replace("(.*)", "<$1>"), StartsWith("Replaced 3 matches"));
  replace("^", "# ");
  EXPECT_EQ(dir.read("a"), "# <one;>\n# <;>\n# <two;>\n");
}

TEST_F(ReplaceInFiles, ChangesAllOrNone) {
  write_all({"a", "z"}, "old\n");
  fs::permissions(dir / "z", fs::perms::owner_read);
  EXPECT_THAT(refused("old", "new"), StartsWith("No file was changed, because of z"));
  dir.write("m", "\x95old\n");
  EXPECT_THAT(refused("old", "new", {{"glob", "!z"}}), HasSubstr("m: line 1: it is not UTF-8"));
  dir.write("m", std::string(30'000, '.') + "old");
  EXPECT_THAT(refused("old", "new", {{"glob", "!z"}}), HasSubstr("only a literal pattern"));
  for (int n = 0; n < 500; ++n) dir.write(fmt::format("many/{}", n), "old\n");
  EXPECT_THAT(refused("old", "new"), HasSubstr("the limit is 500 files"));
  EXPECT_EQ(dir.read("a"), "old\n");
}

TEST_F(ReplaceInFiles, ADryRunOnlyReads) {
  dir.write("a", "old\n");
  EXPECT_EQ(replace("old", "new", {{"dry_run", true}}), "Would replace 1 match in 1 file.\na:1:new");
  EXPECT_EQ(dir.read("a"), "old\n");
  EXPECT_EQ(prepare("replace_in_files", from_to("a", "b", {{"dry_run", true}})).intent.kind, ToolKind::search);
}

TEST_F(ReplaceInFiles, MakesOnlyTheChangeThatWasShown) {
  dir.write("a", "old\n");
  const tools::Call shown = prepare("replace_in_files", from_to("old", "new"));
  EXPECT_EQ(shown.preview(context).size(), 1);
  dir.write("b", "old\n");
  EXPECT_THAT(text(run(shown), ToolStatus::failed), HasSubstr("while the user was asked"));
  EXPECT_EQ(dir.read("a"), "old\n");
}

TEST_F(ReplaceInFiles, ReachesWhatIsUnsavedInAnEditor) {
  dir.write("a", "old\n");
  dir.write("b", "saved\n");
  const auto editor = std::make_shared<int>();
  std::string typed = "old typed\n";
  tools::buffers().put(
      dir / "b", {editor, typed, [&](const std::string&, const std::string& now) { return (typed = now, true); }});
  EXPECT_THAT(replace("old", "new"), HasSubstr("b is unsaved"));
  EXPECT_EQ(typed, "new typed\n");
  EXPECT_EQ(dir.read("a") + dir.read("b"), "new\nsaved\n");
}

}  // namespace
}  // namespace tenon::test
