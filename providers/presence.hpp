// Which providers a user has, and what their own word changes.
#pragma once

#include "providers/facts.hpp"
#include "providers/vendors.hpp"

namespace tenon::providers {

enum class Presence : std::uint8_t {
  absent,
  possible,  // It may be at its usual port, but so may any other program.
  set_up,
};

Presence presence_of(std::string_view provider, const Environment& environment, const ProviderConfigs& configs);

// All that are not absent.
std::vector<std::string> providers_at_hand(const Environment& environment, const ProviderConfigs& configs);

bool runs_models_locally(std::string_view provider);

// The ids that the settings or a gateway's own default name, and on request those of the built-in table.
std::vector<std::string> named_ids(std::string_view provider, const ProviderConfigs& configs, bool with_built_in);

// Puts the facts over what was known of the model, and the user's settings over them.
void refine(Model& model, const Facts& facts, const ProviderConfigs& configs);

bool sets_context(const Model& model, const ProviderConfigs& configs);

}  // namespace tenon::providers
