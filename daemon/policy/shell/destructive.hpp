// Commands that nobody can want of a coding agent. No I/O.
#pragma once

#include <functional>

#include "daemon/policy/shell/programs.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::policy {

// Every absolute path that a word may stand for, with its wildcards left in.
using Locate = std::function<std::vector<fs::path>(const Word&)>;

// What it would do, as in "wipe /usr", or nothing.
std::string destruction_by(const Part& part, const Effects& effects, const fs::path& home, const Locate& locate);

}  // namespace tenon::policy
