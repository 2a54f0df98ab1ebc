#pragma once

#include "tools/tool.hpp"

namespace tenon::lsp {

BOOST_DEFINE_ENUM_CLASS(Action, definition, references, implementations, hover, symbols, diagnostics)

struct Query {
  static constexpr std::string_view name = "lsp";
  static constexpr std::string_view description =
      "Ask the language server, which knows types and scopes as grep does not: where a symbol is defined, used or "
      "implemented, its type and documentation (hover), the symbols of a file or of the project that match one, or a "
      "file's errors and warnings (diagnostics).";

  Action action = Action::definition;
  Arg<std::optional<std::string>, "A name, such as parse or Reader.parse"> symbol;
  Arg<std::optional<std::string>, "The file. Without it, the symbol is looked up in the project"> path;
  Arg<std::optional<int>, "On which the symbol stands, from 1. Without it, its declaration is taken"> line;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Query, (), (action, symbol, path, line))

struct Rename {
  static constexpr std::string_view name = "rename_symbol";
  static constexpr std::string_view description =
      "Rename a variable, function, type or member everywhere, through the language server, as one change. The files "
      "need not have been read.";

  std::string path;
  Arg<int, "On which the symbol stands, from 1"> line;
  Arg<std::string, "Its name. If that is on the line twice, add what precedes it, as in other.size"> symbol;
  std::string new_name;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Rename, (), (path, line, symbol, new_name))

}  // namespace tenon::lsp
