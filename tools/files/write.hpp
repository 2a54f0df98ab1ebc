#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct Write {
  static constexpr std::string_view name = "write";
  static constexpr std::string_view description =
      "Create a file, with its folders, or replace all of one that you have read. To change a part, use edit.";

  std::string path;
  std::string content;

  Intent intent() const;
  ToolResult run(Context& context) const;
  std::vector<FileDiff> preview(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Write, (), (path, content))

}  // namespace tenon::tools
