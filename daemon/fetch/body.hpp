// From a response's bytes to text. No I/O.
#pragma once

#include <string>
#include <string_view>

namespace tenon::fetch {

inline constexpr std::size_t max_page_size = std::size_t{20} << 20;

// Undoes a Content-Encoding. Throws Error if it is unknown, damaged, or unpacks to more than max_page_size.
std::string unpacked(std::string bytes, std::string_view encoding);

// As UTF-8, from the character set that a byte-order mark, the Content-Type or the page's own head declares.
std::string decoded(std::string_view bytes, std::string_view content_type);

}  // namespace tenon::fetch
