#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

// How a model is asked to change files: with edit and write, or with apply_patch.
enum class Editing : char { replacements, patches };

// A tool on the shelf stays out of the prompt: tool_search describes it, and call_tool runs it.
// The doors are those two, which are in the prompt only of a session that has something on the shelf.
// A spare one is in the prompt, but on the shelf for a model with a small window.
enum class Placing : char { prompt, spare, shelf, door };

// Adds a tool that the daemon defines, unless it is there. Only before any other thread uses the toolbox.
void add_tool(Tool tool, std::string_view aliases = {}, Placing place = Placing::prompt);

// The same for other programs' tools, whose names start with "mcp__" and are known only when they run.
using RunForeign = std::function<ToolResult(const std::string& name, const json::object& arguments, Context&)>;
void set_foreign_tools(RunForeign run);

// Nobody can tell what such a tool does, so it is taken to change files.
inline bool is_foreign(std::string_view tool) { return tool.starts_with("mcp__"); }

inline bool may_change(const Call& call) {
  return call.intent.kind == ToolKind::edit || call.intent.kind == ToolKind::execute || is_foreign(call.tool);
}

// Whether this plain name is a built-in tool's, wherever it is placed.
bool has_tool(std::string_view plain);

std::vector<ToolSpec> tool_specs(Placing place);

// The tools that the model is offered, in the order of the prompt. The others can be called all the same.
std::vector<ToolSpec> tool_specs(Editing editing = Editing::replacements);

// The call that a call_tool stands for, under its id. Any other comes back as it is.
ToolCall unwrapped(ToolCall call);

// Finds the tool, and repairs the arguments where the intent is plain. It does no I/O and never throws:
// a call that cannot run gets an intent of kind `other`, and fails with what the model should fix.
Call prepare(const ToolCall& call);

// Of the arguments of the tool with exactly this name. Null if it is not in the toolbox.
const json::value* schema_of_tool(std::string_view name);

}  // namespace tenon::tools
