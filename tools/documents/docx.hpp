#pragma once

#include <string>
#include <string_view>

namespace tenon::tools {

// A Word document as Markdown, with its tracked changes accepted. Throws BadInput, saying what is wrong with it.
std::string docx_text(std::string_view bytes);

}  // namespace tenon::tools
