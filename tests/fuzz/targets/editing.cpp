// All that changes a file's text.
#include <fmt/format.h>

#include "daemon/lsp/wire.hpp"
#include "daemon/undo/merge.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tests/support/basics/scratch.hpp"
#include "tools/files/placeholder.hpp"
#include "tools/workspace/diff.hpp"
#include "tools/workspace/patch.hpp"
#include "tools/workspace/replace.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::fuzz {
namespace {

using namespace std::string_literals;

void line_diff(std::string_view input) {
  const auto [before, after] = fields<2>(input);
  const auto old_lines = tools::split_lines(before), new_lines = tools::split_lines(after);
  const auto changes = tools::diff_lines(old_lines, new_lines);
  require(undo::with_changes(old_lines, new_lines, changes) == after, "the changes lead to the new text");
  const FileDiff diff = tools::make_diff("a", before, after);
  require(is_utf8(diff.hunks) && diff.hunks.empty() == (before == after), "there are hunks if the texts differ");
}

void three_way_merge(std::string_view input) {
  const auto [base, ours, theirs] = fields<3>(input);
  const auto merged = undo::merge(base, ours, theirs, false), forced = undo::merge(base, ours, theirs, true);
  if (!merged) return;
  require(merged->conflict || (!forced->conflict && forced->bytes == merged->bytes), "only a conflict has a winner");
  const auto gives = [&](const std::string& one, const std::string& other, const std::string& wanted) {
    const auto result = undo::merge(base, one, other, false);
    return result->conflict ? one != other && !is_utf8(base + wanted) : result->bytes == wanted;
  };
  require(gives(ours, base, ours) && gives(base, theirs, theirs), "a change on one side is taken whole");
  require(gives(ours, ours, ours), "a change on both sides is made once");
}

void replacements(std::string_view input) {
  const auto [text, old_text, new_text] = fields<3>(input);
  require(new_text.find('\r') != npos || tools::with_lf(tools::with_endings_of(text, new_text)) == new_text ||
              text.find("\r\r") != npos,
          "new content changes only in its line endings");
  for (const bool all : {false, true}) {
    const auto replaced = unless_refused<Error>([&] { return tools::replace_text(text, old_text, new_text, all); });
    if (!replaced) continue;
    require(all || replaced->offsets.size() == 1, "one place is changed");
    require(replaced->text.starts_with(text.substr(0, replaced->offsets.at(0))), "what comes before it stays");
    require(!is_utf8(input) || is_utf8(replaced->text), "no character is split");
    require(tools::replace_text(text, old_text, old_text, all).text == text, "the same text changes nothing");
    if (input.find('\r') != npos || replaced->tolerant) continue;
    std::string plain = text;
    for (auto at = replaced->offsets.rbegin(); at != replaced->offsets.rend(); ++at) {
      plain.replace(*at, old_text.size(), new_text);
    }
    require(replaced->text == plain, "an exact match is replaced exactly");
  }
}

void patches(std::string_view input) {
  const auto [patch, text] = fields<2>(input);
  auto files = unless_refused<BadInput>([&] { return tools::parse_patch(patch); });
  if (!files) return;
  for (tools::FilePatch& file : *files) {
    require(!file.path.empty(), "each file has a path");
    const auto patched = unless_refused<Error>([&] { return tools::apply_hunks(text, file.hunks); });
    if (!patched) continue;
    auto lines = std::ranges::count(text, '\n');
    for (tools::Hunk& hunk : file.hunks) {
      lines += std::ranges::count(hunk.lines, '+', &tools::Hunk::Line::mark);
      lines -= std::ranges::count(hunk.lines, '-', &tools::Hunk::Line::mark);
      std::erase_if(hunk.lines, [](const auto& line) { return line.mark == '+'; });
      for (auto& line : hunk.lines) line.mark = ' ';
    }
    require(!text.ends_with('\n') || std::ranges::count(patched->text, '\n') == lines, "the lines add up");
    require(tools::apply_hunks(text, file.hunks).text == text, "hunks of context alone change nothing");
  }
}

void encodings(std::string_view input) {
  static const test::Scratch folder;
  for (const char* encoding : {"", "latin1", "shift_jis", "utf-16le"}) {
    const tools::Workspace workspace({.root = folder.path(), .encoding = encoding});
    const auto file = unless_refused<Error>([&] { return tools::TextFile(workspace, folder / "a.txt", input); });
    if (!file) continue;
    require(!file->encoding_known() || is_utf8(file->text()), "a known encoding is read as UTF-8");
    require(file->encode(file->text()) == input, "an unedited file keeps its bytes");
  }
}

void placeholders(std::string_view input) {
  const auto texts = fields<2>(input);
  const auto passes = [&](const std::string& after) {
    return unless_refused<Error>([&] {
      tools::refuse_placeholders("a.md", texts[0], after);
      return true;
    });
  };
  passes(texts[1]);
  require(!texts[0].ends_with('\n') || passes(texts[0] + texts[1]).has_value(), "an addition is never refused");
}

void language_server_frames(std::string_view input) {
  const auto read = [](const std::vector<std::string>& parts) {
    return unless_refused<Error>([&] {
      lsp::Frames frames;
      std::vector<std::string> messages;
      for (const std::string& part : parts) {
        frames.feed(part);
        while (auto message = frames.next()) messages.push_back(std::move(*message));
      }
      return messages;
    });
  };
  require(read(pieces(input)) == read({std::string(input)}), "where the stream is cut does not matter");
  require(read({lsp::framed(input)}) == std::vector{std::string(input)}, "a message comes back as it was");
}

void language_server_edits(std::string_view input) {
  const auto parts = fields<3>(input);
  const std::string &text = parts[0], &uri = parts[2];
  const fs::path file = lsp::file_of(uri);
  require(file.empty() || lsp::file_of(lsp::uri_of(file)) == file, "a file's address leads back to it");
  const std::string shown = lsp::for_server(text);
  require(is_utf8(shown), "a server gets UTF-8");
  require(lsp::Positions(shown).position_of(shown.size()) == lsp::Positions(text).position_of(text.size()),
          "it counts as we do");
  const auto edited = unless_refused<Error>([&] {
    const json::value edits = parse_json(parts[1]);
    return lsp::with_edits(text, Peek(edits).items());
  });
  require(!edited || !is_utf8(text) || is_utf8(*edited), "no character is split");
}

}  // namespace

Targets editing_targets() {
  return {
      {"diff", line_diff, {"a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n¦a\nx\nc\nd\ne\nf\ng\nh\ni\nj\nk", "a\r\na\r\n¦\xFF\na\r\n"}},
      {"merge",
       three_way_merge,
       {"a\nb\nc\nd\n¦x\nb\nc\nd\n¦a\nb\nd\ne", "a\rb\r¦a\rc\r¦d\rb\r",
        "\xFF\xFEx\0\n\0¦\xFF\xFEy\0\n\0¦\xFF\xFE\n\0"s}},
      {"replace",
       replacements,
       {"one\ntwo\nthree two\n¦two\n¦2\n2\n", "a “b”…  \r\nc\r\nd¦\"b\"...\nc¦\"b\"...\nx\nc", "a\r\nb\n¦a\r\n¦c\r\n",
        "\tint first;\n\tint second;\n¦  int first;\n  int third;¦"}},
      {"patch",
       patches,
       {"*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ def f\n x\n-y\n+z\n@@\n-“w”\n*** End of File\n"
        "*** End Patch¦def f():\nx\ny\n\"w\" \n",
        "*** Begin Patch\r\n*** Add File: a\r\n+x\r\n*** Delete File: b\r\n*** Update File: c\r\n@@ a\r\n+b\r\n"
        "*** End Patch¦a\r\nc"}},
      {"placeholders", placeholders, {"a();\nb();\n}\n¦x(); /* … rest of the code */\n```\n# ...\n}\n"}},
      {"lsp_frames",
       language_server_frames,
       {"Hi\nContent-Length: 2\r\nContent-Type: a\r\n\r\n{}content-length:0\r\n\r\n"}},
      {"lsp_edits",
       language_server_edits,
       {"a😀b\r\n\xE9\rc¦"
        R"([{"range": {"start": {"line": 0, "character": 2}, "end": {"line": 1, "character": 9}}, "newText": "é"}])"
        "¦file:///a%20b/%C3%BC%2.c"}},
      {"encodings",
       encodings,
       {"\xEF\xBB\xBFé\r\n", "\xFF\xFEx\0\r\0"s, "\0\0\xFE\xFF\0\0\0x"s, "caf\xE9\rb\r", "\x93\xFA\x96\x7B\\~\n"}},
  };
}

}  // namespace tenon::fuzz
