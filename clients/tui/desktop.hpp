// What a message takes from outside the editor.
#pragma once

#include "clients/tui/input/editor.hpp"
#include "protocol/types/environment.hpp"

namespace tenon::tui {

// If the text is just the path of an image or a PDF, as a terminal writes it for a dropped file.
std::optional<Chip> attachment_named(std::string_view text, const Environment& environment);

// These throw Error.
Chip clipboard_image(const Environment& environment);
std::string edited_outside(std::string_view text, const Environment& environment);

}  // namespace tenon::tui
