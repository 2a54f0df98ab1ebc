#include "daemon/session/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/models/models.hpp"
#include "daemon/policy/modes.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::session {
namespace {

std::vector<std::string> efforts() {
  std::vector<std::string> names{"default"};
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<providers::Effort>>(
      [&](auto each) { names.emplace_back(each.name); });
  return names;
}

}  // namespace

Setting checked_setting(const std::string& option, const std::string& value, models::Models& models,
                        const config::Config& config, const Environment& environment) {
  if (option == "mode") return {option, std::string(policy::mode_named(value).name)};
  if (option == "model") return {option, models.checked_name(value, config, environment)};
  if (option != "effort") throw BadInput(fmt::format("there is no option \"{}\", only mode, model and effort", option));
  if (std::ranges::count(efforts(), lowercase(value)) > 0) return {option, lowercase(value)};
  throw BadInput(fmt::format("there is no effort \"{}\"; choose from {}", value, fmt::join(efforts(), ", ")));
}

std::vector<Setting> first_settings(std::map<std::string, std::string> asked, models::Models& models,
                                    const config::Config& config, const Environment& environment) {
  asked.try_emplace("mode", config.mode.value_or(std::string(policy::modes().front().name)));
  if (config.effort) asked.try_emplace("effort", name_of(*config.effort));
  if (!asked.contains("model")) {
    if (const auto model = models.usual(config, environment)) asked["model"] = *model;
  }
  return checked_settings(asked, models, config, environment);
}

std::vector<Setting> checked_settings(const std::map<std::string, std::string>& asked, models::Models& models,
                                      const config::Config& config, const Environment& environment) {
  std::vector<Setting> settings;
  settings.reserve(asked.size());
  for (const auto& [option, value] : asked)
    settings.push_back(checked_setting(option, value, models, config, environment));
  return settings;
}

event::Options options_of(const State& state, models::Models& models, const config::Config& config,
                          const Environment& environment) {
  event::Option mode{"mode", "Mode", "mode", state.setting("mode")};
  for (const policy::Mode& each : policy::modes()) {
    mode.choices.push_back({std::string(each.name), std::string(each.description)});
  }

  event::Option model{"model", "Model", "model", state.setting("model")};
  if (model.value.empty()) return {{mode}};
  model.choices.push_back({model.value});
  for (std::string& name : models.suggestions(config, environment)) {
    if (name != model.value) model.choices.push_back({std::move(name)});
  }

  event::Option effort{"effort", "Reasoning effort", "thought_level", state.setting("effort")};
  if (effort.value.empty()) effort.value = "default";
  for (std::string& name : efforts()) effort.choices.push_back({std::move(name)});
  return {{mode, model, effort}};
}

std::optional<providers::Effort> effort_of(const State& state) {
  providers::Effort effort{};
  if (boost::describe::enum_from_string(state.setting("effort").c_str(), effort)) return effort;
  return std::nullopt;
}

}  // namespace tenon::session
