// Source code, as the map and the search read it, and what an embedding model answers.
#include <algorithm>

#include "daemon/map/graph.hpp"
#include "daemon/map/ranking.hpp"
#include "daemon/map/vectors.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tools/map/pieces.hpp"

namespace tenon::fuzz {
namespace {

void source_code(std::string_view input) {
  static tools::Tagger tagger;
  const auto [path, text] = fields<2>(input);
  const auto parsed = unless_refused<Error>([&] { return tagger.tags_of(path, text).value_or(tools::Tags()); });
  if (!parsed || path.size() > 200) return;
  const auto lines = std::ranges::count(text, '\n') + 1;
  for (const tools::Symbol& symbol : parsed->symbols) {
    require(is_inert(symbol.signature) && symbol.signature.find('\n') == npos, "a signature is one printable line");
    require(symbol.first >= 1 && symbol.first <= symbol.last && symbol.last <= lines, "a symbol lies in the text");
    require(symbol.parent < &symbol - parsed->symbols.data(), "a symbol comes after what holds it");
  }
  int last = 0;
  for (const tools::CodePiece& piece : tools::pieces_of(text, parsed->symbols)) {
    require(piece.first > std::exchange(last, piece.last) && is_inert(piece.text), "pieces are printable and in order");
  }
  const map::Graph graph({std::make_shared<const map::Source>(map::File{path}, *parsed)});
  for (const float score : map::rank(graph, text, "").symbols) require(score >= 0, "a score is a number");
}

void embeddings(std::string_view input) {
  const auto vectors = unless_refused<Error>([&] { return map::vectors_in(input, 2); });
  if (vectors) require(std::abs(map::likeness(vectors->at(0), vectors->at(1))) < 1.001F, "a cosine is at most 1");
}

}  // namespace

Targets map_targets() {
  return {
      {"source",
       source_code,
       {"a.sh¦. \"$d/b.sh\"\nf() { cat <<E\n$x\nE\necho {1..😀}; }\n",
        "a.c¦#include \"../b.h\"\n#define M(x) x\ntypedef struct { int (*f)(void); } T;\nstatic int *g(T t) {}\n",
        "a.hpp¦namespace a::b {\ntemplate <class T> struct S { S& operator=(S&&); };\nvoid S<T>::f() { R\"x(y)x\"; } }",
        "a.h¦class API OLD(1) A::B final : C {\n  Q_OBJECT\n  void f();\n};\n", "b.md¦A\n==\n\nB\n--\n",
        "d/a.go¦package d\nimport \"x/y\"\ntype T struct{}\nfunc (t *T) F() {}\n",
        "A.java¦import a.b.*;\n@X class A { A() {} record R(int x) {} }\n",
        "a.js¦import a from './a';\nexport const f = (x) => `${require('../b')}`;\nclass C { m() {} }\n",
        "a.tsx¦export interface I { m(): void }\nexport function F<T>(p: T) { return <a b={1}>c</a>; }\n",
        "p/a.py¦from ..b import (c as d, e)\nX = 1\nclass A(B):\n  # c\n  def f(self): f'{x}'\n",
        "src/a.rs¦use super::{a::{self, B}, c as d};\nmod m;\nimpl<T> X for &S<T> { fn f() { r#\"x\"#; } }\n",
        "a.md¦# A\n```\n# b\n```\n## C\n", "run¦#!/usr/bin/env -S python3 -u\ndef f(): pass\n"}},
      {"embeddings",
       embeddings,
       {R"({"data": [{"index": 1, "embedding": [1, -2e-3]}, {"index": 0, "embedding": [0, 0]}]})",
        R"({"embeddings": [[0.5, 1e300], [-1, 3]]})"}},
  };
}

}  // namespace tenon::fuzz
