// Shortens code for a result. No word is split: it may be a key, which is hidden only if it is whole.
#pragma once

#include <string>
#include <string_view>

namespace tenon::tools {

// With one space for each run of white space, and none just inside parentheses.
std::string squeezed(std::string_view text);

// As `head`, `tail` and `summary`.
std::string_view first_words(std::string_view text, std::size_t bytes);
std::string_view final_words(std::string_view text, std::size_t bytes);
std::string abridged(std::string_view text, std::size_t bytes);

}  // namespace tenon::tools
