#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct ReplaceInFiles {
  static constexpr std::string_view name = "replace_in_files";
  static constexpr std::string_view description =
      "Search and replace across files: every match in the files that grep would search, as one change, all or none. "
      "The files need not be read first. Gives the changed lines.";

  Arg<std::string, "Regex as for grep, within one line; \\bname\\b for a whole word"> pattern;
  Arg<std::string, "$1 or ${name} is a group, and $$ a dollar sign"> replacement;
  Arg<std::optional<std::string>, "File or folder; the project by default"> path;
  Arg<std::optional<std::string>, "Only such files, as *.{c,h} or src/**; !x excludes"> glob;
  std::optional<bool> ignore_case;
  Arg<std::optional<bool>, "Pattern and replacement are plain text"> literal;
  Arg<std::optional<bool>, "Only show what would change"> dry_run;

  mutable std::string previewed;  // The fingerprint of the change that the user was shown, if any was.

  Intent intent() const;
  ToolResult run(Context& context) const;
  std::vector<FileDiff> preview(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(ReplaceInFiles, (), (pattern, replacement, path, glob, ignore_case, literal, dry_run))

}  // namespace tenon::tools
