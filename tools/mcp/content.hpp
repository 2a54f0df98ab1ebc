#pragma once

#include <functional>

#include "protocol/types/conversation.hpp"
#include "protocol/types/json.hpp"

namespace tenon::tools::mcp {

// What the model gets of the result of a tool, a resource or a prompt: one text of about `limit` bytes at most, then
// the images and PDFs that pass. `hide` sees the text before it is cut. It may take seconds.
std::vector<Content> content_of(const json::value& result, std::size_t limit,
                                const std::function<std::string(std::string)>& hide);

}  // namespace tenon::tools::mcp
