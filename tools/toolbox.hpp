#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

// How a model is asked to change files: with edit and write, or with apply_patch.
enum class Editing : char { replacements, patches };

// Adds a tool that the daemon defines, unless it is there. Only before any other thread uses the toolbox.
void add_tool(Tool tool, std::string_view aliases = {});

// The tools that the model is offered, in the order of the prompt. The others can be called all the same.
std::vector<ToolSpec> tool_specs(Editing editing = Editing::replacements);

// Finds the tool, and repairs the arguments where the intent is plain. It does no I/O and never throws:
// a call that cannot run gets an intent of kind `other`, and fails with what the model should fix.
Call prepare(const ToolCall& call);

// Of the arguments of the tool with exactly this name. Null if it is not in the toolbox.
const json::value* schema_of_tool(std::string_view name);

}  // namespace tenon::tools
