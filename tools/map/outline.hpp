#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::tools {

// A file's imports, and a line for each definition with its range of lines, indented by nesting. Of Markdown, its
// headings. Past `limit` bytes the innermost are left out first. Nothing if the language is unknown.
// It does no I/O: `path` only tells the language. Throws Error if the text is too large or takes too long to parse.
std::optional<std::string> outline(std::string_view path, std::string_view text, std::size_t limit = 50'000);

}  // namespace tenon::tools
