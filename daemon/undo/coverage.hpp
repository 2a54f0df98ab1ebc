#pragma once

#include "daemon/config/undo_settings.hpp"
#include "daemon/undo/version.hpp"
#include "tools/workspace/ignore.hpp"

namespace tenon::undo {

// What the settings let undo keep.
struct Coverage {
  explicit Coverage(const config::Undo& settings);

  // Takes a path as name_of_path gives it.
  Gap gap_for(std::string_view name, bool is_folder) const;

  std::int64_t cap = 0, max_file = 0;  // In bytes.
  tools::IgnorePatterns excluded;
};

}  // namespace tenon::undo
