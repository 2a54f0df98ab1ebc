#pragma once

#include "providers/image_requests.hpp"
#include "tools/tool.hpp"

namespace tenon::images {

// Has the session's image model make one, once policy lets the call reach its host. `source` names the file that goes
// with the wish. On a worker. Throws Error and Cancelled.
std::string draw(const providers::ImageWish& wish, const std::string& source, tools::Context& context);

}  // namespace tenon::images
