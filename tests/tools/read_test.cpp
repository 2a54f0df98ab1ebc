#include <sys/stat.h>

#include "file_fixture.hpp"
#include "protocol/types/text.hpp"

namespace tenon::test {
namespace {

struct ReadTool : FileTest {
  std::string shown(std::string_view bytes, json::object range = {}) {
    dir.write("f", bytes);
    range["path"] = "f";
    return ok("read", range);
  }

  static std::size_t number_after(const std::string& text, const std::string& key) {
    return std::stoul(text.substr(text.rfind(key) + key.size()));
  }
};
using P4_ReadPrefix = ReadTool;
using P14_ReadHugeLine = ReadTool;

TEST_F(P4_ReadPrefix, NeverBlursWithIndentation) { EXPECT_EQ(shown("a\r\n\tb\n  c\n\n"), "1|a\n2|\tb\n3|  c\n4|"); }

TEST_F(ReadTool, ShowsARange) {
  EXPECT_EQ(shown("a\nb\nc", {{"offset", 2}, {"limit", 1}}), "2|b\n[Lines 2-2 of 3. Go on with offset=3.]");
  EXPECT_EQ(shown("a\nb\nc", {{"offset", 3}, {"limit", INT64_MAX}}), "3|c");
  EXPECT_EQ(shown("a", {{"offset", 0}, {"limit", 0}, {"paths", json::array()}}), "1|a");
  EXPECT_THAT(fails("read", {{"path", "f"}, {"offset", 2}}), HasSubstr("the last line is 1"));
  EXPECT_THAT(fails("read", {{"path", "f"}, {"limit", -1}}), HasSubstr("limit: expected 1 or more"));
  EXPECT_EQ(shown(""), "[Empty.]");
}

TEST_F(ReadTool, PagesThroughALongFileWithinTheLimit) {
  context.output_limit = 2000;
  std::string bytes, expected, all;
  for (int n = 1; n <= 1000; ++n) {
    bytes += fmt::format("é{}\n", n);
    expected += fmt::format("{0}|é{0}\n", n);
  }
  for (std::size_t offset = 1; offset != 0;) {
    const std::string page = shown(bytes, {{"offset", offset}}) + '\n';
    ASSERT_LE(page.size(), context.output_limit);
    all += page.substr(0, page.find('['));
    offset = page.find('[') == std::string::npos ? 0 : number_after(page, "offset=");
  }
  EXPECT_EQ(all, expected);
}

TEST_F(P14_ReadHugeLine, IsCutWithAWayToTheRest) {
  const std::string half(2'500'000, 'x');
  const std::string first = shown(half + "NEEDLE" + half + "\nnext\n");
  EXPECT_LT(first.size(), 5000);
  EXPECT_THAT(first,
              AllOf(HasSubstr("Line cut: it has 5000006 bytes. Go on with offset=1, column="), HasSubstr("2|next")));
  const std::string piece = ok("read", {{"path", "f"}, {"column", 2'500'001}});
  EXPECT_TRUE(piece.starts_with("1|NEEDLEx"));
  EXPECT_LE(piece.size(), context.output_limit);
  EXPECT_THAT(fails("read", {{"path", "f"}, {"column", 6'000'000}}), HasSubstr("past the end"));
  ok("edit", change("NEEDLE", "PIN"));
}

TEST_F(P14_ReadHugeLine, ItsPiecesAddUpAndSplitNoCharacter) {
  context.output_limit = 1000;
  std::string line, all;
  for (int n = 0; n < 1000; ++n) line += fmt::format("日本{}", n);
  for (std::size_t column = 1; column != 0;) {
    const std::string page = shown(line, {{"column", column}});
    all += page.substr(2, page.find("…") - 2);
    column = page.find("…") == std::string::npos ? 0 : number_after(page, "column=");
  }
  EXPECT_EQ(all, line);
  EXPECT_LE(shown(std::string(5000, '\xFC')).size(), context.output_limit);
}

TEST_F(ReadTool, ReadsSeveralFilesAndSaysWhichItSaw) {
  dir.write("a", "\uFEFFone\r\n");
  dir.write("big", std::string(200'000, '\n'));
  const ToolResult result = call("read", {{"paths", json::array{"big", "missing", "~/a", "big"}}});
  const std::string all = text(result, ToolStatus::completed);
  EXPECT_THAT(all, AllOf(HasSubstr("==> ~/a <==\n1|one\n"), HasSubstr("missing does not exist")));
  EXPECT_LE(all.size(), context.output_limit);
  EXPECT_EQ(workspace.seen_fingerprint(dir / "a"), fingerprint("\uFEFFone\r\n"));
}

TEST_F(ReadTool, ListsAFolderSorted) {
  for (const char* name : {"b", "a/x", ".hidden", "c\nd"}) dir.write(name, "");
  EXPECT_EQ(ok("read", {{"path", "."}}), ".hidden\na/\nb\nc?d");
  EXPECT_THAT(ok("read", {{"path", "."}, {"offset", 2}, {"limit", 1}}), HasSubstr("a/\n[Lines 2-2 of 4."));
}

TEST_F(ReadTool, RefusesWhatIsNoTextAtOnce) {
  dir.write("binary",
            "\x7F"
            "ELF\0\1"s);
  dir.write("huge", "");
  fs::resize_file(dir / "huge", std::size_t{5} << 30);
  ASSERT_EQ(::mkfifo((dir / "pipe").c_str(), 0600), 0);
  fs::create_symlink("loop", dir / "loop");
  for (const auto& [path, reason] : {std::pair("binary", "binary file"),
                                     {"huge", "sed -n"},
                                     {"pipe", "not a regular"},
                                     {"/dev/null", "not a regular"},
                                     {"loop", "loop of symbolic links"}}) {
    EXPECT_THAT(fails("read", {{"path", path}}), HasSubstr(reason));
  }
  EXPECT_THAT(fails("write", content("a", "pipe")), HasSubstr("not a regular"));
  EXPECT_THAT(fails("read", {{"path", "a\0b"s}}), HasSubstr("NUL"));
}

TEST_F(ReadTool, ReadsAFileThatClaimsToBeEmpty) {
  EXPECT_THAT(ok("read", {{"path", "/proc/self/status"}}), HasSubstr("|Pid:"));
}

TEST_F(ReadTool, SuggestsNearNames) {
  dir.write("src/Parser.tsx", "");
  for (const char* path : {"src/parser.tsx", "src/Parser.js", "src/Pasrer.tsx", "srcs/Parser.tsx"}) {
    EXPECT_THAT(fails("read", {{"path", path}}), HasSubstr("Did you mean src/Parser.tsx?"));
  }
  EXPECT_THAT(fails("read", {{"path", "nothing/alike"}}), HasSubstr("glob"));
}

}  // namespace
}  // namespace tenon::test
