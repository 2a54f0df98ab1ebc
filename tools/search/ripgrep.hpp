#pragma once

#include <functional>

#include "tools/shell/process.hpp"
#include "tools/tool.hpp"

namespace tenon::tools {

// Runs ripgrep on one file or folder, with dot files and without .git. Paths in its output start with "./".
class Ripgrep {
 public:
  // `file` is empty to search the whole folder. Throws Error if ripgrep is not installed.
  Ripgrep(Context& context, fs::path folder, const std::string& file);

  struct Outcome {
    bool finished = false;   // It was neither stopped nor out of time.
    std::string unreadable;  // What it said of the first file that it could not read.
  };

  // `take` gets the output, and returns false to stop. Throws Cancelled, and Error if ripgrep refuses to search.
  Outcome run(const std::vector<std::string>& options, Clock::duration limit,
              const std::function<bool(std::string_view)>& take) const;

  struct Ignored {
    std::vector<std::string> paths;  // Shallowest first, without "./". An ignored folder is not entered.
    bool everything = false;
    std::vector<std::string> withheld;  // Not ignored, but the host does not let them be read.
  };

  // What ignore rules leave out, as far as a short look shows.
  Ignored ignored(const std::vector<std::string>& options) const;

 private:
  Process start(const std::vector<std::string>& options) const;

  Context& context_;
  fs::path folder_;
  std::string target_;
  std::vector<std::string> arguments_;
};

}  // namespace tenon::tools
