#include "providers/accounts.hpp"

#include "providers/settings.hpp"

namespace tenon::providers {

Setup setup_of(std::string_view provider, const Environment& environment, const ProviderConfigs& configs) {
  const Vendor vendor = vendor_named(provider);
  const Account account = account_of(vendor, config_of(vendor, configs), environment);
  Setup setup{.address = account.url.value,
              .address_variable = variables_of(vendor, url_suffix)[0],
              .key_variable = variables_of(vendor, key_suffix)[0],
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
