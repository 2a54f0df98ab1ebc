// What the model should know to make sense of a confined command's output. Each is empty where it does not apply.
#pragma once

#include "tools/shell/confinement.hpp"

namespace tenon::tools {

// The output reads as if the sandbox was in the way.
std::string failure_hint(std::string_view output, const Confinement& confinement);

// Git lists a hidden file, which it takes for changed if it is tracked.
std::string git_hint(std::string_view output, const fs::path& folder, const Confinement& confinement);

}  // namespace tenon::tools
