#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

// The tools that the model is offered, in the order of the prompt.
std::vector<ToolSpec> tool_specs();

// Finds the tool, and repairs the arguments where the intent is plain. It does no I/O and never throws:
// a call that cannot run gets an intent of kind `other`, and fails with what the model should fix.
Call prepare(const ToolCall& call);

}  // namespace tenon::tools
