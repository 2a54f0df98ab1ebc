#pragma once

#include <string>
#include <string_view>

namespace tenon::team {

struct Difficulty {
  bool is_hard = false;
  std::string why;
};

// A guess from a task's words alone, which must be English. No I/O.
Difficulty difficulty_of(std::string_view task);

}  // namespace tenon::team
