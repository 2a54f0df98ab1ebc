#pragma once

#include <algorithm>

#include "protocol/types/fd.hpp"

namespace tenon {

// By their names alone. A folder is inside itself.
inline bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

template <class Folders>
bool is_inside_any(const fs::path& path, const Folders& folders) {
  return std::ranges::any_of(folders, [&](const auto& folder) { return is_inside(path, folder); });
}

}  // namespace tenon
