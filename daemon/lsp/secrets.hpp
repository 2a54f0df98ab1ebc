#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "tools/shell/confinement.hpp"
#include "tools/workspace/stamp.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::lsp {

// The sandbox covers the secret files that are there when a program starts, and one that is replaced loses its cover.
// Any worker may use it.
class Secrets {
 public:
  // Whether one has come or changed since the first call. Blocks.
  bool have_changed(const tools::Confinement* sandbox, const tools::Workspace& workspace);

 private:
  std::mutex mutex_;
  std::optional<std::uint64_t> generation_;
  std::unordered_set<std::size_t> judged_;  // The hashes of paths.
  std::map<fs::path, tools::Stamp> at_first_;
};

}  // namespace tenon::lsp
