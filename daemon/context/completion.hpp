#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "tools/workspace/workspace.hpp"

namespace tenon::context {

// Paths, ready to be ranked against what a user has typed. No I/O.
class PathList {
 public:
  void add(std::string_view path, bool ignored);  // A folder's ends in a slash.

  // Those that have the query's letters in order, the likeliest first. ASCII case does not matter.
  std::vector<std::string> best(std::string_view query, std::size_t limit) const;

 private:
  struct Item {
    std::uint64_t letters;
    std::uint32_t start;
    std::uint16_t size, name;  // Where its last part starts.
    int penalty;
  };

  std::string paths_, lowered_;
  std::vector<Item> items_;
};

// Keeps the list of the project that was last asked about. Any worker may use it.
class Completion {
 public:
  std::vector<std::string> complete(const tools::Workspace& workspace, std::string_view query, std::size_t limit);

 private:
  std::mutex mutex_;
  std::shared_ptr<tools::Index> index_;
  std::uint64_t generation_ = 0;
  PathList list_;
};

}  // namespace tenon::context
