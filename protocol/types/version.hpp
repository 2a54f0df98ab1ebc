#pragma once

#include <string_view>

namespace tenon {

std::string_view version();

// By their numbers, so that 0.10 is newer than 0.9. Whatever follows those is ignored.
bool is_newer(std::string_view version, std::string_view than);

}  // namespace tenon
