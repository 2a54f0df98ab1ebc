#include "providers/vendors.hpp"

#include <algorithm>

#include <boost/url/parse.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "providers/catalogue.hpp"
#include "providers/errors.hpp"
#include "providers/settings.hpp"

namespace tenon::providers {
namespace {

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
  throw BadInput(setting_name(provider, "format") + " must be anthropic, openai-chat, openai-responses or gemini.");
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
  apply_settings(config, model);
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

bool is_key_variable(std::string_view name, const ProviderConfigs& configs) {
  return name.ends_with(key_suffix) && std::ranges::any_of(all_vendors(configs), [&](const Vendor& vendor) {
           return std::ranges::count(variables_of(vendor, key_suffix), name) > 0;
         });
}

}  // namespace tenon::providers
