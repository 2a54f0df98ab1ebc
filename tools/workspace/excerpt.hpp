// Shows the model lines of a text.
#pragma once

#include <string>
#include <string_view>

namespace tenon::tools {

// The number, from 1, of the line that holds `offset`.
std::size_t line_at(std::string_view text, std::size_t offset);

std::string_view without_ending(std::string_view line);

// Appends "12|text" and a newline. The bar keeps the number apart from any indentation.
void append_numbered(std::string& out, std::size_t number, std::string_view line);

// Quotes the lines of `text` that are most like `wanted`, which it lacks, and says what to do next.
std::string describe_nearest(std::string_view text, std::string_view wanted);

}  // namespace tenon::tools
