// From what was typed to what is sent.
#pragma once

#include "clients/tui/input/editor.hpp"
#include "protocol/types/methods.hpp"

namespace tenon::tui {

// The name and the rest of "/name rest". Both are empty for other text.
std::pair<std::string, std::string> command_in(std::string_view text);

// "!command" is short for "/run command". Throws BadInput if it is too large.
method::Prompt prompt_of(const Editor& message, const method::PromptOptions& options);

}  // namespace tenon::tui
