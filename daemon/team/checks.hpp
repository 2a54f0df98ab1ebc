#pragma once

#include <string>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::team {

// The commands that build, check and test a project, as far as its files tell. Blocks.
std::vector<std::string> checks_in(const fs::path& project);

}  // namespace tenon::team
