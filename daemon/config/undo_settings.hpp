#pragma once

#include <string>
#include <vector>

#include <boost/describe.hpp>

namespace tenon::config {

struct Undo {
  bool operator==(const Undo&) const = default;

  bool enabled = true;
  std::vector<std::string> exclude;  // As in a .gitignore file.
  int max_mb = 2048;                 // Of all that undo stores.
  int max_file_mb = 32;
  int wait_ms = 700;  // The longest that a command waits for the project's files to be saved.
};
BOOST_DESCRIBE_STRUCT(Undo, (), (enabled, exclude, max_mb, max_file_mb, wait_ms))

}  // namespace tenon::config
