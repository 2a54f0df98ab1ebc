// Git for tenon's own purposes: it runs none of the repository's hooks, asks for no password, takes no lock that it can
// do without, and ignores variables that name another repository. All here blocks, and may throw Cancelled.
#pragma once

#include <set>

#include "tools/shell/program.hpp"

namespace tenon::tools {

class Git {
 public:
  using Words = std::vector<std::string>;

  // Throws Error if git is not installed.
  Git(Runner& runner, fs::path folder, std::stop_token stop = {});

  // Its output. Throws Error unless it succeeds.
  std::string run(const Words& words, std::string input = "") const;
  Exit attempt(const Words& words, std::string input = "") const;
  // Its output without the last newline. Empty if it fails.
  std::string ask(const Words& words) const;

  const fs::path& folder() const { return folder_; }

 private:
  Runner& runner_;
  fs::path folder_;
  fs::path program_;
  std::stop_token stop_;
};

// Of a list that git prints with -z.
std::set<std::string> names_in(std::string_view listing);

}  // namespace tenon::tools
