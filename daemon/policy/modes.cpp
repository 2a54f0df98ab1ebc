#include "daemon/policy/modes.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::policy {
namespace {

using enum Verdict;

constexpr std::array<Mode, 6> all_modes{{
    {"ask", "Ask before each edit and command", ask, ask, ask},
    {"accept-edits", "Edit the project freely; ask before commands", allow, ask, ask},
    {"auto", "Edit the project freely; ask before commands that cannot be confined", allow, ask, ask},
    {"plan", "Explore and plan without editing", refuse, ask, ask,
     "Plan mode is on: change nothing. Explore, then reply with a plan for the user to approve."},
    {"dont-ask", "Refuse whatever would need asking", refuse, refuse, refuse},
    {"bypass", "Run everything unasked", allow, allow, allow},
}};

bool configures_programs(const fs::path& relative) {
  return std::ranges::any_of(relative, [](const fs::path& part) {
    const std::string name = lowercase(part.native());
    return name == ".git" || name == ".tenon";
  });
}

}  // namespace

std::span<const Mode> modes() { return all_modes; }

const Mode& mode_named(std::string_view name) {
  std::string names;
  for (const Mode& mode : all_modes) {
    if (mode.name == lowercase(name)) return mode;
    names.append(names.empty() ? "" : ", ").append(mode.name);
  }
  throw BadInput(fmt::format("there is no mode \"{}\"; choose from {}", name, names));
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

Verdict judge(const Mode& mode, const Action& action, const fs::path& project) {
  const bool edits = action.kind == ToolKind::edit;
  Verdict verdict = allow;
  if (edits) verdict = mode.edit;
  if (action.kind == ToolKind::execute) verdict = mode.command;
  for (const fs::path& path : action.paths) {
    if (!is_inside(path, project) || (edits && configures_programs(path.lexically_relative(project)))) {
      verdict = std::max(verdict, mode.elsewhere);
    }
  }
  return verdict;
}

const Mode& mode_allowing(const Action& action, const fs::path& project) {
  return *std::ranges::find_if(all_modes, [&](const Mode& mode) { return judge(mode, action, project) == allow; });
}

}  // namespace tenon::policy
