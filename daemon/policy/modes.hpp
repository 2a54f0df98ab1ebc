// What each mode lets a call do. No I/O.
#pragma once

#include <span>

#include "protocol/types/conversation.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::policy {

enum class Verdict { allow, ask, refuse };

struct Mode {
  std::string_view name;
  std::string_view description;
  Verdict edit;           // In the project.
  Verdict command;        //
  Verdict elsewhere;      // Other folders, and the project's files that make programs run code.
  std::string_view note;  // For the model, where it should work differently.
};

// The default is first.
std::span<const Mode> modes();

// Throws BadInput.
const Mode& mode_named(std::string_view name);

// A call as policy sees it. Links are resolved.
struct Action {
  ToolKind kind = ToolKind::other;
  std::vector<fs::path> paths;
};

bool is_inside(const fs::path& path, const fs::path& folder);

Verdict judge(const Mode& mode, const Action& action, const fs::path& project);

// The most careful mode in which the action runs unasked.
const Mode& mode_allowing(const Action& action, const fs::path& project);

}  // namespace tenon::policy
