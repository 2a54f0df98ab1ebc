#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct JobTool {
  static constexpr std::string_view name = "job";
  static constexpr std::string_view description =
      "Get a background job's new output, or with no id list the jobs. You are told when one ends.";

  std::optional<int> id;
  Arg<std::optional<std::string>, "Text to type, with \\n for Enter"> input;
  Arg<std::optional<double>, "Seconds to wait for its end"> wait;
  Arg<std::optional<std::string>, "Text in its output to wait for"> until;
  std::optional<bool> stop;

  Intent intent() const;
  ToolResult run(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(JobTool, (), (id, input, wait, until, stop))

}  // namespace tenon::tools
