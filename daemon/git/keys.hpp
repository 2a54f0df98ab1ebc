#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::git {

struct FoundKey {
  std::string_view kind;  // Such as "an AWS access key".
  std::string_view text;  // A view of what was searched.
};

// The user's own keys, and whatever has the form of a well-known kind. No I/O.
std::vector<FoundKey> keys_in(std::string_view bytes, const std::vector<std::string>& own);

}  // namespace tenon::git
