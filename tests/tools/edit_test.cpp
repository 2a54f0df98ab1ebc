// What edit and write do to the text of a file.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "file_fixture.hpp"
#include "tools/workspace/replace.hpp"

namespace tenon::test {
namespace {

using P1_Crlf = FileTest;
using P2_ByteOrderMarks = FileTest;
using P3_LegacyEncodings = FileTest;
using P4_Tabs = FileTest;
using P5_CurlyQuotes = FileTest;
using P6_DollarSigns = FileTest;
using P7_FinalNewline = FileTest;
using P8_NearMisses = FileTest;
using EditTool = FileTest;

TEST_F(P1_Crlf, AnEditKeepsIt) {
  EXPECT_EQ(edited("a=1\r\nb=2\r\n", "a=1\nb=2", "a=1\nx=0\nb=2"), "a=1\r\nx=0\r\nb=2\r\n");
  EXPECT_EQ(edited("a=1\r\nb=2\r\n", "a=1", "a=1\nx=0"), "a=1\r\nx=0\r\nb=2\r\n");
  EXPECT_EQ(edited("a\r\nb", "b", "b\nc"), "a\r\nb\r\nc");
  EXPECT_EQ(edited("a\r\nb\r\nc\r\n", "\nb", ""), "a\r\nc\r\n");
  EXPECT_EQ(edited("a\r\nb\r\n", "a", "x\r\ny"), "x\r\ny\r\nb\r\n");
  EXPECT_EQ(after("a\r\na\r\n", "edit", change_all("a\n", "b\nc\n")), "b\r\nc\r\nb\r\nc\r\n");
}

TEST_F(P1_Crlf, AWriteKeepsIt) {
  EXPECT_EQ(written("a\r\nb\r\n", "x\ny\nz\n"), "x\r\ny\r\nz\r\n");
  EXPECT_EQ(written("a\r\nb\r\n", "x\r\ny\r\n"), "x\r\ny\r\n");
  EXPECT_EQ(written("a\nb\n", "x\ny\n"), "x\ny\n");
}

TEST_F(P1_Crlf, EachLineOfAMixedFileKeepsItsOwnEnding) {
  EXPECT_EQ(edited("a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nB\nc\nx\nd"), "a\r\nB\nc\r\nx\r\nd\n");
  EXPECT_EQ(written("a\r\nb\nc\r\n", "a\nb\nC\n"), "a\r\nb\nC\r\n");
  EXPECT_THAT(refused("a\r\nb\r\na\nb\n", "edit", change("a\nb", "c")), HasSubstr("lines 1, 3"));
}

TEST_F(P1_Crlf, SpelledOutEndingsAreTakenAsBytesWhereTheyMatch) {
  EXPECT_EQ(after("a\r\nb\r\n", "edit", change_all("\r\n", "\n")), "a\nb\n");
  EXPECT_EQ(edited("a\nb\n", "a\r\nb", "a\r\nx\r\nb"), "a\nx\nb\n");
}

TEST_F(P1_Crlf, CarriageReturnsAloneAreLinesToo) {
  EXPECT_EQ(edited("a\rb\r", "a\nb", "a\nx\nb"), "a\rx\rb\r");
  EXPECT_EQ(edited("a\rb\nc\n", "c", "d"), "a\rb\nd\n");
}

TEST_F(P2_ByteOrderMarks, FilesKeepTheirEncodingAndOneMark) {
  for (const std::string& bytes : {"\xEF\xBB\xBFk=1\n"s, "\xFF\xFEk\0=\0\x31\0\n\0"s, "\xFE\xFF\0k\0=\0\x31\0\n"s,
                                   "\xFF\xFE\0\0k\0\0\0=\0\0\0\x31\0\0\0\n\0\0\0"s}) {
    std::string expected = bytes;
    expected[expected.find('1')] = '2';
    dir.write("f", bytes);
    EXPECT_EQ(ok("read", {{"path", "f"}}), "1|k=1");
    EXPECT_EQ(edited(bytes, "k=1", "k=2"), expected);
    EXPECT_EQ(edited(bytes, "k=1", "\uFEFFk=2"), expected);
    EXPECT_EQ(written(bytes, "k=2\n"), expected);
    EXPECT_EQ(written(bytes, "\uFEFFk=2\n"), expected);
  }
}

TEST_F(P2_ByteOrderMarks, Utf16TakesCrlfAndAnyCharacter) {
  EXPECT_EQ(edited("\xFF\xFEk\0\r\0\n\0"s, "k", "k\n😀"), "\xFF\xFEk\0\r\0\n\0\x3D\xD8\x00\xDE\r\0\n\0"s);
}

TEST_F(P2_ByteOrderMarks, DamagedUtf16IsLeftAlone) {
  dir.write("f", "\xFF\xFEk\0\x3D\xD8\n\0"s);
  EXPECT_THAT(fails("read", {{"path", "f"}}), HasSubstr("binary"));
  fails("edit", change("k", "j"));
}

TEST_F(P3_LegacyEncodings, AnAsciiEditChangesOneByte) {
  EXPECT_EQ(edited("# gr\xFCn\nn=1\n", "n=1", "n=2"), "# gr\xFCn\nn=2\n");
  EXPECT_EQ(edited("# \xD6\xD0\xCE\xC4\nn=1\n", "n=1", "n=2"), "# \xD6\xD0\xCE\xC4\nn=2\n");
}

TEST_F(P3_LegacyEncodings, NothingIsGuessed) {
  const std::string bytes = "# gr\xFCn\nn=1\n";
  EXPECT_THAT(refused(bytes, "edit", change("n=1", "n=ü")), HasSubstr(".editorconfig"));
  EXPECT_THAT(refused(bytes, "write", content("# gr\uFFFDn\n")), HasSubstr("encoding is unknown"));
  EXPECT_THAT(refused(bytes, "edit", change("# gr\uFFFDn\nn=1", "x")), HasSubstr("cannot be matched"));
  EXPECT_THAT(ok("read", {{"path", "f"}}), AllOf(HasSubstr("1|# gr\uFFFDn"), HasSubstr("Not UTF-8")));
  EXPECT_THAT(refused("\x95\x5C\n", "edit", change("\\", "/")), HasSubstr("within a character"));
}

TEST_F(P3_LegacyEncodings, EditorconfigNamesThem) {
  dir.write(".editorconfig", "\uFEFFroot = true\r\n[*]\r\ncharset = utf-8\r\n[{f,*.ini}]\r\ncharset = latin1\r\n");
  EXPECT_EQ(edited("gr\xFCn\n", "grün", "größer"),
            "gr\xF6\xDF"
            "er\n");
  EXPECT_EQ(edited("plain\n", "plain", "ü"), "\xFC\n");
  EXPECT_EQ(edited("ü\n", "ü", "ö"), "ö\n");
  EXPECT_THAT(refused("gr\xFCn\n", "edit", change("grün", "5 €")), AllOf(HasSubstr("latin1"), HasSubstr("€")));
  ok("write", content("ü", "sub/new.ini"));
  ok("write", content("ü", "new.txt"));
  EXPECT_EQ(dir.read("sub/new.ini") + dir.read("new.txt"), "\xFCü");
}

TEST_F(P3_LegacyEncodings, TheSettingNamesThem) {
  workspace.configure({.root = dir.path(), .encoding = "GBK"});
  EXPECT_EQ(edited("# \xD6\xD0\xCE\xC4\n", "中文", "文中"), "# \xCE\xC4\xD6\xD0\n");
  workspace.configure({.root = dir.path(), .encoding = "latin1//TRANSLIT"});
  refused("gr\xFCn\n", "edit", change("grün", "€"));
  workspace.configure({.root = dir.path(), .encoding = "no-such-encoding"});
  EXPECT_EQ(edited("gr\xFCn 1\n", "1", "2"), "gr\xFCn 2\n");
}

TEST_F(P4_Tabs, SpacesForATabAreRefusedWithTheRealLine) {
  EXPECT_THAT(refused("all:\n\tcc a.c\n", "edit", change("    cc a.c", "    cc b.c")),
              AllOf(HasSubstr("2|\tcc a.c"), HasSubstr("tabs")));
  EXPECT_THAT(refused("if x:\n    go()\n", "edit", change("if x:\n\tgo()", "")), HasSubstr("2|    go()"));
  EXPECT_EQ(edited("all:\n\tcc a.c\n", "\tcc a.c", "\tcc b.c"), "all:\n\tcc b.c\n");
}

TEST_F(P5_CurlyQuotes, ATolerantMatchSaysSoAndShowsTheTrueDiff) {
  given("f", "“½ — ok”  \nsay(“hi”)\n");
  const ToolResult result = call("edit", change("say(\"hi\")", "say(\"bye\")"));
  EXPECT_THAT(text_of(result.content), HasSubstr("not exact"));
  EXPECT_EQ(dir.read("f"), "“½ — ok”  \nsay(\"bye\")\n");
  EXPECT_EQ(result.diffs.at(0).hunks, "@@ -1,2 +1,2 @@\n “½ — ok”  \n-say(“hi”)\n+say(\"bye\")\n");
}

TEST_F(P5_CurlyQuotes, LinesQuotedOnlyAsContextKeepTheirBytes) {
  EXPECT_EQ(edited("“½ — ok”  \r\nx\r\nend…\t\r\n", "\"½ - ok\"\nx\nend...\n", "\"½ - ok\"\ny\nend...\n"),
            "“½ — ok”  \r\ny\r\nend…\t\r\n");
  EXPECT_EQ(edited("a\nb\n", "a  \nb", "a  \nc"), "a\nc\n");
}

TEST_F(P5_CurlyQuotes, AnExactMatchWins) {
  EXPECT_EQ(edited("“a”\n\"a\"\n", "\"a\"", "b"), "“a”\nb\n");
  EXPECT_THAT(refused("“a”\n„a“\n", "edit", change("\"a\"", "b")), HasSubstr("lines 1, 2"));
  refused("wait…\n", "edit", change("wait.", "go."));
  refused("a\nb\n", "edit", change_all(" \n", ";\n"));
}

TEST_F(P6_DollarSigns, LandAsGiven) {
  const std::string text = R"($$ $& $1 $' ${v} \\1 {} %s)";
  EXPECT_EQ(edited("cmd=X\n", "X", text), "cmd=" + text + "\n");
  EXPECT_EQ(after("X X\n", "edit", change_all("X", text)), text + " " + text + "\n");
  EXPECT_EQ(after("X.X\n", "edit", change_all("X", "XX")), "XX.XX\n");
}

TEST_F(P7_FinalNewline, IsNeitherAddedNorRemoved) {
  EXPECT_EQ(edited("p\nq", "p", "r"), "r\nq");
  EXPECT_EQ(edited("p\nq\n\n", "q", "r"), "p\nr\n\n");
  EXPECT_EQ(edited("p\nq\n", "q\n", "q"), "p\nq");
  EXPECT_EQ(written("p\r\n", "r"), "r");
  EXPECT_EQ(written("p\r\n", ""), "");
}

TEST_F(P8_NearMisses, AnInventedBodyIsRefusedWithTheRealLines) {
  const std::string code = "int one() {\n  return 1;\n}\n\nint total(int a) {\n  a += tax(a);\n  return a;\n}\n";
  EXPECT_THAT(refused(code, "edit", change("int total(int a) {\n  made_up();\n}", "")),
              HasSubstr("5|int total(int a) {\n6|  a += tax(a);\n7|  return a;\n8|}"));
  EXPECT_THAT(refused(code, "edit", change("zzzzzz", "")), HasSubstr("Nothing in the file is like it"));
}

TEST_F(P8_NearMisses, TheLineThatDiffersInALongTextIsShown) {
  std::string code;
  for (int n = 1; n <= 200; ++n) code += "line number " + std::to_string(n) + "\n";
  std::string wrong = code;
  wrong.replace(wrong.find("150"), 3, "???");
  EXPECT_THAT(refused(code, "edit", change(wrong, "")), HasSubstr("150|line number 150"));
}

TEST_F(P8_NearMisses, SeveralMatchesAreRefusedWithTheirLines) {
  EXPECT_THAT(refused("f() {\n  x;\n}\ng() {\n  x;\n}\n", "edit", change("  x;", "")), HasSubstr("lines 2, 5."));
  refused("aaa", "edit", change("aa", "b"));
}

TEST_F(EditTool, NeedsTheFileToHaveBeenRead) {
  dir.write("f", "a");
  EXPECT_THAT(fails("edit", change("a", "b")), HasSubstr("Read it first"));
  EXPECT_THAT(fails("write", content("b")), HasSubstr("Read it first"));
  ok("write", content("a", "new"));
  ok("edit", change("a", "b", "new"));
  ok("write", content("c", "./new"));
}

TEST_F(EditTool, RefusesWhatMakesNoSense) {
  EXPECT_THAT(refused("a", "edit", change("", "b")), HasSubstr("old_string is empty"));
  EXPECT_THAT(refused("a", "edit", change("a", "a")), HasSubstr("change nothing"));
  EXPECT_THAT(refused("a", "edit", change("a", "b", "F")), HasSubstr("Did you mean f?"));
  EXPECT_THAT(refused("a", "write", content("b", ".")), HasSubstr("is a folder"));
  EXPECT_THAT(refused("a", "write", content("b", "sub/")), HasSubstr("expected a file"));
  EXPECT_THAT(refused("a", "write", content("b", "f/g")), HasSubstr("Not a directory"));
  EXPECT_THAT(refused(std::string(10'000, 'a'), "edit", change_all("a", std::string(10'000, 'b'))), HasSubstr("large"));
}

TEST_F(EditTool, AListIsMadeInOrderOverSeveralFiles) {
  given("f", "a\n");
  given("g", "x\n");
  const json::array edits{json::object{{"old_string", "a"}, {"new_string", "b"}}, change("x", "y", "g"),
                          change("b", "c", "./f")};
  const tools::Call edit = prepare("edit", {{"path", "f"}, {"edits", edits}});
  EXPECT_EQ(edit.intent.paths, (std::vector<std::string>{"f", "g", "./f"}));
  const auto preview = edit.preview(context);
  EXPECT_EQ(dir.read("f"), "a\n");
  EXPECT_EQ(to_json(run(edit).diffs), to_json(preview));
  EXPECT_EQ(preview.size(), 2);
  EXPECT_EQ(dir.read("f") + dir.read("g"), "c\ny\n");
}

TEST_F(EditTool, AListIsAllOrNothing) {
  given("g", "x\n");
  const json::object arguments{{"edits", json::array{change("a", "b"), change("absent", "y", "g")}}};
  EXPECT_THAT(refused("a\n", "edit", arguments), HasSubstr("edits[1] on g"));
  EXPECT_THROW(prepare("edit", arguments).preview(context), Error);
}

std::string any_text(const std::vector<std::string>& alphabet) {
  std::string text;
  for (const auto& part : *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(alphabet))) text += part;
  return text;
}

std::string any_mess() { return any_text({"a", "b", " ", "\t", "\n", "\r\n", "“", "\"", "…", "$1"}); }

RC_GTEST_FIXTURE_PROP(EditTool, ChangesOnlyTheMatchedBytes, ()) {
  const std::string before = *rc::gen::element(""s, "\uFEFF"s, "\xFC\n"s) + any_mess(), rest = any_mess();
  const std::string middle = "(" + any_mess() + ")", replacement = any_text({"a", "b", " ", "\n", "\""});
  const std::string bytes = edited(before + middle + rest, tools::with_lf(middle), replacement);
  RC_ASSERT(bytes.starts_with(before) && bytes.ends_with(rest));
  RC_ASSERT(tools::with_lf(bytes.substr(before.size(), bytes.size() - before.size() - rest.size())) == replacement);
}

RC_GTEST_PROP(ReplaceText, TheSameTextInAnyFormChangesNothing, ()) {
  const std::string text = "<" + any_mess() + ">";
  std::string plain = tools::with_lf(text);
  for (const auto& [from, to] : {std::pair("“"s, "\""s), {"…", "..."}, {" \n", "\n"}}) {
    for (std::size_t at = 0; (at = plain.find(from)) != std::string::npos;) plain.replace(at, from.size(), to);
  }
  RC_ASSERT(tools::replace_text(text, plain, plain, false).text == text);
  RC_ASSERT(tools::with_endings_of(text, tools::with_lf(text)) == text);
}

}  // namespace
}  // namespace tenon::test
