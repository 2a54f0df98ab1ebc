#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct ApplyPatch {
  static constexpr std::string_view name = "apply_patch";
  static constexpr std::string_view description =
      "Create, change, move or delete files, all or nothing. Read a file before you change it. The format:\n"
      "*** Begin Patch\n"
      "*** Add File: new.py\n"
      "+each line\n"
      "*** Update File: old.py\n"
      "*** Move to: renamed.py\n"
      "@@ def greet():\n"
      " context\n"
      "-removed\n"
      "+added\n"
      "*** Delete File: unused.py\n"
      "*** End Patch\n"
      "Move to is optional. Start each hunk with @@, in the file's order, with about 3 lines of context on each side "
      "and no line numbers. If that fits several places, put the enclosing class or function's line after @@. "
      "\"*** End of File\" after a hunk ties it to the end. Line endings and encoding are kept for you.";

  Arg<std::string, "The whole patch"> input;

  Intent intent() const;
  ToolResult run(Context& context) const;
  std::vector<FileDiff> preview(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(ApplyPatch, (), (input))

}  // namespace tenon::tools
