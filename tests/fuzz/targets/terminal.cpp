#include "clients/cli/spelling.hpp"
#include "clients/tui/input/editor.hpp"
#include "clients/tui/input/vi.hpp"
#include "clients/tui/layout/diff.hpp"
#include "clients/tui/layout/highlight.hpp"
#include "clients/tui/layout/markdown.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

constexpr int columns = 30;

std::vector<tui::Key> keys_of(const std::vector<std::string>& parts) {
  tui::KeyDecoder decoder;
  std::vector<tui::Key> keys;
  for (const std::string& part : parts) std::ranges::move(decoder.feed(part), std::back_inserter(keys));
  std::ranges::move(decoder.flush(), std::back_inserter(keys));
  return keys;
}

void key_sequences(std::string_view input) {
  const std::vector<tui::Key> keys = keys_of({std::string(input)});
  require(keys == keys_of(pieces(input)), "the keys are the same however the bytes are split");
  for (const tui::Key& key : keys) require(!key.is_input() || is_utf8(key.text), "what is typed is UTF-8");
}

void require_shown_safely(const tui::Lines& lines) {
  for (const tui::Line& row : tui::wrap(lines, columns)) {
    require(is_inert(row.text()) && row.text().find_first_of("\t\n") == npos, "no terminal obeys a row");
    require(row.width() <= columns, "a row fits the window");
  }
}

template <bool with_vi>
void typing(std::string_view input) {
  tui::Editor editor;
  tui::Vi vi;
  for (const tui::Key& key : keys_of({std::string(input.substr(0, 600))})) {
    if (editor.text().size() > 2000) break;  // Cutting and putting back doubles it.
    if (!with_vi || !vi.press(editor, key)) editor.press(key);
    const std::string_view text = editor.text();
    require(editor.caret() <= text.size() && is_utf8(text.substr(0, editor.caret())) && is_utf8(text),
            "the caret is between characters");
  }
  const tui::Frame frame = editor.view(tui::Line("> "), {columns, 4});
  require(frame.caret && frame.caret->row < std::ssize(frame.rows) && frame.rows.size() <= 4, "the caret is in view");
  require_shown_safely(frame.rows);
  require(is_utf8(editor.unfolded()), "the message is UTF-8");
}

void markdown(std::string_view input) {
  const std::string text = as_text(input);
  const tui::Lines whole = tui::markdown(text, columns);
  require_shown_safely(whole);
  if (text.size() > 2048) return;  // The last block is laid out anew for each of its lines.
  tui::MarkdownStream stream;
  tui::Lines streamed;
  for (const std::string& piece : text_pieces(text)) {
    stream.add(piece);
    tui::append(streamed, stream.take_settled(columns));
  }
  tui::append(streamed, stream.rest(columns));
  require(streamed == whole, "the lines are the same however the text is split");
}

void code_and_diffs(std::string_view input) {
  const auto [path, patch] = fields<2>(input);
  require_shown_safely(tui::show_diff(patch, path, 50).lines);
  require(is_inert(cli::spelled_out(patch)), "what is approved is printable");
  tui::Highlighter highlighter(path);
  for (const std::string_view line : tui::split_lines(patch)) {
    require(highlighter.next(line).text() == tui::clean(line), "colours change no text");
  }
}

}  // namespace

Targets terminal_targets() {
  return {
      {"keys",
       key_sequences,
       {"aé\x1B[1;5D\x1BOA\x1B[3~\x1B[97;3u\x1B[27;2;13~\x1Bx\x7F\x1B",
        "\x1B[200~a\r\nb\x1B[201~\x1B]11;rgb:0/0/0\x1B\\\x1B[?62c\x1B[I"}},
      {"editor",
       typing<false>,
       {"one two 日本e\u0301\n👩‍💻\tz\x10\x02\x14\x17\x19\x01\x0B\x0E\x1F\x1B/\x1B"
        "b\x7F",
        "\x1B[200~" + std::string(11, '\r') +
            "\x1B[201~a\x1B[D\x1B[D\x04\x1F\x1B"
            "e\x1B[A"}},
      {"vi",
       typing<true>,
       {"a (é b) c\nd 'e'\x1Bk2wdi(pyyPjf'ci'x\x1B"
        "0d2eu\x12Gotz\x1BggrzD3Xdd"}},
      {"markdown",
       markdown,
       {std::string(columns, 'a') + " \u0301",
        "# A\n\n*b* **c** `d` ~~e~~ [f](http://example.com) <g>\n\n1. h\n   - [x] i\n\n> j\n---\n[k]: l\n",
        "a|日本\n-|-:\nb|c\n\n```c\nint a; /* b\n*/ \"c\"\n```\n    d\n<div>\n\ne\n=\n"}},
      {"highlight",
       code_and_diffs,
       {"a.c¦@@ -1,2 +1,2 @@\n /* a\n-*/ f(\"b\\\"\", 1);\n+*/ f(\"b\", 2);\u202E\n\\ No newline\n@@ -9 +9 "
        "@@\n+\t\x1B[m",
        "py¦@@\n+\"\"\"a\n+\"\"\" # b", "a¦@@ -2147483647 +1 @@\n a\n"}},
  };
}

}  // namespace tenon::fuzz
