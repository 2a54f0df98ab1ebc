// Positions, frames and placeholders, which need no server.
#include <rapidcheck/gtest.h>

#include "daemon/lsp/problems.hpp"
#include "fixture.hpp"
#include "protocol/types/error.hpp"
#include "tools/files/placeholder.hpp"

namespace tenon::test {
namespace {

// The test counts lines and units as it builds the text, and edits some of the pieces.
RC_GTEST_PROP(Positions, EditsLandWhereAServerCounts, ()) {
  using Piece = std::pair<std::string, int>;
  const auto any_piece = rc::gen::element<Piece>(Piece("a", 1), Piece("\t", 1), Piece("é", 1), Piece("日", 1),
                                                 Piece("😀", 2), Piece("\xFF", 1), Piece("\xE2-", 2), Piece("\r-", 2),
                                                 Piece("\u2028", 1), Piece("\n", 0), Piece("\r\n", 0));
  std::string text, expected;
  json::array edits;
  int line = 0, units = 0;
  const auto here = [&] { return json::object{{"line", line}, {"character", units}}; };
  for (const Piece& piece : *rc::gen::container<std::vector<Piece>>(any_piece)) {
    const json::object start = here();
    const std::size_t offset = text.size();
    text += piece.first;
    RC_ASSERT(serialize(lsp::Positions(text).position_of(offset)) == serialize(start));
    line += piece.second == 0 ? 1 : 0;
    units = piece.second == 0 ? 0 : units + piece.second;
    const bool is_edited = *rc::gen::arbitrary<bool>();
    expected += is_edited ? "X" : piece.first;
    const json::object range{{"start", start}, {"end", here()}};
    if (is_edited) edits.insert(edits.begin(), json::object{{"range", range}, {"newText", "X"}});
  }
  RC_ASSERT(lsp::with_edits(text, edits) == expected);
  const std::string shown = lsp::for_server(text);
  RC_ASSERT(serialize(lsp::Positions(shown).position_of(shown.size())) == serialize(here()));
}

TEST(Positions, OverlapsAreRefusedAndTheLinesEndIsKept) {
  const auto edit = [](int from, int to) {
    return parse_json(fmt::format(R"({{"newText": "X", "range": {{"start": {{"line": 0, "character": {}}},
                                                                  "end": {{"line": 0, "character": {}}}}}}})",
                                  from, to));
  };
  EXPECT_EQ(lsp::with_edits("abcd\r\n", {edit(2, 99), edit(2, 99)}), "abX\r\n");
  EXPECT_THROW(lsp::with_edits("abcd", {edit(0, 2), edit(1, 3)}), Error);
  for (const char* member : {"range", "newText"}) {
    json::array lacking(1, edit(1, 2));
    lacking[0].as_object().erase(member);
    EXPECT_THROW(lsp::with_edits("abcd", lacking), Error) << member;
  }
}

TEST(Frames, SkipsChatterAndRefusesWhatIsTooLarge) {
  lsp::Frames frames;
  frames.feed("Starting.\ncontent-length:2\r\nContent-Type: x\r\n\r\n{}" + lsp::framed("[1]").substr(0, 22));
  EXPECT_EQ(frames.next(), "{}");
  EXPECT_EQ(frames.next(), std::nullopt);
  frames.feed("1]Content-Length: 99999999999\r\n\r\n");
  EXPECT_EQ(frames.next(), "[1]");
  EXPECT_THROW(frames.next(), Error);
}

TEST(Placeholders, AreToldFromComments) {
  for (const char* line :
       {"  // ... existing code ...", "# ... rest of the function", "/* ... other methods ... */",
        "// Existing code...", "<!-- rest of the file remains unchanged -->", "{/* ... existing JSX ... */}",
        "... existing code ...", "# (rest of the code stays the same)", "-- … previous implementation …",
        "// ... (keep existing imports)", "void f() { /* ... unchanged ... */ }", "    pass  # existing code here",
        "// Omitted for brevity\r\n", "[Rest of the document remains the same]", "// ... existing validation logic ...",
        "// ... same as before"})
    EXPECT_TRUE(tools::is_placeholder(line)) << line;
  for (const char* line :
       {"  ...rest,", "  ...existing", "    ...", "// Other methods", "// Process the remaining items...",
        "// ... the rest is handled by the caller", "// Same as before.", "x = '// ... existing code ...'",
        "// Existing code relies on this order.", "print(\"Loading existing files...\")", "// Keep the existing value",
        "The rest of the file is unchanged.", "# Existing tests", "// Otherwise...", "int rest;  // unchanged"})
    EXPECT_FALSE(tools::is_placeholder(line)) << line;
}

TEST(Placeholders, AreRefusedOnlyWhereCodeIsLost) {
  const auto is_refused = [](std::string_view before, std::string_view after, std::string_view name = "a.c") {
    try {
      tools::refuse_placeholders(name, before, after);
      return false;
    } catch (const Error&) {
      return true;
    }
  };
  const std::string padding = numbered_lines(200), body = "f() {\n  a();\n  b();\n  c();\n}\n";
  EXPECT_TRUE(is_refused(padding + body + padding, padding + "f() {\n  // ... existing code ...\n}\n" + padding));
  EXPECT_TRUE(is_refused(body + "\n" + padding, "g();\n" + body + "\n// ... rest of the file ..."));
  EXPECT_TRUE(is_refused(body, "f() {\n  // ...\n}\n"));
  EXPECT_TRUE(is_refused("a();\n// ...\nb();\n", "// ... existing code ...\nc();\nd();\n"));
  EXPECT_TRUE(is_refused(body + "// ... other code ...\n" + padding, "// ... existing code ...\n"));
  EXPECT_FALSE(is_refused(body, "f() {\n  // ...\n  b();\n  c();\n}\n"));
  EXPECT_FALSE(is_refused(body, "// ... existing code ...\n" + body));
  EXPECT_FALSE(is_refused(body, "f() {\n  a();  // ... same as before\n  b();\n  c();\n}\n"));
  EXPECT_FALSE(is_refused("// An old remark.\n", "// ... existing code ...\n"));
  EXPECT_FALSE(is_refused("a();\n// ... other code ...\n", "b();\n// ... existing code ...\n"));
  EXPECT_FALSE(is_refused("```\n" + body + "```\n", "```\n// ... existing code ...\n```\n", "README.MD"));
}

TEST_F(LspTest, NoToolWritesAPlaceholderOverCode) {
  project.write("a.txt", "def f():\r\n    a()\r\n    b()\r\n");
  project.write("a.ipynb", R"json({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [
      {"cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": ["a()"]}]})json");
  const json::object cell{{"path", "a.ipynb"}, {"action", "edit"}, {"cell", 1}, {"source", "# ... existing code ..."}};
  const Tree before = tree();
  const std::string patch =
      "*** Begin Patch\n*** Update File: a.txt\n@@\n-    a()\n+    # ... existing code ...\n*** End Patch";
  turn({reads("a.txt"), reads("a.ipynb")});
  for (const Reply& lazy :
       {writes("a.txt", "def f():\n    # ... existing code ...\n    c()\n"),
        edits("a.txt", "a()\n    b()", "# ... existing code ..."), calls("apply_patch", {{"input", patch}}),
        calls("call_tool", {{"name", "notebook"}, {"arguments", cell}})}) {
    EXPECT_THAT(result_of({lazy}), HasSubstr("\"# ... existing code ...\" would take the place of"));
    EXPECT_EQ(tree(), before);
  }
}

}  // namespace
}  // namespace tenon::test
