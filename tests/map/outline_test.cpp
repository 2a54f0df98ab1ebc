#include "tools/map/outline.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "protocol/types/error.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/map/pieces.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::test {
namespace {

using namespace testing;

struct Sample {
  std::string path;
  std::string text;
  std::string outline;
};

std::vector<Sample> samples() {
  return {
      {"a.sh", "source \"$here/lib.sh\"\ngreet() {\n  echo hi\n}\nfunction leave { :; }\n",
       "Imports: $here/lib.sh\n2-4 greet()\n5 function leave\n"},
      {"a.c",
       "#include <stdio.h>\n#define GUARD\n#define MAX(a, b) ((a) > (b))\nstruct node;\nstruct list {\n  int "
       "size;\n};\n"
       "typedef struct {\n  int x;\n} point;\nint (*hook)(void);\nchar *name(int id);\n"
       "static int sum(int a,\n               int b) {\n  int total = a + b;\n  return total;\n}\n",
       "Imports: stdio.h\n3 #define MAX(a, b)\n5-7 struct list\n8-10 typedef {…} point\n11 int (*hook)(void)\n"
       "12 char *name(int id)\n13-17 static int sum(int a, int b)\n"},
      {"a.hpp",
       "#include \"b.hpp\"\nnamespace shop {\ntemplate <class T>\nclass Cart : public Base {\n  Cart() : n_(0) {}\n"
       "  const T& front() const;\n  int n_;\n};\nusing Id = int;\nvoid Cart::clear() { File file(path); }\n}\n",
       "Imports: b.hpp\n2-11 namespace shop\n  4-8 class Cart : public Base\n    5 Cart()\n"
       "    6 const T& front() const\n  9 using Id = int\n  10 void Cart::clear()\n"},
      {"b.hpp",
       "class SHOP_API Cart : public Base {\n  Q_OBJECT\n public:\n  explicit Cart(int n);\n};\n"
       "struct OLD(\"why\") API URL final {\n  void parse();\n};\nclass IO final {\n  void shut();\n};\n",
       "1-5 class SHOP_API Cart : public Base\n  4 explicit Cart(int n)\n6-8 struct OLD(\"why\") API URL final\n"
       "  7 void parse()\n9-11 class IO final\n  10 void shut()\n"},
      {"a.go",
       "package a\nimport (\n\t\"fmt\"\n\tx \"b.example/c\"\n)\nconst Limit = 3\ntype Store interface {\n"
       "\tGet(key string) error\n}\nfunc (s *Disk) Get(key string) error {\n\tvar n int\n}\n",
       "Imports: fmt, b.example/c\n6 const Limit\n7-9 type Store interface\n  8 Get(key string) error\n"
       "10-12 func (s *Disk) Get(key string) error\n"},
      {"A.java",
       "import java.util.List;\nimport a.b.*;\npublic class A extends B {\n  private int n;\n  @Override\n"
       "  public void run(int times) {}\n  enum Kind { ONE }\n}\n",
       "Imports: java.util.List, a.b.*\n3-8 public class A extends B\n  5-6 public void run(int times)\n"
       "  7 enum Kind\n"},
      {"a.js",
       "import b from './b.js';\nconst fs = require('fs');\nexport const LIMIT = 3;\n"
       "export const add = (a, b) => {\n  const sum = a + b;\n};\nclass Box {\n  open(key) {}\n}\n"
       "exports.shut = function (box) {};\n",
       "Imports: ./b.js, fs\n3 export const LIMIT\n4-6 export const add = (a, b) =>\n7-9 class Box\n  8 open(key)\n"
       "10 exports.shut = function (box)\n"},
      {"a.ts",
       "export * from './b';\nexport interface Shape {\n  area(): number;\n}\ntype Id = string;\n"
       "export async function load<T>(id: Id): Promise<T> { return <T>x; }\n",
       "Imports: ./b\n2-4 export interface Shape\n  3 area(): number\n5 type Id = string\n"
       "6 export async function load<T>(id: Id): Promise<T>\n"},
      {"a.tsx", "export function Menu({ items }: Props) {\n  const pick = () => {};\n  return <ul>{items}</ul>;\n}\n",
       "1-4 export function Menu({ items }: Props)\n  2 const pick = () =>\n"},
      {"a.py",
       "import os.path as p\nfrom ..b import c, d\nTOKEN = 'abc'\nclass Queue(Base):\n    # A comment.\n    size = 0\n"
       "    @property\n    async def pop(\n        self) -> int:\n        n = 1\n",
       "Imports: os.path, ..b.c, ..b.d\n3 TOKEN\n4-10 class Queue(Base):\n  8-10 async def pop(self) -> int:\n"},
      {"a.rs",
       "use crate::b::{c, d::E as F};\nmod g;\npub struct Ring<T> {\n    n: T,\n}\nimpl<T> Drop for Ring<T> {\n"
       "    fn drop(&mut self) {}\n}\nconst MAX: usize = 3;\n",
       "Imports: crate::b::c, crate::b::d::E, self::g\n3-5 pub struct Ring<T>\n6-8 impl<T> Drop for Ring<T>\n"
       "  7 fn drop(&mut self)\n9 const MAX\n"},
      {"a.md", "# Title\n```sh\n# no heading\n```\n## Part\ntext\n# Next\n", "1-6 # Title\n  5-6 ## Part\n7 # Next\n"},
      {"b.md", "---\n# no heading\n---\n````md\n```\n# none\n```\n````\n# One\n```inline``` code\n# Two\n",
       "9-10 # One\n11 # Two\n"},
      {"c.md", "Title\n=====\n\nPart\n----\n\n- item\n---\n\n```\n\ncode\n---\n\n```\n---\n",
       "1-16 Title\n  4-16 Part\n"},
      {"bin/tool", "#!/usr/bin/env python3\ndef main():\n    pass\n", "2-3 def main():\n"},
  };
}

TEST(Outline, ListsImportsAndDefinitionsInEachLanguage) {
  for (const auto& [path, text, outline] : samples()) EXPECT_EQ(tools::outline(path, text), outline) << path;
}

TEST(Outline, IsTheSameForAFileAsWindowsSavesIt) {
  for (const auto& [path, text, outline] : samples()) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : text) saved += c == '\n' ? "\r\n" : std::string(1, c);
    std::string shouted = path;
    for (char& c : shouted) c = static_cast<char>(std::toupper(c));
    EXPECT_EQ(tools::outline(shouted, saved), outline) << path;
  }
}

TEST(Outline, KnowsNoOtherLanguage) {
  EXPECT_EQ(tools::outline("a.txt", "def f(): pass"), std::nullopt);
  EXPECT_EQ(tools::outline("LICENSE", "def f(): pass"), std::nullopt);
}

TEST(Outline, FindsWhatFollowsASyntaxError) {
  EXPECT_THAT(tools::outline("a.py", "def broken():\n    x = = 1\n\ndef whole():\n    pass\n"),
              Optional(HasSubstr("4-5 def whole():")));
}

TEST(Outline, LeavesOutTheInnermostFirst) {
  std::string text = "class First:\n";
  for (int n = 0; n < 200; ++n) text += fmt::format("    def method_{}(self): pass\n", n);
  const std::string outline = tools::outline("a.py", text + "class Last: pass\n", 500).value_or("");
  EXPECT_LE(outline.size(), 500);
  EXPECT_THAT(outline, AllOf(HasSubstr("method_0"), HasSubstr("class Last"), HasSubstr("more did not fit")));
}

TEST(Outline, TakesAnyDepthButNotAnySize) {
  const std::string deep = std::string(20'000, '[') + std::string(20'000, ']');
  EXPECT_THAT(tools::outline("a.js", "function f() { return " + deep + "; }"), Optional(HasSubstr("function f()")));
  EXPECT_THROW(tools::outline("a.js", std::string(5 << 20, ';')), Error);
}

std::vector<tools::CodePiece> python_pieces(const std::string& text) {
  return tools::pieces_of(text, tools::Tagger().tags_of("a.py", text).value_or(tools::Tags()).symbols);
}

std::string statements(int count) {
  std::string text;
  for (int n = 0; n < count; ++n) text += fmt::format("        total = total + weights[{}]\n", n);
  return text;
}

TEST(Pieces, FollowDefinitionsWithTheirComments) {
  const auto pieces = python_pieces("def small():\n" + statements(8) + "class Large:\n    def one(self):\n" +
                                    statements(30) + "    # Why.\n    @cached\n    def two(self):\n" + statements(30));
  EXPECT_THAT(pieces,
              ElementsAre(Field(&tools::CodePiece::title, "small"), Field(&tools::CodePiece::title, "Large.one"),
                          AllOf(Field(&tools::CodePiece::title, "Large.two"),
                                Field(&tools::CodePiece::text, StartsWith("    # Why.\n")))));
}

RC_GTEST_PROP(Pieces, HoldEachLineOnceAndFitAModel, ()) {
  std::string text;
  for (const int size :
       *rc::gen::resize(15, rc::gen::container<std::vector<int>>(rc::gen::resize(100, rc::gen::inRange(0, 70))))) {
    text += *rc::gen::element<std::string>("class A:\n    def f():\n", "def g():\n", "\n\n# Note\nif x:\n") +
            statements(size);
  }
  const std::vector<std::string_view> lines = tools::split_lines(text);
  std::string joined;
  for (const tools::CodePiece& piece : python_pieces(text)) {
    RC_ASSERT(piece.text.starts_with(lines.at(piece.first - 1)) && piece.text.ends_with(lines.at(piece.last - 1)));
    RC_ASSERT(squeezed(piece.text).size() < tools::max_piece_size * 11 / 10);
    joined += piece.text;
  }
  RC_ASSERT(squeezed(joined) == squeezed(text));
}

}  // namespace
}  // namespace tenon::test
