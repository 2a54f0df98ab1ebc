#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/types/fd.hpp"
#include "protocol/types/json.hpp"

namespace tenon::cli {

// Both write the bytes as they are, so text from a model, a tool or a file must be made printable first.
void print(std::string_view text);  // Throws Error if standard output is closed or full.
void print_error(std::string_view text);

int print_json(const json::value& value);  // On one line. Returns the exit status, 0.
void print_warnings(const std::vector<std::string>& warnings);

enum class Style { dim = 2, red = 31, green = 32, yellow = 33 };

// Printable text, in colour if standard error is a terminal that wants it.
std::string styled(Style style, std::string_view text);

struct TerminalSize {
  int columns = 80;
  int rows = 24;
};
std::optional<TerminalSize> terminal_size(int fd);  // Nothing if it is no terminal.

// Whether a person can be asked.
bool is_attended();

// The terminal's next line, trimmed. Nothing at the end of its input.
std::optional<std::string> typed_line();

// The second does not show what is typed.
std::string ask_line(std::string_view question);
std::string ask_unseen(std::string_view question);

// Asks at the terminal, and waits. Only a yes counts.
bool agrees(std::string_view question);

// From now on SIGINT and SIGTERM are read from this.
Fd catch_interrupts();
// Reads one from such a descriptor, once it is readable.
bool take_interrupt(const Fd& interrupts);

}  // namespace tenon::cli
