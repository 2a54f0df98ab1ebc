#include "daemon/session/options.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/layers.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/models/models.hpp"
#include "daemon/policy/disk.hpp"
#include "daemon/policy/settings.hpp"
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

using Asked = std::map<std::string, std::string>;

Asked defaults_in(const config::Config& config) {
  Asked defaults;
  if (config.mode) defaults["mode"] = *config.mode;
  if (config.model) defaults["model"] = *config.model;
  if (config.effort) defaults["effort"] = name_of(*config.effort);
  return defaults;
}

void add_agents_wishes(Asked& asked, const std::string& model, const config::Config& config,
                       const Environment& environment) {
  if (!asked.contains("agent")) return;
  const auto catalogue = extensions::Catalogue::of(config, environment);
  const extensions::AgentSpec& agent = catalogue->agent(asked["agent"]);
  if (!agent.effort.empty()) asked.try_emplace("effort", agent.effort);
  if (const std::string wished = extensions::model_for(agent.model, model); wished != model)
    asked.try_emplace("model", wished);
}

event::Option agent_option(const State& state, const config::Config& config, const Environment& environment) {
  const auto catalogue = extensions::Catalogue::of(config, environment);
  event::Option option{"agent", "Agent", "_agent", state.setting("agent")};
  if (const extensions::AgentSpec* agent = catalogue->find_agent(option.value)) {
    option.value = agent->name;
  } else {
    option.choices.push_back({option.value, "Its file is gone or broken"});
  }
  for (const extensions::AgentSpec& each : catalogue->agents) option.choices.push_back({each.name, each.brief()});
  return option;
}

std::string checked_folders(const std::string& lines) {
  std::string checked;
  for (const fs::path folder : policy::items_in(lines)) {
    if (!folder.is_absolute() || !policy::disk::is_folder(folder)) throw BadInput(folder.native() + " is not a folder");
    checked += to_utf8(policy::disk::resolve(folder)) + '\n';
  }
  return checked;
}

std::string checked_value(const std::string& option, const std::string& value, models::Models& models,
                          const config::Config& config, const Environment& environment) {
  if (option == "mode") return std::string(policy::mode_named(value).name);
  if (option == "model") return models.checked_name(value, config, environment);
  if (option == "agent") return lowercase(value);
  if (option == "folders") return checked_folders(value);
  if (option == "allow" || option == "deny") std::ranges::for_each(policy::items_in(value), policy::parse_rule);
  if (option == "allow" || option == "deny" || option == "profile") return value;
  if (option != "effort") {
    throw BadInput(fmt::format(
        "there is no option \"{}\", only mode, model, effort and agent, or profile, allow, deny and folders", option));
  }
  if (std::ranges::count(efforts(), lowercase(value)) > 0) return lowercase(value);
  throw BadInput(fmt::format("there is no effort \"{}\"; choose from {}", value, fmt::join(efforts(), ", ")));
}

}  // namespace

std::vector<Setting> checked_settings(const Asked& asked, models::Models& models, const config::Config& config,
                                      const Environment& environment, const std::string& model) {
  Asked all = asked;
  add_agents_wishes(all, model, config, environment);
  std::optional<config::Config> profiled;
  if (const auto profile = asked.find("profile"); profile != asked.end() && !profile->second.empty()) {
    const config::Config& under = profiled.emplace(config::with_profile(config, profile->second));
    for (const auto& [option, value] : defaults_in(under)) {
      if (under.profiles.at(profile->second).contains(option)) all.try_emplace(option, value);
    }
  }
  std::vector<Setting> settings;
  settings.reserve(all.size());
  for (const auto& [option, value] : all) {
    settings.push_back({option, checked_value(option, value, models, profiled ? *profiled : config, environment)});
  }
  return settings;
}

std::vector<Setting> first_settings(Asked asked, models::Models& models, const config::Config& usual,
                                    const Environment& environment) {
  if (const std::string profile = variable(environment, "TENON_PROFILE"); !profile.empty())
    asked.try_emplace("profile", profile);
  std::optional<config::Config> profiled;
  const config::Config& config =
      asked.contains("profile") ? profiled.emplace(config::with_profile(usual, asked["profile"])) : usual;
  if (config.profile) asked["profile"] = *config.profile;

  if (asked.contains("agent"))
    add_agents_wishes(asked, models.usual(config, environment).value_or(""), config, environment);
  const Asked chosen = asked;
  asked.try_emplace("mode", config.mode.value_or(std::string(policy::modes().front().name)));
  if (config.effort) asked.try_emplace("effort", name_of(*config.effort));
  if (!asked.contains("model")) {
    if (const auto model = models.usual(config, environment)) asked["model"] = *model;
  }
  std::vector<Setting> settings = checked_settings(asked, models, config, environment);
  if (config.awaits_trust) {
    Asked defaults{{"mode", ""}, {"model", ""}, {"effort", ""}};
    for (const Setting& setting : settings) defaults[setting.name] = setting.value;
    for (const auto& each : chosen) defaults.erase(each.first);
    settings.push_back({"defaults", serialize(to_json(defaults))});
  }
  return settings;
}

Asked newer_defaults(const State& state, const config::Config& config) {
  if (state.turn_seq != 0 || state.setting("defaults").empty()) return {};
  const auto first = from_json<Asked>(parse_json(state.setting("defaults")));
  Asked newer = defaults_in(config);
  std::erase_if(newer, [&](const auto& each) {
    return !first.contains(each.first) || first.at(each.first) != state.setting(each.first);
  });
  return newer;
}

std::string profile_for(const State& state, const std::vector<Setting>& asked) {
  const auto found = std::ranges::find(asked, "profile", &Setting::name);
  return found == asked.end() ? state.setting("profile") : found->value;
}

event::Options options_of(const State& state, models::Models& models, const config::Config& config,
                          const Environment& environment) {
  event::Option mode{"mode", "Mode", "mode", state.setting("mode")};
  for (const policy::Mode& each : policy::modes()) {
    mode.choices.push_back({std::string(each.name), std::string(each.description)});
  }

  event::Option model{"model", "Model", "model", state.setting("model")};
  if (model.value.empty()) return {{mode, agent_option(state, config, environment)}};
  model.choices.push_back({model.value});
  for (std::string& name : models.suggestions(config, environment)) {
    if (name != model.value) model.choices.push_back({std::move(name)});
  }

  event::Option effort{"effort", "Reasoning effort", "thought_level", state.setting("effort")};
  if (effort.value.empty()) effort.value = "default";
  for (std::string& name : efforts()) effort.choices.push_back({std::move(name)});
  return {{mode, model, effort, agent_option(state, config, environment)}};
}

std::optional<providers::Effort> effort_of(const State& state) {
  providers::Effort effort{};
  if (boost::describe::enum_from_string(state.setting("effort").c_str(), effort)) return effort;
  return std::nullopt;
}

}  // namespace tenon::session
