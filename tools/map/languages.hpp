// The languages that tenon parses, and which nodes of their syntax trees are definitions.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "tools/map/tags.hpp"

struct TSLanguage;

namespace tenon::tools {

struct Definition {
  // What else must hold of the node.
  enum class Needs : char {
    nothing,
    body,       // Without one it only mentions the type.
    value,      // Without one it is an include guard.
    prototype,  // It declares a function, and not a variable.
    function,   // It is given one.
  };

  std::string_view nodes;  // Their types, a space apart.
  SymbolKind kind = SymbolKind::function;
  std::string_view name = "name";  // The field that leads to the name.
  Needs needs = Needs::nothing;
};

// Languages of one family import alike, and use each other's names.
enum class Family : char { bash, c, go, java, javascript, python, rust };

struct Language {
  Family family;
  std::string_view endings;                 // Of its files, a space apart.
  std::string_view interpreters;            // That a script's first line may name.
  std::span<const Definition> definitions;  // The first that fits a node counts.
  std::string_view imports;                 // The types of nodes that may be one.
  TSLanguage* (*unpack)();

  // Its tables are in memory only while somebody holds them.
  std::shared_ptr<const TSLanguage> grammar() const;
};

// By its ending, or if it has none, by the first line of its text. Null for any other.
const Language* language_of(std::string_view path, std::string_view text = {});

// In small letters, without the dot. Empty if there is none.
std::string ending_of(std::string_view path);

inline std::string_view file_name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace tenon::tools
