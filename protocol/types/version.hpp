#pragma once

#include <string_view>

namespace tenon {

std::string_view version();

}  // namespace tenon
