#pragma once

#include "tools/images/picture.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::tools {

// The text in a picture, through tesseract, with tables as Markdown. `language` is as in "eng+deu", or empty.
// Blocks. Throws Error and Cancelled.
std::string recognize(Runner& runner, const Picture& picture, const std::string& language, const std::stop_token& stop);

}  // namespace tenon::tools
