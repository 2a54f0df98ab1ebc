// From a model's name, a session's environment and the user's settings to all that is needed to call it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "protocol/types/environment.hpp"
#include "providers/model.hpp"

namespace tenon::providers {

struct AbilitiesConfig {
  std::optional<bool> images;
  std::optional<bool> pdfs;
  std::optional<bool> reasoning;
};
BOOST_DESCRIBE_STRUCT(AbilitiesConfig, (), (images, pdfs, reasoning))

// What is absent comes from the catalogue.
struct ModelConfig {
  std::optional<std::int64_t> context;
  std::optional<std::int64_t> max_output;
  std::optional<Prices> prices;
  std::optional<AbilitiesConfig> abilities;
  std::optional<Effort> effort;
  std::optional<ToolMode> tools;
  std::optional<bool> recover_calls;
  json::object body;
};
BOOST_DESCRIBE_STRUCT(ModelConfig, (), (context, max_output, prices, abilities, effort, tools, recover_calls, body))

// A provider of the user's own, or changes to a built-in one.
struct ProviderConfig {
  std::optional<std::string> format;
  std::optional<std::string> url;
  std::optional<std::string> key;
  std::optional<std::string> key_command;
  std::map<std::string, std::string> headers;
  json::object body;
  std::map<std::string, ModelConfig> models;
  std::optional<int> idle_timeout;  // In seconds.
  std::optional<CacheLifetime> cache;
  std::optional<ToolMode> tools;
  std::optional<bool> recover_calls;
};
BOOST_DESCRIBE_STRUCT(ProviderConfig, (),
                      (format, url, key, key_command, headers, body, models, idle_timeout, cache, tools, recover_calls))

using ProviderConfigs = std::map<std::string, ProviderConfig>;

// `name` is "provider/id". Throws BadInput for a wrong name or setting, and ProviderError{auth} for a missing key.
Model resolve_model(std::string_view name, const Environment& environment, const ProviderConfigs& configs);

// The first of suggested_models.
std::optional<std::string> default_model(const Environment& environment, const ProviderConfigs& configs);

// The configured and the built-in models of each provider that has a key, then of each that has only an address.
std::vector<std::string> suggested_models(const Environment& environment, const ProviderConfigs& configs);

// Whether tenon would read a provider's key from this variable.
bool is_key_variable(std::string_view name, const ProviderConfigs& configs = {});

}  // namespace tenon::providers
