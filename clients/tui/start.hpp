// The way into the terminal UI.
#pragma once

#include "clients/cli/session_flags.hpp"

namespace tenon::tui {

bool has_terminal();

// `tenon [PROMPT]`.
cli::Command command();

// Returns the exit status.
int attach(const Home& home, const std::string& session);

}  // namespace tenon::tui
