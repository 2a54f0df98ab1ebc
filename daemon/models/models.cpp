#include "daemon/models/models.hpp"

#include <fmt/format.h>

#include "providers/errors.hpp"
#include "providers/presence.hpp"
#include "storage/model_facts.hpp"

namespace tenon::models {

net::Task<Ready> Models::resolve(std::string name, const Caller& caller) {
  if (is_local(name, caller.config)) co_return co_await local_.resolve(std::move(name), caller);
  if (chat_page::is_chat_page(name)) co_return Ready{chat_pages_.resolve(name, caller)};
  Ready ready{co_await reach(std::move(name), caller)};
  const providers::Facts facts = co_await knowledge_.learn(ready.model, caller);
  providers::refine(ready.model, facts, caller.config.providers);
  co_return ready;
}

net::Task<providers::Model> Models::reach(std::string name, const Caller& caller) {
  if (chat_page::is_chat_page(name))
    throw BadInput(fmt::format("{} is a chat page, which serves only sessions that you start yourself.", name));
  return keys_.resolve(std::move(name), caller);
}

Environment Models::as_set_up(const config::Config& config, const Environment& environment) const {
  return keys_.with_stand_ins(config, environment);
}

net::Task<std::string> Models::find_one(const Caller& caller) {
  if (const auto name = usual(caller.config, caller.environment)) co_return *name;
  if (const std::string last = last_used(); last_ran_locally()) {
    if (co_await is_served(last, caller)) co_return last;
    const auto other = providers::default_model(as_set_up(caller.config, caller.environment), caller.config.providers);
    if (other) {
      caller.notify(fmt::format("Using {}, as {} is not being served.", *other, last));
      co_return *other;
    }
  }
  std::string problem;
  if (const auto name = co_await discover(caller, problem)) co_return *name;
  if (const auto name = co_await local_.offer(caller)) co_return *name;
  throw Error(problem.empty() ? fmt::format("no model is set up. {}", how_to_get_a_model)
                              : fmt::format("no model is set up.\n{}", problem));
}

void Models::remember(const std::string& name) {
  if (name == last_used()) return;
  storage::save_last_model(store_.database(), name);
  last_used_ = name;
}

const std::string& Models::last_used() {
  if (!last_used_) last_used_ = storage::last_model(store_.database());
  return *last_used_;
}

// Whether it is still there, only its server can say.
bool Models::last_ran_locally() {
  const std::string_view provider = std::string_view(last_used()).substr(0, last_used().find('/'));
  return providers::runs_models_locally(provider) || provider == "omniroute";
}

std::string Models::checked_name(const std::string& name, const config::Config& config,
                                 const Environment& environment) {
  if (is_local(name, config)) return full_local_name(name);
  if (chat_page::is_chat_page(name)) return chat_pages_.checked_name(name);
  try {
    return providers::resolve_model(name, as_set_up(config, environment), config.providers).name();
  } catch (const providers::ProviderError&) {
    return name;  // The name is good. Its key is looked for when a turn starts.
  }
}

std::optional<std::string> Models::usual(const config::Config& config, const Environment& environment) {
  if (config.model) return config.model;
  if (last_ran_locally()) return std::nullopt;
  const Environment set_up = as_set_up(config, environment);
  const std::string& last = last_used();
  if (chat_page::is_chat_page(last) && chat_pages_.has(last)) return last;
  if (is_local(last, config) && local_.is_at_hand(last, {environment, config})) return last;
  const bool usable = !last.empty() && providers::presence_of(last.substr(0, last.find('/')), set_up,
                                                              config.providers) == providers::Presence::set_up;
  return usable ? last : providers::default_model(set_up, config.providers);
}

std::vector<std::string> Models::suggestions(const config::Config& config, const Environment& environment) {
  return providers::suggested_models(as_set_up(config, environment), config.providers);
}

}  // namespace tenon::models
