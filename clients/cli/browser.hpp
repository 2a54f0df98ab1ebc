#pragma once

#include <string>

namespace tenon::cli {

// `as_app`: in a window of its own.
void show_page(const std::string& url, bool as_app = false);

}  // namespace tenon::cli
