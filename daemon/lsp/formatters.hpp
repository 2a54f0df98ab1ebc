// The formatter that the settings name for a file, or that its project is set up for. On a call's worker.
#pragma once

#include "tools/tool.hpp"

namespace tenon::lsp {

// Empty if there is none.
std::string formatter_name(tools::Context& context, const std::filesystem::path& file);

// Nothing if there is none, or it may not run. Throws Error if it fails, or Cancelled.
std::optional<std::string> formatted(tools::Context& context, const std::filesystem::path& file,
                                     const std::string& text);

}  // namespace tenon::lsp
