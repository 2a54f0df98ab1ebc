// What grep and glob share: running ripgrep over the right files, and putting its answer in order and into bounds.
#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct Search {
  std::string path;                  // A file or folder. Empty for the project.
  std::string glob;                  // Below `path`. With a leading "!", what to leave out.
  std::vector<std::string> options;  // Tell ripgrep what to find.
  bool lines = false;                // Otherwise they make it list files.
  bool with_context = false;
  bool seeks_content = false;
  bool beyond_ascii = false;  // What it seeks has other bytes in other encodings.

  // Where it starts: `path`, and the folder that the glob spells out. No I/O. Throws BadInput.
  std::string start() const;

  // Its title is `action`, then the files.
  Intent intent(const std::string& action) const;
  ToolResult run(Context& context) const;
};

}  // namespace tenon::tools
