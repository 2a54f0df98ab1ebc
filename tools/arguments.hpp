// Mends a model's tool arguments where only one meaning is possible. It never alters a string that is due as a string.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "protocol/types/json.hpp"

namespace tenon::tools {

// What is left of a name without its letter case and separators, so that oldString equals old_string.
std::string plain_name(std::string_view name);

// Whether `name` is one of the plain names in `names`, which stand a space apart.
bool is_among(std::string_view name, std::string_view names);

struct Repaired {
  json::value arguments;
  std::vector<std::string> dropped;  // Keys that the schema lacks.
};

// Throws BadInput if a required key is missing, or two keys disagree. Other faults are left for the decoder to name.
Repaired repair_arguments(json::value arguments, const json::value& schema);

}  // namespace tenon::tools
