// Text that is safe to put in JSON or on a terminal, and small string helpers.
#pragma once

#include <string>
#include <string_view>

namespace tenon {

inline constexpr std::size_t npos = std::string_view::npos;

bool is_utf8(std::string_view bytes);
void require_utf8(std::string_view bytes);  // Throws BadInput, naming the line.

// Each byte that is not part of valid UTF-8 becomes U+FFFD. JSON may hold nothing else.
std::string to_utf8(std::string bytes);

// Valid UTF-8 that no terminal obeys: escape sequences and control characters but tab and newline are removed.
std::string printable(std::string_view bytes);

// The longest start or end of `text` within `bytes` bytes that splits no character.
std::string_view head(std::string_view text, std::size_t bytes);
std::string_view tail(std::string_view text, std::size_t bytes);

// The first line that is not blank, made printable, with an ellipsis if anything was left out.
std::string summary(std::string_view text, std::size_t bytes);

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string lowercase(std::string_view text);        // ASCII letters only.
std::string_view take_line(std::string_view& text);  // Removes the first, and gives it without its newline.

std::string counted(std::size_t count, std::string_view noun);  // "1 line", "2 lines".

std::string to_base64(std::string_view bytes);
std::string from_base64(std::string_view text);  // Throws BadInput.

// 32 hex digits that tell whether two values differ. Stable across releases, but not cryptographic.
std::string fingerprint(std::string_view bytes);

// 16 random hex digits.
std::string random_id();

}  // namespace tenon
