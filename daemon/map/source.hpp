#pragma once

#include "daemon/map/files.hpp"
#include "tools/map/languages.hpp"

namespace tenon::map {

// A file's tags, and what is worked out from them alone. Names are hashes, so that linking compares no text.
struct Source {
  Source(File file, tools::Tags tags);

  struct Definition {
    std::uint32_t name = 0;
    std::uint32_t stems_end = 0;  // Its name's are in `stems`, after those of the one before.
    bool is_shown = false;        // No namespace, and not inside a function.
    bool is_usable = false;       // Another file could refer to it.
    bool is_member = false;       // Even if it is defined outside its type, as in Go and C++.
    bool is_distinct = false;     // Its name has several words, or is a type's, and so is seldom met by chance.
    bool is_minor = false;        // A constant or variable, or private by its name.
  };

  std::span<const std::uint32_t> stems_of_name(std::size_t symbol) const;

  File file;
  tools::Tags tags;
  std::vector<Definition> definitions;  // One for each symbol.
  std::vector<std::uint32_t> stems;
  std::vector<std::uint32_t> path_stems;
  std::uint32_t folder = 0;
  std::optional<tools::Family> family;  // Nothing for a script with no ending.
  bool is_aside = false;

  std::vector<std::uint64_t> addresses;             // By which others may import it.
  std::vector<std::vector<std::uint64_t>> imports;  // For each, the addresses that it may mean, the likeliest first.
};

}  // namespace tenon::map
