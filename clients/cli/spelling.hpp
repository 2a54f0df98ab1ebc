#pragma once

#include <string>
#include <string_view>

namespace tenon::cli {

// What is approved must be seen whole, so characters that hide or reorder text are spelled out and not dropped.
std::string spelled_out(std::string_view text);

}  // namespace tenon::cli
