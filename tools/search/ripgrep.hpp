#pragma once

#include <functional>

#include "tools/search/found.hpp"
#include "tools/shell/process.hpp"

namespace tenon::tools {

// As ripgrep tells it.
bool in_repository(fs::path folder);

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

  // As far as a short look shows.
  LeftOut left_out(const std::vector<std::string>& options) const;

 private:
  Process start(const std::vector<std::string>& options) const;

  Context& context_;
  fs::path folder_;
  std::string target_;
  std::vector<std::string> arguments_;
};

}  // namespace tenon::tools
