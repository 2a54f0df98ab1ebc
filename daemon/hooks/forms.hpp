// tenon's calls as Claude Code's tools would have made them, and back.
#pragma once

#include "tools/tool.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::hooks {

struct Form {
  std::string name;
  json::object input;
  bool is_effect = false;  // Of another tool's call, so that its input cannot be changed.
};

// One for each file or replacement, so that nothing slips past a hook that looks at file_path. None for a bad call.
std::vector<Form> forms_of(const ToolCall& call, const tools::Call& prepared, const tools::Workspace& workspace);

// The arguments of a call with these forms, which are its own with other inputs.
json::object arguments_for(const ToolCall& call, const tools::Call& prepared, const std::vector<Form>& forms);

// What a call's forms are once it has run: one for each file that is still there. Blocks.
std::vector<Form> by_file(std::vector<Form> forms);

json::value response_of(const Form& form, const ToolResult& result);

// Whether a permission rule covers it, or may. The rule's paths start at `folder`. Blocks.
bool is_covered(const std::string& rule, const fs::path& folder, const Form& form, const tools::Call& prepared,
                const tools::Workspace& workspace);

}  // namespace tenon::hooks
