#pragma once

#include "daemon/config/config.hpp"

namespace tenon::hooks {

// In Markdown, by file. Those that wait for trust or cannot run say so.
std::string list_hooks(const config::Config& config);

}  // namespace tenon::hooks
