#include "providers/presence.hpp"

#include <algorithm>

#include "providers/catalogue.hpp"
#include "providers/local_ports.hpp"
#include "providers/settings.hpp"

namespace tenon::providers {
namespace {

const ModelConfig* settings_of(const Model& model, const ProviderConfigs& configs) {
  const auto& models = config_of({.name = model.provider}, configs).models;
  const auto found = models.find(model.id);
  return found == models.end() ? nullptr : &found->second;
}

}  // namespace

Presence presence_of(std::string_view provider, const Environment& environment, const ProviderConfigs& configs) {
  const Vendor vendor = vendor_named(provider);
  const ProviderConfig& config = config_of(vendor, configs);
  const Account account = account_of(vendor, config, environment);
  if (!account.url.value.empty()) return Presence::set_up;
  const bool wanted = account.has_key() || (vendor.hosting != Hosting::cloud && !config.models.empty());
  if (wanted && (vendor.hosting != Hosting::local || !vendor.looked_for)) return Presence::set_up;
  return wanted || is_looked_for(vendor, environment) ? Presence::possible : Presence::absent;
}

std::vector<std::string> providers_at_hand(const Environment& environment, const ProviderConfigs& configs) {
  std::vector<std::string> names;
  for (const Vendor& vendor : all_vendors(configs)) {
    if (presence_of(vendor.name, environment, configs) != Presence::absent) names.emplace_back(vendor.name);
  }
  return names;
}

bool runs_models_locally(std::string_view provider) { return vendor_named(provider).hosting == Hosting::local; }

std::vector<std::string> named_ids(std::string_view provider, const ProviderConfigs& configs, bool with_built_in) {
  const Vendor vendor = vendor_named(provider);
  std::vector<std::string> ids;
  for (const auto& [id, settings] : config_of(vendor, configs).models) ids.push_back(id);
  if (!vendor.model.empty() && (with_built_in || vendor.hosting == Hosting::gateway)) ids.emplace_back(vendor.model);
  if (with_built_in) {
    for (const std::string_view id : catalogue_ids(provider)) ids.emplace_back(id);
  }
  return ids;
}

void refine(Model& model, const Facts& facts, const ProviderConfigs& configs) {
  constexpr std::int64_t usual_when_loaded = 8'192;
  constexpr std::int64_t longest_reply = 128'000;
  const ModelConfig* own = settings_of(model, configs);
  if (own == nullptr || !own->context) {
    if (facts.largest_context) model.context = std::min(*facts.largest_context, usual_when_loaded);
    model.context = facts.context.value_or(model.context);
  }
  if (facts.context || facts.largest_context || facts.max_output) {
    model.max_output = std::min({facts.max_output.value_or(model.max_output), longest_reply, (model.context + 3) / 4});
  }
  if (facts.prices) model.prices = facts.prices;
  model.abilities = {.images = facts.images.value_or(model.abilities.images),
                     .pdfs = facts.pdfs.value_or(model.abilities.pdfs) && model.format != &chat_format,
                     // A family with no efforts reasons, if at all, in a way that tenon cannot ask for.
                     .reasoning = facts.reasoning.value_or(model.abilities.reasoning) && model.efforts != 0};
  if (own != nullptr) apply_settings(*own, model);
}

bool sets_context(const Model& model, const ProviderConfigs& configs) {
  const ModelConfig* own = settings_of(model, configs);
  return own != nullptr && own->context;
}

}  // namespace tenon::providers
