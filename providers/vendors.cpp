#include "providers/vendors.hpp"

#include <algorithm>
#include <array>

#include <boost/url/parse.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "providers/accounts.hpp"
#include "providers/catalogue.hpp"
#include "providers/errors.hpp"
#include "providers/formats/encoding.hpp"
#include "providers/local_ports.hpp"
#include "providers/presence.hpp"
#include "providers/vendor_table.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view key_suffix = "_API_KEY";
constexpr std::string_view url_suffix = "_BASE_URL";

// The built-in providers, then the user's own.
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

const ModelConfig* settings_of(const Model& model, const ProviderConfigs& configs) {
  const auto& models = config_of({.name = model.provider}, configs).models;
  const auto found = models.find(model.id);
  return found == models.end() ? nullptr : &found->second;
}

// The names of a vendor's variables of one kind, in the order in which they are tried.
std::array<std::string, 2> variables(const Vendor& vendor, std::string_view suffix) {
  std::string own(vendor.name);
  for (char& c : own) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  own += suffix;
  return {vendor.stem.empty() ? own : std::string(vendor.stem).append(suffix), own};
}

std::string cleaned(std::string_view text) { return std::string(trim(without_bom(text))); }

// A setting, and what to call it in a message.
struct Given {
  std::string value;
  std::string source;
};

Given from_environment(const Vendor& vendor, std::string_view suffix, const Environment& environment) {
  const auto names = variables(vendor, suffix);
  for (const std::string& name : names) {
    if (std::string value = cleaned(variable(environment, name)); !value.empty()) return {std::move(value), name};
  }
  return {"", names[0]};
}

std::string setting(std::string_view provider, std::string_view name) {
  return fmt::format("providers.{}.{} in config.json", provider, name);
}

// What the user has set up for a vendor.
struct Account {
  Given url;
  Given key;
  std::string key_command;

  bool has_key() const { return !key.value.empty() || !key_command.empty(); }
};

// A key in the settings belongs to the address in the settings, so an address from the environment never gets it.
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
  if (config.url) account.url = {cleaned(*config.url), setting(vendor.name, "url")};
  if (std::string key = cleaned(config.key.value_or("")); !key.empty()) {
    account.key = {std::move(key), setting(vendor.name, "key")};
  } else if (config.key_command) {
    account.key = {"", setting(vendor.name, "key_command")};
    account.key_command = *config.key_command;
  }
  return account;
}

Given built_in_url(const Vendor& vendor, const Environment& environment) {
  if (vendor.url.empty()) throw BadInput(fmt::format("No address is known: set {}.", setting(vendor.name, "url")));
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

// People give a server's address with or without its version, and sometimes with the endpoint.
std::string base_url(const Given& given, const Vendor& vendor, const Format& format) {
  std::string_view text = given.value;
  text = text.substr(0, text.find_last_not_of('/') + 1);
  for (const std::string_view endpoint : {"/chat/completions", "/responses", "/messages"}) {
    if (text.ends_with(endpoint)) text.remove_suffix(endpoint.size());
  }
  const auto url = boost::urls::parse_absolute_uri(text);
  if (!url || (url->scheme() != "http" && url->scheme() != "https") || url->encoded_host().empty() ||
      url->has_userinfo() || url->has_query()) {
    throw BadInput(
        fmt::format("{} must be an address such as https://example.com/v1, with no password or query.", given.source));
  }
  const bool has_path = !url->encoded_path().empty();
  const bool has_version = has_path && text.substr(text.rfind('/')).starts_with("/v1");
  const bool needs_version = &format == &anthropic_format || &format == &gemini_format;
  if (has_version || (has_path && !needs_version)) return std::string(text);
  const std::string_view usual_root = &format == &gemini_format ? "/v1beta" : "/v1";
  return std::string(text).append(vendor.root.empty() ? usual_root : vendor.root);
}

const Format* format_named(std::string_view name, std::string_view provider) {
  for (const Format* format : {&anthropic_format, &chat_format, &responses_format, &gemini_format}) {
    if (format->name == name) return format;
  }
  throw BadInput(setting(provider, "format") + " must be anthropic, openai-chat, openai-responses or gemini.");
}

bool is_openai_model(std::string_view id) {
  return (id.starts_with("gpt-") && !id.starts_with("gpt-oss")) || id.starts_with("o3") || id.starts_with("o4");
}

void choose_endpoint(Model& model, const Vendor& vendor, const ProviderConfig& config, Given url) {
  model.format = vendor.format;
  if (url.value.starts_with(vendor.url) && !vendor.url.empty()) {
    const auto route =
        std::ranges::find_if(vendor.routes, [&](const Route& each) { return model.id.starts_with(each.id_start); });
    if (route != vendor.routes.end()) {
      model.format = route->format;
      if (url.value == vendor.url) url.value += route->path;
    }
  } else {
    model.quirks.eager_arguments = false;  // Gateways may refuse the field.
    if (vendor.name == "openai" && !is_openai_model(model.id)) {
      // OPENAI_BASE_URL is the usual way to reach any compatible server, and all of those speak plain Chat.
      model.format = &chat_format;
      model.quirks = {};
    }
  }
  if (config.format) model.format = format_named(*config.format, vendor.name);
  model.base_url = base_url(url, vendor, *model.format);
}

void check_header(std::string_view text, std::string_view source) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c > '~'; })) {
    throw BadInput(
        fmt::format("{} holds a line break or another character that cannot be sent: set it again.", source));
  }
}

std::int64_t positive(std::int64_t number, const Model& model, std::string_view name) {
  if (number <= 0) throw BadInput(fmt::format("The {} of {} in config.json must be above 0.", name, model.name()));
  return number;
}

void apply(const ModelConfig& config, Model& model) {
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

void apply(const ProviderConfig& config, Model& model) {
  for (const auto& [name, value] : config.headers) {
    check_header(name + cleaned(value), setting(model.provider, "headers"));
    model.headers[lowercase(name)] = cleaned(value);
  }
  if (config.idle_timeout) {
    model.idle_timeout = std::chrono::seconds(positive(*config.idle_timeout, model, "idle_timeout"));
  }
  model.cache = config.cache.value_or(model.cache);
  model.tools = config.tools.value_or(model.tools);
  model.recover_calls = config.recover_calls.value_or(model.format == &chat_format);
  model.body = config.body;
  if (const auto found = config.models.find(model.id); found != config.models.end()) apply(found->second, model);
  for (const std::string_view field : {"messages", "input", "contents", "system", "tools", "stream"}) {
    if (model.body.contains(field)) {
      throw BadInput(fmt::format("Remove \"{}\" from {}: tenon sets it.", field, setting(model.provider, "body")));
    }
  }
}

}  // namespace

Model resolve_model(std::string_view name, const Environment& environment, const ProviderConfigs& configs) {
  name = trim(name);
  const std::size_t slash = name.find('/');
  if (slash == std::string_view::npos || slash == 0 || name.ends_with('/') || summary(name, 512) != name) {
    throw BadInput(fmt::format("\"{}\" is not a model's name: write PROVIDER/ID, such as anthropic/{}.",
                               summary(name, 80), catalogue_ids("anthropic").front()));
  }
  Model model{.provider = std::string(name.substr(0, slash)), .id = std::string(name.substr(slash + 1))};

  const std::vector<Vendor> all = all_vendors(configs);
  const auto listed = std::ranges::find(all, model.provider, &Vendor::name);
  const Vendor vendor = listed != all.end() ? *listed : Vendor{.name = model.provider};
  const ProviderConfig& config = config_of(vendor, configs);
  const Account account = account_of(vendor, config, environment);
  const bool own_url = !account.url.value.empty();
  if (listed == all.end() && !own_url) {
    std::vector<std::string_view> names(all.size());
    std::ranges::transform(all, names.begin(), &Vendor::name);
    throw BadInput(fmt::format("There is no provider \"{}\". Set {} or add it to config.json, or use one of: {}.",
                               vendor.name, account.url.source, fmt::join(names, ", ")));
  }

  if (!account.has_key() && !own_url && !vendor.url.empty() && vendor.hosting == Hosting::cloud) {
    throw ProviderError(Fault::auth, fmt::format("{} needs a key: run `tenon auth login {}`, or set {}.", model.name(),
                                                 vendor.name, account.key.source));
  }
  check_header(account.key.value, account.key.source);
  model.key = account.key.value;
  model.key_variable = account.key.source;
  model.key_command = account.key_command;

  model.quirks = vendor.quirks;
  choose_endpoint(model, vendor, config, own_url ? account.url : built_in_url(vendor, environment));
  if (vendor.hosting == Hosting::local) {
    model.context = 32'768;
    model.prices = Prices{};
    model.efforts |= only(Effort::none);
    model.idle_timeout = std::chrono::minutes(15);  // Loading a model and reading a prompt on a CPU are silent.
  } else {
    describe_from_catalogue(model);
    if (model.format == &chat_format) model.abilities.pdfs = false;  // Few compatible servers take them.
  }
  apply(config, model);
  return model;
}

std::optional<std::string> default_model(const Environment& environment, const ProviderConfigs& configs) {
  std::vector<std::string> names = suggested_models(environment, configs);
  return names.empty() ? std::nullopt : std::optional(std::move(names.front()));
}

std::vector<std::string> suggested_models(const Environment& environment, const ProviderConfigs& configs) {
  std::vector<std::string> with_key;
  std::vector<std::string> without;
  for (const Vendor& vendor : all_vendors(configs)) {
    const ProviderConfig& config = config_of(vendor, configs);
    const Account account = account_of(vendor, config, environment);
    const bool is_local_and_configured = vendor.hosting != Hosting::cloud && !config.models.empty();
    if (!account.has_key() && account.url.value.empty() && !is_local_and_configured) continue;

    std::vector<std::string>& names = account.has_key() ? with_key : without;
    const auto add = [&](std::string_view id) {
      std::string name = fmt::format("{}/{}", vendor.name, id);
      if (!id.empty() && std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
    };
    for (const auto& [id, settings] : config.models) add(id);
    add(vendor.model);
    std::ranges::for_each(catalogue_ids(vendor.name), add);
  }
  with_key.insert(with_key.end(), without.begin(), without.end());
  return with_key;
}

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
  if (own != nullptr) apply(*own, model);
}

bool sets_context(const Model& model, const ProviderConfigs& configs) {
  const ModelConfig* own = settings_of(model, configs);
  return own != nullptr && own->context;
}

bool is_key_variable(std::string_view name, const ProviderConfigs& configs) {
  return name.ends_with(key_suffix) && std::ranges::any_of(all_vendors(configs), [&](const Vendor& vendor) {
           return std::ranges::count(variables(vendor, key_suffix), name) > 0;
         });
}

Setup setup_of(std::string_view provider, const Environment& environment, const ProviderConfigs& configs) {
  const auto listed = std::ranges::find(vendors(), provider, &Vendor::name);
  const Vendor vendor = listed != vendors().end() ? *listed : Vendor{.name = provider};
  const Account account = account_of(vendor, config_of(vendor, configs), environment);
  Setup setup{.address = account.url.value,
              .address_variable = variables(vendor, url_suffix)[0],
              .key_variable = variables(vendor, key_suffix)[0],
              .key_source = account.has_key() ? account.key.source : ""};
  const std::size_t open = vendor.url.find('{');
  if (open == std::string_view::npos) {
    setup.usual_address = vendor.url;
  } else if (const std::string_view part = vendor.url.substr(open + 1, vendor.url.find('}') - open - 1);
             setup.address.empty() && !cleaned(variable(environment, part)).empty()) {
    setup.address = built_in_url(vendor, environment).value;
  }
  return setup;
}

std::vector<std::string> provider_names(const ProviderConfigs& configs) {
  std::vector<std::string> names;
  for (const Vendor& vendor : all_vendors(configs)) names.emplace_back(vendor.name);
  return names;
}

}  // namespace tenon::providers
