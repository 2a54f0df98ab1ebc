#include "daemon/session/options.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/policy/modes.hpp"
#include "providers/errors.hpp"

namespace tenon::session {

Setting checked_setting(const std::string& option, const std::string& value, const config::Config& config) {
  if (option == "mode") return {option, std::string(policy::mode_named(value).name)};
  if (option != "model") throw BadInput(fmt::format("there is no option \"{}\"; there are mode and model", option));
  try {
    return {option, providers::resolve_model(value, {}, config.providers).name()};
  } catch (const providers::ProviderError&) {
    return {option, value};  // The name is good. Its key is looked for when a turn starts.
  }
}

std::optional<std::string> default_model(const config::Config& config, const Environment& environment) {
  return config.model ? config.model : providers::default_model(environment, config.providers);
}

std::vector<Setting> first_settings(std::map<std::string, std::string> asked, const config::Config& config,
                                    const Environment& environment) {
  asked.try_emplace("mode", config.mode.value_or(std::string(policy::modes().front().name)));
  if (const auto model = default_model(config, environment)) asked.try_emplace("model", *model);
  std::vector<Setting> settings;
  settings.reserve(asked.size());
  for (const auto& [option, value] : asked) settings.push_back(checked_setting(option, value, config));
  return settings;
}

event::Options options_of(const State& state, const config::Config& config, const Environment& environment) {
  event::Option mode{"mode", "Mode", "mode", state.setting("mode")};
  for (const policy::Mode& each : policy::modes()) {
    mode.choices.push_back({std::string(each.name), std::string(each.description)});
  }
  event::Options options{{mode}};

  event::Option model{"model", "Model", "model", state.setting("model")};
  if (model.value.empty()) return options;
  model.choices.push_back({model.value});
  for (std::string& name : providers::suggested_models(environment, config.providers)) {
    if (name != model.value) model.choices.push_back({std::move(name)});
  }
  options.all.push_back(std::move(model));
  return options;
}

}  // namespace tenon::session
