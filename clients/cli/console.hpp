#pragma once

#include <string>
#include <string_view>

namespace tenon::cli {

// Both write the bytes as they are, so text from a model, a tool or a file must be made printable first.
void print(std::string_view text);  // Throws Error if standard output is closed or full.
void print_error(std::string_view text);

enum class Style { dim = 2, red = 31, green = 32, yellow = 33 };

// Printable text, in colour if standard error is a terminal that wants it.
std::string styled(Style style, std::string_view text);

// Both read a line from the terminal, and trim it. The second does not show what is typed.
std::string ask_line(std::string_view question);
std::string ask_unseen(std::string_view question);

// Asks at the terminal, and waits. Only a yes counts.
bool agrees(std::string_view question);

}  // namespace tenon::cli
