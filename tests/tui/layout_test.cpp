// The parts that do no I/O.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "clients/tui/input/vi.hpp"
#include "clients/tui/layout/diff.hpp"
#include "clients/tui/layout/highlight.hpp"
#include "clients/tui/layout/markdown.hpp"
#include "clients/tui/layout/theme.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::Not;
using Strings = std::vector<std::string>;

std::size_t below(std::size_t limit) { return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit)); }

std::string made_of(const Strings& pieces, std::size_t most = 60) {
  std::string text;
  for (std::size_t n = below(most); n > 0; --n) text += pieces[below(pieces.size())];
  return text;
}

Strings cut_anywhere(std::string_view text) {
  Strings pieces;
  for (; !text.empty(); text.remove_prefix(pieces.back().size())) pieces.emplace_back(text.substr(0, 1 + below(12)));
  return pieces;
}

Strings texts(const Lines& lines) {
  Strings all(lines.size());
  std::ranges::transform(lines, all.begin(), &Line::text);
  return all;
}

std::vector<Key> keys_in(std::string_view bytes) { return KeyDecoder().feed(bytes); }

Strings names_in(std::string_view bytes) {
  Strings names;
  for (const Key& key : keys_in(bytes)) names.push_back(key.text);
  return names;
}

std::string after_typing(std::string_view bytes, bool with_vi = false) {
  Editor editor;
  Vi vi;
  for (const Key& key : keys_in(bytes)) {
    if (!with_vi || !vi.press(editor, key)) editor.press(key);
  }
  return editor.unfolded();
}

TEST(Width, CountsWhatTheUserTakesForCharacters) {
  EXPECT_EQ(width_of("日本語"), 6);
  EXPECT_EQ(width_of("e\u0301"), 1);
  for (const char* emoji : {"👩\u200d👩\u200d👧", "❤\uFE0F", "🇯🇵", "👍🏽"}) EXPECT_EQ(width_of(emoji), 2) << emoji;
}

TEST(Wrap, BreaksBetweenWordsAndHangs) {
  EXPECT_THAT(texts(wrap(Line("• one two three four").hanging(2), 11)), ElementsAre("• one two", "  three", "  four"));
  EXPECT_THAT(texts(wrap(Line("• abcdefghijkl").hanging(2), 10)), ElementsAre("• abcdefgh", "  ijkl"));
}

RC_GTEST_PROP(Wrap, RowsFitAndLoseNothing, ()) {
  const Line line(made_of({"a", "word", " ", "  ", "日本", "👍🏽", "e\u0301", "averyveryverylongword"}), {},
                  below(2) == 0 ? Flow::words : Flow::cells);
  const int columns = 2 + static_cast<int>(below(40));
  std::string joined, whole = line.text();
  for (const Line& row : wrap(line, columns)) {
    RC_ASSERT(row.width() <= columns);
    joined += row.text();
  }
  std::erase(joined, ' ');
  std::erase(whole, ' ');
  RC_ASSERT(joined == whole);
}

TEST(Markdown, ShowsEachKindOfBlock) {
  EXPECT_THAT(
      texts(markdown("# Title\nSome **bold** and `code`.\n\n- one\n  - two\n- [x] done\n\n> quote\n\n1. Run:\n   "
                     "```sh\n   make\n   ```\n\n"
                     "| a | long |\n|---|--:|\n| 日本 | 1 |\n\n[site](https://example.com)\n\n[1]: https://example.org",
                     80)),
      ElementsAre("Title", "", "Some bold and code.", "", "• one", "  ◦ two", "✓ done", "", "│ quote", "",
                  "1. Run:", "make", "", "a      long", "────   ────", "日本      1", "", "site (https://example.com)",
                  "", "[1]: https://example.org"));
}

TEST(Markdown, ATableTooWideBecomesLists) {
  EXPECT_THAT(texts(markdown("| name | meaning |\n|---|---|\n| a long name | a long meaning |", 14)),
              ElementsAre("name: a long name", "meaning: a long meaning"));
}

RC_GTEST_PROP(Markdown, StreamedInAnyPiecesIsTheSame, ()) {
  const std::string text =
      made_of({"word ",       "日本",        "\n",  "\n",         "\n\n",    "\r\n",   "- ",      "1. ",   "  ",
               "    ",        "> ",          "# ",  "```\n",      "```py\n", "**",     "`",       "---\n", "===\n",
               "| a | b |\n", "|---|---|\n", "[x]", "[x]: url\n", "<div>",   "- [ ] ", "\x1b[31m"});
  MarkdownStream stream;
  Lines lines;
  for (const std::string& piece : cut_anywhere(text)) {
    stream.add(piece);
    append(lines, stream.take_settled(40));
  }
  append(lines, stream.rest(40));
  RC_LOG() << text;
  RC_ASSERT(texts(lines) == texts(markdown(text, 40)));
  RC_ASSERT(static_cast<bool>(lines == markdown(text, 40)));
}

TEST(Markdown, NoLinkOrEntityReachesTheTerminal) {
  std::string bytes;
  for (const Line& line :
       markdown("&#27;[2J &#155;2J &#x202E; [a](https://x.test/&#27;\\&#7;) [b](file:///etc/passwd)", 80))
    bytes += Theme().paint(line);
  for (const char* raw : {"\x1b[2J", "\a", "\xC2\x9B", "\xE2\x80\xAE", "]8;;file"})
    EXPECT_THAT(bytes, Not(HasSubstr(raw)));
  EXPECT_THAT(bytes, HasSubstr("]8;;https://x.test/%1B"));
}

TEST(Highlight, CarriesACommentOverLines) {
  Highlighter code("src/main.cpp");
  EXPECT_EQ(code.next("return 1; /* a").spans.front().style.ink, Ink::keyword);
  EXPECT_EQ(code.next("return */ x").spans.front(), (Span{"return */", {Ink::comment}}));
}

TEST(Diff, NumbersLinesMarksWordsAndSpellsOutHiddenText) {
  const ShownDiff diff = show_diff(
      "--- a\n+++ a\n@@ -9,2 +9,3 @@\n same\r\n-size = old + 1\n+size = new + 1\n+a\xE2\x80\x8B\n", "a.txt", 10);
  EXPECT_THAT(texts(diff.lines),
              ElementsAre("   9   same", "  10 - size = old + 1", "  10 + size = new + 1", "  11 + a<U+200B>"));
  EXPECT_THAT(diff.lines[2].spans, testing::Contains(Span{"new", {.paper = Paper::added_word}}));
}

TEST(Keys, ReadsEachWayOfWritingThem) {
  EXPECT_THAT(names_in("a\r\n\x7f\x01\x1b[A\x1bOH\x1b[F\x1b[3~\x1b[Z\x1b[1;5C\x1b\r"),
              ElementsAre("a", "enter", "ctrl+j", "backspace", "ctrl+a", "up", "home", "end", "delete", "shift+tab",
                          "ctrl+right", "alt+enter"));
  EXPECT_THAT(names_in("\x1b[13;2u\x1b[27;2;13~\x1b[99:67;69:1u\x1b[27u\x1b[99x日"),
              ElementsAre("shift+enter", "shift+enter", "ctrl+c", "escape", "日"));
  EXPECT_THAT(names_in("\x1b]11;rgb:ff/ff/ff\x1b\\\x1b[?62;4c\x1b[200~a\r\nb\r\x1b[201~"),
              ElementsAre("rgb:ff/ff/ff", "attributes", "a\nb\n"));
}

RC_GTEST_PROP(Keys, AnyPiecesGiveTheSameKeys, ()) {
  const std::string bytes = made_of({"a", "日", "\xF0", "\x80", "\x1b", "[", "]", "O", "1;5", "A", "~", "u", "\r", "\n",
                                     "\a", "\\", "\x1b[200~", "\x1b[201~"});
  KeyDecoder decoder;
  std::vector<Key> keys;
  for (const std::string& piece : cut_anywhere(bytes)) std::ranges::move(decoder.feed(piece), std::back_inserter(keys));
  RC_ASSERT(static_cast<bool>(keys == keys_in(bytes)));
  for (const Key& key : keys) RC_ASSERT(is_utf8(key.text));
}

TEST(Editor, HasReadlinesKeys) {
  EXPECT_EQ(after_typing("one two\x17three\x01\x19 "), "two one three");
  EXPECT_EQ(after_typing("one two\033b\x0b!"), "one !");
  EXPECT_EQ(after_typing("a👩\u200d👩\u200d👧\x7f"), "a");
  EXPECT_EQ(after_typing("one two\x1f"), "one ");
  EXPECT_EQ(after_typing("日本\nabcd\x1b[D\x1b[D\x1b[Ax"), "日x本\nabcd");
}

TEST(Editor, HasVisKeys) {
  const auto after = [](std::string_view text, std::string_view keys) {
    return after_typing(fmt::format("{}\x1b[27u{}", text, keys), true);
  };
  EXPECT_EQ(after("one two three", "0wcwsix"), "one six three");
  EXPECT_EQ(after("one two three", "02dwu$x"), "one two thre");
  EXPECT_EQ(after("a\nb\nc", "ggddp"), "b\na\nc");
  EXPECT_EQ(after("f(x, y)", "hci(z"), "f(z)");
  EXPECT_EQ(after("a-b-c", "0dtcA!"), "c!");
}

RC_GTEST_PROP(Editor, StaysWholeAndUndoesAnyKeys, ()) {
  const bool with_vi = below(2) == 0;
  const std::string bytes =
      made_of({"a",        " ",      "日",    "👍🏽",   "\n",
               "\x7f",     "\x01",   "\x05",  "\x0b",   "\x15",
               "\x17",     "\x19",   "\x14",  "\x1b[A", "\x1b[B",
               "\x1b[C",   "\x1b[D", "\033b", "\033d",  "\033e",
               "\x1b[27u", "d",      "c",     "y",      "w",
               "e",        "b",      "p",     "P",      "x",
               "i",        "o",      "2",     "G",      "j",
               "k",        "(",      "r",     "t",      fmt::format("\x1b[200~{}\x1b[201~", repeated("line\n", 12))},
              40);
  Editor editor;
  Vi vi;
  const Size size{8 + static_cast<int>(below(30)), 1 + static_cast<int>(below(5))};
  for (const Key& key : keys_in(bytes)) {
    if (!with_vi || !vi.press(editor, key)) editor.press(key);
    RC_ASSERT(editor.caret() <= editor.text().size() && is_utf8(editor.text()) &&
              is_utf8(editor.text().substr(0, editor.caret())));
    const Frame frame = editor.view(Line("> "), size);
    RC_ASSERT(frame.caret && frame.caret->row < std::ssize(frame.rows) && std::ssize(frame.rows) <= size.rows);
    for (const Line& row : frame.rows) RC_ASSERT(row.width() <= size.columns);
  }
  for (int n = 0; n < 100; ++n) editor.undo();
  RC_ASSERT(editor.empty());
}

}  // namespace
}  // namespace tenon::tui
