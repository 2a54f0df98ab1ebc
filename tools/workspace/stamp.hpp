#pragma once

#include <cstdint>
#include <string>

struct stat;

namespace tenon::tools {

// Tells, without reading a file, whether it has changed. A folder's says nothing of what is in it.
struct Stamp {
  static Stamp of(const struct stat& status);
  static Stamp at(const std::string& path);  // Follows links.

  bool exists() const { return bits != 0; }
  bool same_as(Stamp other) const { return (bits | 1) == (other.bits | 1); }
  // False if the file was written so lately that the next write might get the same time.
  bool settled() const { return (bits & 1) == 0; }
  bool vouches_for(Stamp now) const { return settled() && same_as(now); }

  std::int64_t bits = 0;
};

}  // namespace tenon::tools
