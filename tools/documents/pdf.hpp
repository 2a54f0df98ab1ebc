#pragma once

#include "tools/shell/runner.hpp"

namespace tenon::tools {

// A PDF's text, through pdftotext, with a line such as "[Page 2 of 9]" before each page. Empty if no page has text, as
// in a scan. Blocks. Throws Error, saying what is wrong with the file or that the program is missing, and Cancelled.
std::string pdf_text(Runner& runner, std::string_view bytes, const std::stop_token& stop);

// The same goes for these. Pages count from 1.
int pdf_page_count(Runner& runner, std::string_view bytes, const std::stop_token& stop);
// A PNG whose longer side has so many pixels.
std::string pdf_page_image(Runner& runner, std::string_view bytes, int page, int side, const std::stop_token& stop);

}  // namespace tenon::tools
