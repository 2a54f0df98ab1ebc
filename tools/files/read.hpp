#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct Read {
  static constexpr std::string_view name = "read";
  static constexpr std::string_view description =
      "Read a text file, image, PDF, DOCX, notebook or a folder's listing. Each line comes as NUMBER|text; the text "
      "starts right after the bar. Paths may be relative to the project.";

  std::optional<std::string> path;
  Arg<std::optional<std::int64_t>, "First line, from 1"> offset;
  Arg<std::optional<std::int64_t>, "Number of lines"> limit;
  Arg<std::optional<std::int64_t>, "Byte to start at, in a line that was cut"> column;
  Arg<std::optional<std::vector<std::string>>, "Several files at once, instead of path"> paths;
  Arg<std::optional<bool>, "Only the definitions, with their lines"> outline;

  Intent intent() const;
  ToolResult run(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Read, (), (path, offset, limit, column, paths, outline))

}  // namespace tenon::tools
