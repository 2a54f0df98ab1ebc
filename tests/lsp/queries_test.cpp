#include "fixture.hpp"

namespace tenon::test {
namespace {

TEST_F(Clangd, FindsSymbolsWithoutACompilationDatabase) {
  trust();
  EXPECT_EQ(result_of({looks_up("references", {{"symbol", "area"}, {"path", "main.c"}, {"line", 3}})}),
            "main.c:3: return area(2, 3);\nshape.c:2: int area(int width, int height) {\n"
            "shape.h:1: int area(int width, int height);");
  EXPECT_THAT(result_of({looks_up("definition", {{"symbol", "area"}})}), HasSubstr("shape.c:2: int area("));
  EXPECT_THAT(result_of({looks_up("hover", {{"symbol", "area"}, {"path", "main.c"}})}),
              HasSubstr("int area(int width, int height)"));
  EXPECT_EQ(result_of({looks_up("symbols", {{"path", "shape.c"}})}), "2: function area");
  EXPECT_THAT(result_of({looks_up("symbols", {{"symbol", "are"}})}), HasSubstr("function area"));
  EXPECT_EQ(result_of({looks_up("diagnostics", {{"path", "main.c"}})}),
            "main.c has no errors or warnings, says clangd.");
}

TEST_F(Clangd, ItsIndexIsAwaitedAndKeptCurrent) {
  json::array commands;
  for (const std::string name : {"main.c", "shape.c"})
    commands.push_back(
        json::object{{"directory", project.path().native()}, {"file", name}, {"command", "cc -c " + name}});
  project.write("compile_commands.json", serialize(commands));
  trust();
  EXPECT_EQ(result_of({renames("main.c", 3, "area", "size")}),
            "Renamed area to size in 3 places: main.c, shape.c, shape.h.");

  command("/lsp restart");
  const Reply asks = looks_up("references", {{"symbol", "size"}, {"path", "shape.h"}, {"line", 1}});
  EXPECT_THAT(result_of({asks}), HasSubstr("main.c:3: return size"));
  project.write("main.c", "\n\n" + project.read("main.c"));
  project.write("new.c", "#include \"shape.h\"\nint f(void) { return size(1, 1); }\n");
  EXPECT_THAT(result_of({asks}),
              AllOf(HasSubstr("main.c:5: return size"), HasSubstr("new.c:2"), Not(HasSubstr("main.c:3"))));
}

TEST_F(Clangd, WithoutAnIndexARenameReachesEveryFile) {
  for (int n = 0; n < 40; ++n) {
    project.write(fmt::format("a{}.c", n), "// Not the area.\n");
    project.write(fmt::format("b{}.c", n), "#include \"shape.h\"\nstatic int f(void) { return area(1, 1); }\n");
  }
  trust();
  lsp_settings({{"wait_ms", 0}});  // So the next question comes while it is busy with the change.
  EXPECT_THAT(result_of({renames("shape.c", 2, "area", "size")}),
              AllOf(HasSubstr("in 43 places"), Not(HasSubstr("incomplete"))));
  turn({looks_up("references", {{"symbol", "size"}, {"path", "shape.c"}, {"line", 2}})});
  EXPECT_EQ(std::ranges::count(result(), '\n'), 42) << result();
}

TEST_F(Clangd, AnOpenFileThatBecomesALinkIsNotFollowed) {
  trust();
  serve_c_with(fmt::format("tee {} | {}", (notes / "heard").native(), program("clangd")));
  turn({looks_up("symbols", {{"path", "main.c"}})});
  project.write(".env", "hunter2\n");
  fs::remove(project / "main.c");
  fs::create_symlink(".env", project / "main.c");
  EXPECT_EQ(result_of({looks_up("symbols", {{"path", "shape.c"}})}), "2: function area");
  EXPECT_THAT(notes.read("heard"), AllOf(HasSubstr("return area"), Not(HasSubstr("hunter2"))));
}

TEST_F(Clangd, SaysWhatIsWrongWithAQuestion) {
  trust();
  project.write("notes.txt", "area\n");
  EXPECT_THAT(result_of({looks_up("hover", {{"symbol", "area"}, {"path", "main.c"}, {"line", 2}})}),
              HasSubstr("does not have \"area\". It reads: int main(void) {"));
  EXPECT_THAT(result_of({looks_up("symbols", {{"path", "mian.c"}})}), HasSubstr("main.c"));
  EXPECT_THAT(result_of({looks_up("symbols", {{"path", "notes.txt"}})}), HasSubstr("No language server is set up"));
  EXPECT_THAT(result_of({looks_up("symbols", {{"path", "/usr/include/stdio.h"}})}), HasSubstr("outside the project"));
  EXPECT_THAT(result_of({looks_up("references", {})}), HasSubstr("symbol must be a name"));
  EXPECT_THAT(result_of({looks_up("references", {{"symbol", "volume"}})}), HasSubstr("No references found"));
  EXPECT_THAT(result_of({renames("main.c", 3, "area", "a b")}), HasSubstr("plain name"));
  EXPECT_THAT(result_of({renames("main.c", 3, "area", "while")}), HasSubstr("clangd says"));
}

TEST_F(Clangd, ShowsNothingOfADeniedFile) {
  trust();
  project.write("vault.h", "// The code is 4711.\nint open_vault(int x);\n");
  project.write("thief.c", "#include \"vault.h\"\nint f(void) { return open_vault(1); }\n");
  box.configure({{"permissions", parse_json(R"json({"deny": ["Read(vault.h)"]})json")}});
  const json::object place{{"symbol", "open_vault"}, {"path", "thief.c"}, {"line", 2}};
  EXPECT_THAT(result_of({looks_up("hover", place)}), HasSubstr("Permission rules"));
  EXPECT_THAT(result_of({looks_up("references", place)}), AllOf(HasSubstr("thief.c:2"), Not(HasSubstr("vault.h"))));
  const Tree before = tree();
  EXPECT_THAT(result_of({renames("thief.c", 2, "open_vault", "unlock")}), HasSubstr("Refused"));
  EXPECT_EQ(tree(), before);
}

TEST_F(Clangd, ARenameThatAHookWouldChangeIsRefused) {
  trust();
  const json::object hook{
      {"command", R"(jq '{hookSpecificOutput: {updatedInput: (.tool_input | .new_string |= ascii_downcase)}}')"}};
  const json::object group{{"matcher", "Edit"}, {"hooks", json::array(1, hook)}};
  box.configure({{"hooks", json::object{{"PreToolUse", json::array(1, group)}}}});
  const Tree before = tree();
  EXPECT_THAT(result_of({reads("shape.h"), reads("shape.c"), reads("main.c"), renames("shape.c", 2, "area", "Size")}),
              StartsWith("Refused by the user's hook, which would change"));
  EXPECT_EQ(tree(), before);
  EXPECT_THAT(result_of({renames("shape.c", 2, "area", "size")}), HasSubstr("Renamed area to size in 3 places"));
}

TEST_F(Clangd, ARenameAsksOnceWithAllItsDiffs) {
  trust();
  box.configure({{"mode", "ask"}});
  const Tree before = tree();
  start(client(), {renames("shape.c", 2, "area", "size")});
  const Peek refused = client().wait_for_approval();
  EXPECT_THAT(serialize(refused.value()), AllOf(HasSubstr("return size(2, 3)"), HasSubstr("shape.h")));
  client().choose(refused, "reject");
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_EQ(tree(), before);

  start(client(), {renames("shape.c", 2, "area", "size")});
  const Peek overtaken = client().wait_for_approval();
  project.write("main.c", "// Mine.\n" + project.read("main.c"));
  client().approve(overtaken);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_THAT(result(), HasSubstr("main.c has changed meanwhile"));
  EXPECT_THAT(project.read("shape.h"), HasSubstr("area"));

  start(client(), {renames("shape.c", 2, "area", "size"), writes("main.c", "")});
  client().approve(client().wait_for_approval());
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_THAT(result(), HasSubstr("you have not read it"));
  EXPECT_EQ(project.read("main.c"), "// Mine.\n#include \"shape.h\"\nint main(void) {\n  return size(2, 3);\n}\n");
}

std::string in_utf16(std::u16string_view text) {
  return "\xFF\xFE" + std::string(reinterpret_cast<const char*>(text.data()), 2 * text.size());
}

TEST_F(Pyright, ARenameIsByteExactAndOneUndo) {
  const auto files = [](const std::string& name) {
    const std::u16string wide(name.begin(), name.end());
    return std::map<std::string, std::string>{
        {"a b#ü.py", fmt::format("from shop import {0}\r\nx = ('😀😀é', {0}(), '𝒳', {0})\r\n", name)},
        {"marked.py", fmt::format("\xEF\xBB\xBF"
                                  "from shop import {0}; y = {0}",
                                  name)},
        {"latin.py", fmt::format("from shop import {0}\nz = ('gr\xFCn\xE9\xE9', {0})\n", name)},
        {"mac.py", fmt::format("from shop import {0}\rw = {0}\r", name)},
        {"odd.py", fmt::format("s = '\u2028\f'  # a\rb\nfrom shop import {0}\n", name)},
        {"wide.py", in_utf16(u"from shop import " + wide + u"\r\nv = ('😀', " + wide + u")\r\n")},
        {"other.py", "class Cart: ...\n"}};
  };
  for (const auto& [name, bytes] : files("Cart")) project.write(name, bytes);
  const Tree before = tree();
  EXPECT_THAT(result_of({renames("shop.py", 1, "Cart", "Basket")}),
              AllOf(HasSubstr("Renamed Cart to Basket"), HasSubstr("still in other.py."), Not(HasSubstr("errors"))));
  for (const auto& [name, bytes] : files("Basket")) EXPECT_EQ(project.read(name), bytes) << name;
  EXPECT_EQ(project.read("till.py"), "from shop import Basket\n\nprint(Basket().total(1))\n");
  expect_round_trip(before);

  const Tree renamed = tree();
  EXPECT_THAT(result_of({renames("shop.py", 1, "Basket", "Körbchen")}), HasSubstr("latin.py is not UTF-8"));
  EXPECT_EQ(tree(), renamed);
}

TEST_F(Pyright, AMembersNameDoesNotMeanAParameter) {
  project.write("tag.py",
                "class Tag:\n    label = ''\n\n    def show(self, label: str) -> str:\n        return label\n");
  EXPECT_EQ(result_of({looks_up("references", {{"symbol", "Tag.label"}})}), "tag.py:2: label = ''");
}

TEST_F(Pyright, AnswersFromTheFilesAsTheyAreNow) {
  EXPECT_EQ(result_of({looks_up("references", {{"symbol", "Cart.total"}})}),
            "shop.py:2: def total(self, tax: int) -> int:\ntill.py:3: print(Cart().total(1))");
  EXPECT_THAT(result_of({looks_up("hover", {{"symbol", "total"}, {"path", "till.py"}, {"line", 3}})}),
              AllOf(HasSubstr("tax: int"), HasSubstr("With tax.")));
  EXPECT_EQ(result_of({looks_up("symbols", {{"path", "shop.py"}})}), "1: class Cart\n2:   method total");

  project.write("till.py", "from rates import VAT\n\nprint(VAT)\n");
  EXPECT_THAT(result_of({looks_up("diagnostics", {{"path", "till.py"}})}), HasSubstr("till.py:1: Import \"rates\""));
  project.write("rates.py", "\nVAT = 19\n");
  EXPECT_EQ(result_of({looks_up("definition", {{"symbol", "VAT"}, {"path", "till.py"}, {"line", 3}})}),
            "rates.py:2: VAT = 19");
}

TEST_F(Clangd, ShowsNoPartOfAKeyWhereALineIsCut) {
  trust();
  const std::string start = "int keyed = sizeof \"";
  project.write("key.c", fmt::format("{:180}{}\";\n", start, made_up_key));
  EXPECT_THAT(result_of({looks_up("definition", {{"symbol", "keyed"}})}),
              AllOf(StartsWith("key.c:1: " + start), Not(HasSubstr("made-up"))));
}

TEST_F(Clangd, IsShownNoFileOverTheLimit) {
  trust();
  std::string text = "int last;\n";
  text.resize(2 << 20, ' ');
  project.write("at.c", text);
  project.write("past.c", text + ' ');
  EXPECT_EQ(result_of({looks_up("symbols", {{"path", "at.c"}})}), "1: variable last");
  EXPECT_THAT(result_of({looks_up("symbols", {{"path", "past.c"}})}), HasSubstr("at most 2 MiB"));
}

}  // namespace
}  // namespace tenon::test
