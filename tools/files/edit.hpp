#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct Replacement {
  std::optional<std::string> path;
  std::string old_string;
  std::string new_string;
  std::optional<bool> replace_all;
};
BOOST_DESCRIBE_STRUCT(Replacement, (), (path, old_string, new_string, replace_all))

struct Edit {
  static constexpr std::string_view name = "edit";
  static constexpr std::string_view description =
      "Replace text in a file that you have read. Copy old_string exactly, with its indentation and without line "
      "numbers, and just long enough to match once. Line endings and encoding are kept for you.";

  std::optional<std::string> path;
  std::optional<std::string> old_string;
  std::optional<std::string> new_string;
  Arg<std::optional<bool>, "Replace every match"> replace_all;
  Arg<std::optional<std::vector<Replacement>>,
      "Instead of old_string and new_string: several edits, made in order, all or none. path defaults to the outer one">
      edits;

  Intent intent() const;
  ToolResult run(Context& context) const;
  std::vector<FileDiff> preview(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Edit, (), (path, old_string, new_string, replace_all, edits))

}  // namespace tenon::tools
