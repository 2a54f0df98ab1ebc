#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct Glob {
  static constexpr std::string_view name = "glob";
  static constexpr std::string_view description =
      "List files by pattern, such as src/**/*.{c,h}. A pattern with no slash matches names at any depth. "
      "Skips git-ignored files unless path names their folder.";

  std::string pattern;
  Arg<std::optional<std::string>, "Folder; the project by default"> path;

  Intent intent() const;
  ToolResult run(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Glob, (), (pattern, path))

}  // namespace tenon::tools
