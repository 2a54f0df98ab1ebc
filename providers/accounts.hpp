// What a session's environment and the user's settings say of each provider.
#pragma once

#include "providers/vendors.hpp"

namespace tenon::providers {

struct Setup {
  std::string address;        // Empty if the user names none.
  std::string usual_address;  // Empty if the user must name one.
  std::string address_variable;
  std::string key_variable;
  std::string key_source;  // The variable or setting that gives the key. Empty if none does.
};

// Any name will do, as a variable can make up a provider.
Setup setup_of(std::string_view provider, const Environment& environment, const ProviderConfigs& configs);

// The built-in providers, then the user's own.
std::vector<std::string> provider_names(const ProviderConfigs& configs);

}  // namespace tenon::providers
