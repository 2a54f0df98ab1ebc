#pragma once

#include <string>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::checks {

// Where CMake builds: in the project's build folder, which is quick the next time, or where it changes no file.
enum class Building : char { in_place, apart };

// The commands that build, check and test a project, as far as its files tell. Blocks.
std::vector<std::string> checks_in(const fs::path& project, Building building);

// Whether the later checks could only repeat this one's errors.
bool is_build(std::string_view check);

}  // namespace tenon::checks
