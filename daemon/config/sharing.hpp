#pragma once

#include "daemon/config/jsonc.hpp"

namespace tenon::config {

// Takes out every setting that holds a key or may hold one, and returns their names.
std::vector<std::string> remove_secrets(json::object& settings);

}  // namespace tenon::config
