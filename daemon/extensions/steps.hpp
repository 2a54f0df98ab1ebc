// The steps of a plan's document: its lines with a box, as in "- [x] Add the column". No I/O.
#pragma once

#include "protocol/types/conversation.hpp"

namespace tenon::extensions {

using Steps = std::vector<Todo>;

// Those under the heading "Steps", if there is one. Indented ones and those in code blocks do not count.
Steps steps_in(std::string_view document);

// A line for each. Two lists are the same if these are.
std::string step_lines(const Steps& steps);

// With these in place of its own, of which it must have one. No other line is lost, and those under a step go with it.
std::string with_steps(std::string_view document, const Steps& steps);

// Takes up what has changed on either side since both were `base`. Where both changed a step, the list wins.
Steps merged_steps(const Steps& base, const Steps& of_document, const Steps& of_list);

}  // namespace tenon::extensions
