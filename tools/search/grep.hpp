#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct Grep {
  static constexpr std::string_view name = "grep";
  static constexpr std::string_view description =
      "Search file contents, giving path:line:text. Skips binary and git-ignored files unless path names them.";

  Arg<std::string, "Regex (ripgrep syntax), within one line"> pattern;
  Arg<std::optional<std::string>, "File or folder; the project by default"> path;
  Arg<std::optional<std::string>, "Only such files, as *.{c,h} or src/**; !x excludes"> glob;
  std::optional<bool> ignore_case;
  Arg<std::optional<bool>, "Pattern is plain text"> literal;
  Arg<std::optional<int>, "Lines around each match"> context;
  std::optional<bool> files_only;

  Intent intent() const;
  ToolResult run(Context& call) const;
};
BOOST_DESCRIBE_STRUCT(Grep, (), (pattern, path, glob, ignore_case, literal, context, files_only))

}  // namespace tenon::tools
