#pragma once

#include "daemon/policy/shell/script.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::policy {

// The folders that a command may be in as it goes from part to part, and so the files that its words may name.
class Whereabouts {
 public:
  Whereabouts(fs::path start, fs::path home) : folders_{std::move(start)}, home_(std::move(home)) {}

  // Follows `cd` and the like. False if it has lost track.
  bool follow(const Part& part);

  // As written, in each of the folders.
  std::vector<fs::path> paths(const Word& word) const;
  // With its wildcards expanded. Nothing if that would take too long.
  std::optional<std::vector<fs::path>> files(const Word& word) const;

  const std::vector<fs::path>& folders() const { return folders_; }

 private:
  std::vector<fs::path> folders_;
  std::vector<fs::path> former_;  // Where `cd -` may lead.
  fs::path home_;
};

}  // namespace tenon::policy
