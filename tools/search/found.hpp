// What the two ways to search, the index and ripgrep, are given and give back.
#pragma once

#include <set>

#include "protocol/types/fd.hpp"
#include "tools/search/file_pattern.hpp"
#include "tools/search/hits.hpp"
#include "tools/search/search.hpp"

namespace tenon::tools {

struct SearchScope {
  static constexpr std::chrono::seconds time_limit{60};

  const Search& search;
  Context& context;
  fs::path folder;   // Other paths are relative to it.
  std::string file;  // Empty to search the whole folder.
  FilePattern wanted;

  // Past this size, hits are no longer counted.
  std::size_t far_too_much() const { return 20 * context.output_limit; }
};

struct Found {
  std::vector<Hit> hits;  // In order.
  bool overflowed = false;
  bool timed_out = false;
  std::string unreadable;          // Why the first file that could not be read could not.
  std::set<std::string> withheld;  // In a search for names: those that the host does not let be read.
};

struct LeftOut {
  std::vector<std::string> ignored;  // A folder's ends in a slash, and it is not entered.
  bool everything = false;
  std::vector<std::string> withheld;  // Not ignored, but the host does not let them be read.
};

}  // namespace tenon::tools
