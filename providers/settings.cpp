#include "providers/settings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/local_ports.hpp"

namespace tenon::providers {
namespace {

Given from_environment(const Vendor& vendor, std::string_view suffix, const Environment& environment) {
  const auto names = variables_of(vendor, suffix);
  for (const std::string& name : names) {
    if (std::string value = cleaned(variable(environment, name)); !value.empty()) return {std::move(value), name};
  }
  return {"", names[0]};
}

std::int64_t positive(std::int64_t number, const Model& model, std::string_view name) {
  if (number <= 0) throw BadInput(fmt::format("The {} of {} in config.json must be above 0.", name, model.name()));
  return number;
}

}  // namespace

std::vector<Vendor> all_vendors(const ProviderConfigs& configs) {
  std::vector<Vendor> all(vendors().begin(), vendors().end());
  for (const auto& [name, config] : configs) {
    if (std::ranges::find(all, name, &Vendor::name) == all.end()) all.push_back({.name = name});
  }
  return all;
}

Vendor vendor_named(std::string_view name) {
  const auto found = std::ranges::find(vendors(), name, &Vendor::name);
  return found == vendors().end() ? Vendor{.name = name} : *found;
}

const ProviderConfig& config_of(const Vendor& vendor, const ProviderConfigs& configs) {
  static const ProviderConfig none;
  const auto found = configs.find(std::string(vendor.name));
  return found == configs.end() ? none : found->second;
}

std::array<std::string, 2> variables_of(const Vendor& vendor, std::string_view suffix) {
  std::string own(vendor.name);
  for (char& c : own) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  own += suffix;
  return {vendor.stem.empty() ? own : std::string(vendor.stem).append(suffix), own};
}

std::string cleaned(std::string_view text) { return std::string(trim(without_bom(text))); }

std::string setting_name(std::string_view provider, std::string_view name) {
  return fmt::format("providers.{}.{} in config.json", provider, name);
}

Account account_of(const Vendor& vendor, const ProviderConfig& config, const Environment& environment) {
  Account account{from_environment(vendor, url_suffix, environment), from_environment(vendor, key_suffix, environment)};
  if (vendor.name == "ollama" && account.url.value.empty() && !config.url) {
    account.key.value.clear();  // OLLAMA_API_KEY is the key of the cloud, unless it comes with OLLAMA_BASE_URL.
    account.url = {ollama_host_url(vendor, environment), "OLLAMA_HOST"};
  }
  if (vendor.name == "ollama-cloud" && account.key.value.empty() && variable(environment, "OLLAMA_BASE_URL").empty()) {
    const Given shared = from_environment({.name = "ollama"}, key_suffix, environment);
    if (!shared.value.empty()) account.key = shared;
  }
  if (!account.url.value.empty()) return account;
  if (config.url) account.url = {cleaned(*config.url), setting_name(vendor.name, "url")};
  if (std::string key = cleaned(config.key.value_or("")); !key.empty()) {
    account.key = {std::move(key), setting_name(vendor.name, "key")};
  } else if (config.key_command) {
    account.key = {"", setting_name(vendor.name, "key_command")};
    account.key_command = *config.key_command;
  }
  return account;
}

Given built_in_url(const Vendor& vendor, const Environment& environment) {
  if (vendor.url.empty()) throw BadInput(fmt::format("No address is known: set {}.", setting_name(vendor.name, "url")));
  if (vendor.hosting != Hosting::cloud) return {local_url(vendor, environment)};
  Given url{std::string(vendor.url)};
  if (const std::size_t open = url.value.find('{'); open != std::string::npos) {
    url.source = url.value.substr(open + 1, url.value.find('}') - open - 1);
    const std::string value = cleaned(variable(environment, url.source));
    if (value.empty()) throw BadInput(fmt::format("The address of {} is not known: set {}.", vendor.name, url.source));
    url.value.replace(open, url.source.size() + 2, value);
  }
  return url;
}

void check_header(std::string_view text, std::string_view source) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c > '~'; })) {
    throw BadInput(
        fmt::format("{} holds a line break or another character that cannot be sent: set it again.", source));
  }
}

void apply_settings(const ModelConfig& config, Model& model) {
  if (config.context) {
    model.context = positive(*config.context, model, "context");
    model.max_output = std::min(model.max_output, (model.context + 3) / 4);
  }
  if (config.max_output) model.max_output = positive(*config.max_output, model, "max_output");
  if (config.prices) model.prices = config.prices;
  if (const auto& given = config.abilities) {
    model.abilities = {.images = given->images.value_or(model.abilities.images),
                       .pdfs = given->pdfs.value_or(model.abilities.pdfs),
                       .reasoning = given->reasoning.value_or(model.abilities.reasoning)};
  }
  model.effort = config.effort;
  model.tools = config.tools.value_or(model.tools);
  model.recover_calls = config.recover_calls.value_or(model.recover_calls);
  merge_fields(model.body, config.body);
}

void apply_settings(const ProviderConfig& config, Model& model) {
  for (const auto& [name, value] : config.headers) {
    check_header(name + cleaned(value), setting_name(model.provider, "headers"));
    model.headers[lowercase(name)] = cleaned(value);
  }
  if (config.idle_timeout) {
    model.idle_timeout = std::chrono::seconds(positive(*config.idle_timeout, model, "idle_timeout"));
  }
  model.cache = config.cache.value_or(model.cache);
  model.tools = config.tools.value_or(model.tools);
  model.recover_calls = config.recover_calls.value_or(model.format == &chat_format);
  model.body = config.body;
  if (const auto found = config.models.find(model.id); found != config.models.end())
    apply_settings(found->second, model);
  for (const std::string_view field : {"messages", "input", "contents", "system", "tools", "stream"}) {
    if (model.body.contains(field)) {
      throw BadInput(fmt::format("Remove \"{}\" from {}: tenon sets it.", field, setting_name(model.provider, "body")));
    }
  }
}

}  // namespace tenon::providers
