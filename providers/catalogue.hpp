// What tenon knows of models without asking anyone.
#pragma once

#include <string_view>
#include <vector>

#include "providers/model.hpp"

namespace tenon::providers {

// Fills in the limits, abilities and quirks that go with the model's id, or else with its family, whoever serves it.
// Prices are filled in only for the provider that set them.
void describe_from_catalogue(Model& model);

// The ids listed for a provider, the newest first.
std::vector<std::string_view> catalogue_ids(std::string_view provider);

}  // namespace tenon::providers
