// What a tool such as replace_in_files does to files, as calls of Edit and Write, so that their hooks see it too.
#pragma once

#include "daemon/hooks/forms.hpp"

namespace tenon::hooks {

// The lines that go, for '-', or those that come, for '+'.
std::string lines_marked(char mark, const FileDiff& diff);

// Whether it changes files, and its own forms do not show which.
bool has_effects(const tools::Call& prepared);

// One for each file that it may change. Blocks, and throws what keeps the call from being made.
std::vector<Form> effects_foreseen(const ToolCall& call, const tools::Context& context);

// One for each file. An Edit has the lines that go and those that come. No I/O.
std::vector<Form> effects_in(const std::vector<FileDiff>& diffs);

}  // namespace tenon::hooks
