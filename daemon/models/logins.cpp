#include "daemon/models/logins.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/models/key_programs.hpp"
#include "protocol/types/text.hpp"

namespace tenon::models {
namespace {

std::string_view without_version(std::string_view address) {
  address = address.substr(0, address.find_last_not_of('/') + 1);
  for (const std::string_view version : {"/v1", "/v1beta"}) {
    if (address.ends_with(version)) address.remove_suffix(version.size());
  }
  return address;
}

std::string place_of(const storage::Credential& credential) { return credential.keyring ? "keyring" : "file"; }

void clear_keyring(const Logins& logins, const std::optional<storage::Credential>& former, method::KeyChange& change) {
  if (!former || !former->keyring) return;
  try {
    keyring_clear(*former->keyring).run(logins.environment, {});
  } catch (const Error& error) {
    change.warnings.push_back(
        fmt::format("The former key is no longer used, but may still be in the keyring: secret-tool {}", error.what()));
  }
}

// The name is not repeated, as it may be a key that was typed in the wrong place.
providers::Setup setup_for_login(const Logins& logins, const std::string& provider) {
  const providers::Setup setup = providers::setup_of(provider, logins.environment, logins.config.providers);
  const std::vector<std::string> names = providers::provider_names(logins.config.providers);
  const bool is_made_up = !setup.address.empty() && provider == lowercase(provider);
  if (!is_made_up && std::ranges::count(names, provider) == 0) {
    throw BadInput(
        fmt::format("there is no such provider. Add it to config.json, or use one of: {}.", fmt::join(names, ", ")));
  }
  if (setup.address.empty() && setup.usual_address.empty()) {
    throw BadInput(fmt::format("a key is stored with its address, and {} has none: set {} first.", provider,
                               setup.address_variable));
  }
  return setup;
}

}  // namespace

bool may_go_there(const storage::Credential& credential, const providers::Setup& setup) {
  return setup.address.empty() ||
         without_version(setup.address) == without_version(credential.address.value_or(setup.usual_address));
}

method::ListKeys::Result Logins::list() const {
  const storage::Credentials stored = storage::read_credentials(home);
  method::ListKeys::Result result{.providers = providers::provider_names(config.providers)};
  for (const auto& [provider, credential] : stored) {
    if (storage::is_of_provider(provider) && std::ranges::count(result.providers, provider) == 0)
      result.providers.push_back(provider);
  }
  for (const std::string& provider : result.providers) {
    const providers::Setup setup = providers::setup_of(provider, environment, config.providers);
    if (!setup.key_source.empty()) {
      result.keys.push_back(
          {provider, setup.key_source, to_utf8(setup.address.empty() ? setup.usual_address : setup.address)});
    }
    const auto found = stored.find(provider);
    if (found == stored.end()) continue;
    method::KeyInfo key{provider, place_of(found->second), found->second.address.value_or(setup.usual_address)};
    if (!may_go_there(found->second, setup)) key.unused = "another address is set";
    if (!setup.key_source.empty()) key.unused = setup.key_source + " comes first";
    result.keys.push_back(std::move(key));
  }
  return result;
}

bool Logins::keep(const std::string& name, std::optional<storage::Credential> credential,
                  method::KeyChange& change) const {
  try {
    if (credential && credential->key->size() <= max_key_size && may_have_keyring(environment)) {
      const std::string entry = random_id();
      keyring_store(entry, name, *credential->key).run(environment, stop);
      credential = {.address = credential->address, .keyring = entry};
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    change.warnings.push_back(fmt::format("The keyring could not be used: secret-tool {}", error.what()));
  }
  const auto former = storage::replace_credential(home, name, credential);
  clear_keyring(*this, former, change);
  if (credential && !credential->keyring) change.file = to_utf8(storage::credentials_file(home));
  return former.has_value();
}

method::KeyChange Logins::log_in(const method::LogIn& request) const {
  const providers::Setup setup = setup_for_login(*this, request.provider);
  storage::read_credentials(home);  // If it is damaged, say so before anything is typed or put in the keyring.
  method::KeyChange change{.address = to_utf8(setup.address.empty() ? setup.usual_address : setup.address)};
  if (!request.key) return change;

  storage::Credential credential;
  if (!setup.address.empty()) credential.address = change.address;
  try {
    credential.key = checked_key(*request.key);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("nothing was stored, as the key {}.", error.what()));
  }
  keep(request.provider, std::move(credential), change);
  if (!setup.key_source.empty())
    change.warnings.push_back(setup.key_source + " is set, and comes before a stored key.");
  return change;
}

method::KeyChange Logins::log_out(const std::string& provider) const {
  method::KeyChange change;
  if (!keep(provider, std::nullopt, change))
    throw NotFound("no key is stored for that provider; `tenon auth list` shows where each comes from");
  if (const auto setup = providers::setup_of(provider, environment, config.providers); !setup.key_source.empty()) {
    change.warnings.push_back(fmt::format("{} still has a key, from {}.", provider, setup.key_source));
  }
  return change;
}

}  // namespace tenon::models
