#pragma once

#include <span>

#include "protocol/types/paths.hpp"

namespace tenon::policy {

enum class ModeId : char { ask, accept_edits, automatic, plan, dont_ask, bypass };

struct Mode {
  ModeId id;
  std::string_view name;
  std::string_view description;
  std::string_view note;  // For the model, where it should work differently.
};

// The default is first.
std::span<const Mode> modes();

// The one that lets less run.
ModeId narrower(ModeId a, ModeId b);

// Throws BadInput.
const Mode& mode_named(std::string_view name);

}  // namespace tenon::policy
