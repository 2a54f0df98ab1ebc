// The way to a setting, as in limits.cost.
#pragma once

#include <span>
#include <vector>

#include "protocol/types/json.hpp"

namespace tenon::config {

using Keys = std::vector<std::string>;

// Reads a.b."c.d". Throws BadInput.
Keys keys_in(std::string_view dotted);
std::string dotted(const Keys& keys);

// `value`, inside an object for each key.
json::value nested(std::span<const std::string> keys, json::value value);
Peek value_at(Peek settings, const Keys& keys);

// Each value that is no object, or an empty one, with the keys that lead to it.
std::vector<std::pair<Keys, json::value>> leaves_of(const json::object& settings);

}  // namespace tenon::config
