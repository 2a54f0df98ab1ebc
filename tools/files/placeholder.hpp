// Catches a model that writes "... existing code ..." in place of the code. No I/O.
#pragma once

#include <string_view>

namespace tenon::tools {

// Whether the line, or a comment in it, says that code is left out there.
bool is_placeholder(std::string_view line);

// Throws Error if `after` has a new placeholder just where lines of `before` are lost.
void refuse_placeholders(std::string_view file_name, std::string_view before, std::string_view after);

}  // namespace tenon::tools
