#include "daemon/policy/modes.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::policy {
namespace {

constexpr std::array<Mode, 6> all_modes{{
    {ModeId::ask, "ask", "Ask before edits, and before commands that do more than read"},
    {ModeId::accept_edits, "accept-edits", "Edit the project freely; ask before commands that do more than read"},
    {ModeId::automatic, "auto", "Edit the project freely, and run commands in the sandbox"},
    {ModeId::plan, "plan", "Explore and plan without changing anything",
     "Plan mode is on: change nothing, and run only commands that read. Explore, then call present_plan."},
    {ModeId::dont_ask, "dont-ask", "Refuse whatever would need asking"},
    {ModeId::bypass, "bypass", "Run everything unasked, but for what your rules forbid"},
}};

}  // namespace

std::span<const Mode> modes() { return all_modes; }

ModeId narrower(ModeId a, ModeId b) {
  using enum ModeId;
  constexpr std::array order{plan, dont_ask, ask, accept_edits, automatic, bypass};
  return std::ranges::find(order, a) < std::ranges::find(order, b) ? a : b;
}

const Mode& mode_named(std::string_view name) {
  std::string names;
  for (const Mode& mode : all_modes) {
    if (mode.name == lowercase(name)) return mode;
    names.append(names.empty() ? "" : ", ").append(mode.name);
  }
  throw BadInput(fmt::format("there is no mode \"{}\"; choose from {}", name, names));
}

}  // namespace tenon::policy
