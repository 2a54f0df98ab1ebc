#include "daemon/models/keys.hpp"

#include <fmt/format.h>

#include "daemon/fetch/search_engines.hpp"
#include "daemon/models/logins.hpp"
#include "daemon/session/secrets.hpp"
#include "protocol/types/text.hpp"
#include "providers/errors.hpp"

namespace tenon::models {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::minutes key_lifetime{5};
constexpr std::size_t max_fetched = 32;

// A damaged file is reported when a key is needed from it.
storage::Credentials readable_credentials(const Home& home) {
  try {
    return storage::read_credentials(home);
  } catch (const Error&) {
    return {};
  }
}

void stand_in(Environment& environment, const storage::Credential& credential, const providers::Setup& setup) {
  environment[setup.key_variable] = "stored";
  if (credential.address && setup.address.empty()) environment[setup.address_variable] = *credential.address;
}

}  // namespace

net::Task<providers::Model> Keys::resolve(std::string name, const Caller& caller) {
  const providers::ProviderConfigs& configs = caller.config.providers;
  const std::string provider(trim(name.substr(0, name.find('/'))));
  const providers::Setup setup = providers::setup_of(provider, caller.environment, configs);
  auto stored =
      (setup.key_source.empty() ? storage::read_credentials(home_) : storage::Credentials{}).extract(provider);
  if (stored && !may_go_there(stored.mapped(), setup)) {
    caller.notify(fmt::format("The stored key of {} is not used, as it came with another address: {}.", provider,
                              stored.mapped().address.value_or(setup.usual_address)));
    stored = {};
  }

  if (!stored) {
    providers::Model model = providers::resolve_model(name, caller.environment, configs);
    if (!model.key_command.empty()) {
      model.key = co_await fetch({{"/bin/sh", "-c", model.key_command}}, model.key_variable,
                                 "It must print the key alone, and has no terminal.", caller);
    }
    co_return model;
  }

  const storage::Credential& credential = stored.mapped();
  Environment environment = caller.environment;
  stand_in(environment, credential, setup);
  if (credential.key) environment[setup.key_variable] = *credential.key;
  providers::Model model = providers::resolve_model(name, environment, configs);
  model.key_variable = fmt::format("the key that `tenon auth login {}` stored", provider);
  if (!credential.key) {
    model.key = co_await fetch(keyring_lookup(credential.keyring.value_or("")),
                               fmt::format("The keyring did not give the key of {}: secret-tool", provider),
                               "Unlock it, or run `tenon auth login` again.", caller);
  }
  co_return model;
}

net::Task<std::string> Keys::fetch(KeyProgram program, std::string name, std::string_view remedy,
                                   const Caller& caller) {
  const std::string source =
      fingerprint(serialize(json::array{to_json(program.arguments), to_json(caller.environment)}));
  const auto found = std::ranges::find(fetched_, source, &Fetched::source);
  if (found != fetched_.end() && found->until > Clock::now()) co_return found->key;

  std::string problem;
  try {
    std::string key = checked_key(co_await net::offload([&] { return program.run(caller.environment, caller.stop); }));
    fetched_.push_front({source, key, Clock::now() + key_lifetime});
    if (fetched_.size() > max_fetched) fetched_.pop_back();
    co_return key;
  } catch (const Cancelled&) {
    throw;
  } catch (const BadInput& error) {
    problem = fmt::format("gave output that {}", error.what());
  } catch (const Error& error) {
    problem = error.what();
  }
  session::Secrets secrets;
  secrets.add(known(caller.config, caller.environment));
  if (problem.ends_with('.')) problem.pop_back();
  throw providers::ProviderError(providers::Fault::auth,
                                 secrets.hidden(fmt::format("{} {}. {}", name, problem, remedy)));
}

Environment Keys::with_stand_ins(const config::Config& config, const Environment& environment) const {
  Environment completed = environment;
  for (const auto& [provider, credential] : readable_credentials(home_)) {
    if (!storage::is_of_provider(provider)) continue;
    const providers::Setup setup = providers::setup_of(provider, environment, config.providers);
    if (setup.key_source.empty() && may_go_there(credential, setup)) stand_in(completed, credential, setup);
  }
  return completed;
}

bool Keys::forget(std::string_view key) {
  for (Fetched& each : fetched_) {
    if (each.key == key) each.until = {};
  }
  return std::ranges::count(fetched_, key, &Fetched::key) > 0;
}

std::vector<std::string> Keys::known(const config::Config& config, const Environment& environment) const {
  std::vector<std::string> keys = fetch::search_keys(config, environment);
  for (const auto& [name, value] : environment) {
    if (providers::is_key_variable(name, config.providers)) keys.push_back(value);
  }
  for (const auto& [name, provider] : config.providers) {
    keys.push_back(provider.key.value_or(""));
    std::ranges::move(providers::header_keys(provider.headers), std::back_inserter(keys));
  }
  for (const auto& [provider, credential] : readable_credentials(home_))
    std::ranges::move(storage::secrets_of(provider, credential), std::back_inserter(keys));
  for (const Fetched& each : fetched_) keys.push_back(each.key);
  return keys;
}

}  // namespace tenon::models
