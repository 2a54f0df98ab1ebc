// Keys as people name them, and the events that press them. No I/O.
#pragma once

#include <vector>

#include "protocol/types/json.hpp"

namespace tenon::browser {

// The parameters of Input.dispatchKeyEvent for keys such as "Control+a Backspace Enter". Throws BadInput.
std::vector<json::object> key_events(std::string_view keys);

}  // namespace tenon::browser
