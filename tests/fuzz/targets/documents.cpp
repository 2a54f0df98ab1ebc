// Documents, what OCR and test runners print, and the search for keys.
#include "daemon/checks/digest.hpp"
#include "daemon/git/keys.hpp"
#include "protocol/types/fd.hpp"
#include "providers/image_requests.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tools/documents/docx.hpp"
#include "tools/documents/notebook.hpp"
#include "tools/documents/xml.hpp"
#include "tools/images/page_layout.hpp"

namespace tenon::fuzz {
namespace {

void word_document(std::string_view input) {
  require(is_inert(unless_refused<BadInput>([&] { return tools::docx_text(input); }).value_or("")),
          "its text is inert");
  unless_refused<BadInput>([&] { return tools::parse_xml(input); });
}

void notebook_cells(std::string_view input) {
  const auto parts = fields<2>(as_text(input));
  const std::string &text = parts[0], &source = parts[1];
  const auto notebook = unless_refused<BadInput>([&] { return tools::Notebook(text); });
  if (!notebook) return;
  unless_refused<BadInput>([&] { return tools::view_of(*notebook); });
  const std::size_t count = notebook->cells().size(), at = source.size() % (count + 1);
  const std::string longer = notebook->with_new_cell(at, source, "code", "new");
  const tools::Notebook again(longer);
  require(again.cells().size() == count + 1 && again.cells()[at].source == source, "a new cell is read back");
  require(count == 0 || again.without_cell(at) == text, "to remove it gives the old bytes");
  if (at == count) return;
  const std::string edited = notebook->with_source(at, source, "code");
  require(tools::Notebook(edited).cells()[at].source == source, "an edit is read back");
}

void recognized_words(std::string_view input) {
  require(is_inert(tools::laid_out(input.substr(0, input.size() / 2), input, {{90, 0, 91, 500}})), "the text is inert");
}

void runner_output(std::string_view input) {
  const std::string text = checks::digest(as_text(input) + "\n[Exit status 1]", true, 300);
  require(is_utf8(text) && text.ends_with("[Exit status 1]"), "a digest keeps the end");
}

void key_search(std::string_view input) {
  for (const git::FoundKey& key : git::keys_in(input, {"made-up-key-0123456789"}))
    require(!key.kind.empty() && input.find(key.text) != npos, "a key is a piece of the text");
}

void image_answer(std::string_view input) {
  unless_refused<Error>([&] { return providers::image_in(input); });
}

}  // namespace

Targets document_targets() {
  return {
      {"docx",
       word_document,
       {read_file(TENON_SOURCE_DIR "/tests/documents/samples/report.docx", 1 << 20).value_or(""),
        R"(<w:p xmlns:w="a"><w:t w:val="1">b &amp; c</w:t><!-- d --></w:p>)"}},
      {"notebook",
       notebook_cells,
       {R"({"cells": [{"cell_type": "code", "id": "a", "source": ["1\n", "\"]"], "outputs": [{"data": {"image/png": "AA=="}},)"
        R"({"traceback": ["e"], "x": NaN}]}, {"source": "b", "cell_type": "raw"}], "nbformat": 4, "nbformat_minor": 5}¦x)",
        std::string(tools::Notebook::blank) + "¦a\n\\"}},
      {"ocr",
       recognized_words,
       {"4\t1\t1\t1\t1\t0\t0\t0\t9\t9\t-1\t\n5\t1\t1\t1\t1\t1\t0\t0\t40\t10\t96.5\ta|"
        "\n5\t1\t1\t1\t1\t2\t99\t0\t40\t10\t9\tb\n"
        "4\t1\t1\t1\t2\t0\t0\t0\t9\t9\t-"
        "1\t\n5\t1\t1\t1\t2\t1\t0\t20\t40\t10\t96\tc\n5\t1\t1\t1\t2\t2\t99\t20\t40\t10\t9\td\n"}},
      {"digest",
       runner_output,
       {"[ RUN      ] A.b\né\n[       OK ] A.b\nok 1 - c\n  ---\n  ...\n=== RUN   D\n--- FAIL: D\n" +
        std::string(700, 'x') + "\ny\ny\ny\ny\n"}},
      {"leaks", key_search, {std::string("a=AKIA") + "Q7TZ3MNB5XW2KD4R made-up-key-0123456789 s://u:p@h.c"}},
      {"image_answer",
       image_answer,
       {R"({"data": [{"b64_json": "AAAA"}]})",
        R"({"candidates": [{"content": {"parts": [{"inlineData": {"data": "AA=="}}]}}]})"}},
  };
}

}  // namespace tenon::fuzz
