// What a file defines, imports and mentions.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/describe.hpp>

namespace tenon::tools {

// A space is a namespace or a module. An extension adds to a type that is defined elsewhere, as Rust's impl does.
BOOST_DEFINE_FIXED_ENUM_CLASS(SymbolKind, char, space, extension, type, function, value, heading)

inline constexpr std::size_t max_signature = 140;

struct Symbol {
  std::string name;
  std::string signature;  // On one line, and printable.
  SymbolKind kind = SymbolKind::function;
  int parent = -1;  // An earlier symbol, which holds it.
  int first = 0;    // Its lines, counted from 1.
  int last = 0;
};
BOOST_DESCRIBE_STRUCT(Symbol, (), (name, signature, kind, parent, first, last))

struct Mention {
  std::uint32_t name = 0;  // Its hash_name.
  std::uint32_t count = 0;
};

struct Tags {
  std::vector<Symbol> symbols;       // In the order of the text.
  std::vector<std::string> imports;  // In the language's own spelling, one for each thing imported.
  std::vector<Mention> mentions;     // Of identifiers, but for the names of its definitions.
};
BOOST_DESCRIBE_STRUCT(Tags, (), (symbols, imports))

// FNV-1a: it is stored, so it must be the same in every build.
constexpr std::uint32_t hash_name(std::string_view name) {
  std::uint64_t hash = 2166136261U;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U & 0xFFFF'FFFFU;
  return static_cast<std::uint32_t>(hash);
}

struct Language;

// For one thread. It holds the grammars that it has used.
class Tagger {
 public:
  // Nothing if the language is unknown. Markdown gives its headings. Throws Error if parsing takes too long.
  std::optional<Tags> tags_of(std::string_view path, std::string_view text);

 private:
  struct Dialect;
  class Walk;

  std::map<const Language*, std::shared_ptr<const Dialect>> dialects_;
};

}  // namespace tenon::tools
