// Lets in only images and PDFs that providers accept, as one that they reject would fail every later request.
#pragma once

#include <string_view>

#include "protocol/types/conversation.hpp"

namespace tenon::tools {

// Whether `bytes` start like a PNG, JPEG, GIF or WebP file.
bool is_image(std::string_view bytes);
bool is_pdf(std::string_view bytes);

// An image comes out at most 2000 pixels wide and high, and within 4.5 MiB of base64; unchanged if it already was.
// A PDF may have up to 20 MB. Throws BadInput for anything else. It may take a second, so keep it off the event loop.
Media admit_media(std::string_view bytes);
void admit_media_in(std::vector<Content>& content);  // Each part that is one.

}  // namespace tenon::tools
