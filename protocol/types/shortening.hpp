// Shortens text for a result. No word is split: it may be a key, which is hidden only if it is whole.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

// With one space for each run of white space, and none just inside parentheses.
std::string squeezed(std::string_view text);

// The nearest place from `cut` on, in the direction of `step`, that splits no word. `cut`, in one too long for a key.
std::size_t between_words(std::string_view text, std::size_t cut, std::ptrdiff_t step);

// As `head`, `tail` and `summary`.
std::string_view first_words(std::string_view text, std::size_t bytes);
std::string_view final_words(std::string_view text, std::size_t bytes);
std::string abridged(std::string_view text, std::size_t bytes);

// Its start and its end, within about `limit` bytes.
std::string shortened(std::string_view text, std::size_t limit);

}  // namespace tenon
