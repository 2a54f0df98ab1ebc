// What grep, glob and replace_in_files share: finding the right files, and putting the answer in order and into bounds.
#pragma once

#include "tools/search/pattern.hpp"
#include "tools/tool.hpp"

namespace tenon::tools {

struct Search {
  std::string path;                // A file or folder. Empty for the project.
  std::string glob;                // Below `path`. With a leading "!", what to leave out.
  std::optional<Pattern> pattern;  // Without one, every file is found.
  bool lines = false;              // Otherwise it lists files.
  int context = 0;

  // Where it starts: `path`, and the folder that the glob spells out. No I/O. Throws BadInput.
  std::string start() const;

  // Its title is `action`, then the files. Throws BadInput.
  Intent intent(const std::string& action) const;
  ToolResult run(Context& call) const;

  struct Files {
    std::vector<std::filesystem::path> paths;
    bool whole = true;  // Else there are too many, or it ran out of time.
    std::string notes;  // On what was left out, a line each.
  };
  Files files(Context& call) const;
};

// The first few, and how many more there are.
std::string some_of(std::vector<std::string> names);

}  // namespace tenon::tools
