#pragma once

#include "tools/shell/confinement.hpp"

namespace tenon::tools {

// For the model, if it looks as if the sandbox was in a command's way. Otherwise empty.
std::string sandbox_hint(std::string_view command, std::string_view output, bool failed,
                         const Confinement& confinement);

}  // namespace tenon::tools
