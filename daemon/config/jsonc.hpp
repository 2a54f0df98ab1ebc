// Changes to the text of a settings file that leave its comments and layout alone. No I/O.
#pragma once

#include "daemon/config/key_paths.hpp"

namespace tenon::config {

// A text of nothing but comments is an empty object. Throws BadInput.
json::object parse_settings(std::string_view text);

// Each leaf, as in: limits.cost = 5
std::vector<std::string> lines_of(const json::object& settings);

// As people write JSON.
std::string pretty(const json::value& value);

// All take a text that parse_settings does.
std::string with_value(std::string text, const Keys& keys, const json::value& value);
std::string without_value(std::string text, const Keys& keys);
std::string with_item(std::string text, const Keys& list, const json::value& item);
std::string without_item(std::string text, const Keys& list, const json::value& item);

}  // namespace tenon::config
