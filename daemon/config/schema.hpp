#pragma once

#include "protocol/types/json.hpp"

namespace tenon::config {

// A JSON Schema of config.json, for editors.
json::object settings_schema();

}  // namespace tenon::config
