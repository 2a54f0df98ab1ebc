#pragma once

#include <string>
#include <string_view>

#include "protocol/types/fd.hpp"

namespace tenon::test {

// A new folder, removed with all in it at the end.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

  // Makes the folders above it too.
  void write(const fs::path& name, std::string_view bytes) const;
  std::string read(const fs::path& name) const;

 private:
  fs::path path_;
};

}  // namespace tenon::test
