// Finds @file and links to files in a message. No I/O.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::context {

inline constexpr std::int64_t last_line = 1'000'000'000;

struct Place {
  std::string path;
  std::int64_t first = 0, last = 0;  // Lines, or 0 for all.

  bool operator==(const Place&) const = default;
};

// The ways to read one mention, as in "@a.c," or "@a:1". The first that names a file is meant, and often none does.
using Readings = std::vector<Place>;

std::vector<Readings> mentions_in(std::string_view text);

// How a path is written, so that its first reading is that path.
std::string mention_of(std::string_view path);

}  // namespace tenon::context
