// Changes to the text of a settings file that leave its comments and layout alone. No I/O.
#pragma once

#include <span>
#include <vector>

#include "protocol/types/json.hpp"

namespace tenon::config {

using Keys = std::vector<std::string>;

// Reads a.b."c.d". Throws BadInput.
Keys keys_in(std::string_view dotted);
std::string dotted(const Keys& keys);

// A text of nothing but comments is an empty object. Throws BadInput.
json::object parse_settings(std::string_view text);

// `value`, inside an object for each key.
json::value nested(std::span<const std::string> keys, json::value value);
Peek value_at(Peek settings, const Keys& keys);

// Each value that is no object, or an empty one, with the keys that lead to it.
std::vector<std::pair<Keys, json::value>> leaves_of(const json::object& settings);
// The same, as in: limits.cost = 5
std::vector<std::string> lines_of(const json::object& settings);

// As people write JSON.
std::string pretty(const json::value& value);

// All take a text that parse_settings does.
std::string with_value(std::string text, const Keys& keys, const json::value& value);
std::string without_value(std::string text, const Keys& keys);
std::string with_item(std::string text, const Keys& list, const json::value& item);
std::string without_item(std::string text, const Keys& list, const json::value& item);

}  // namespace tenon::config
