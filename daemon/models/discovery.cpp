// The part of Models that asks which models there are.
#include <ranges>

#include <fmt/format.h>

#include "daemon/models/inquiry.hpp"
#include "daemon/models/models.hpp"
#include "protocol/net/side_by_side.hpp"
#include "protocol/types/text.hpp"
#include "providers/listings.hpp"
#include "providers/presence.hpp"

namespace tenon::models {
namespace {

using namespace std::chrono_literals;
using net::Task;
using providers::Fault, providers::Listed, providers::Presence;

// Best is a model that calls tools, then one that is loaded or at least has a known window, then one made for code.
auto fitness(const Listed& model) {
  return std::tuple(model.facts.tools ? (*model.facts.tools ? 2 : 0) : 1, model.facts.context.has_value(),
                    lowercase(model.id).find("code") != std::string::npos);
}

std::string why_unlisted(const providers::ProviderError& error, const providers::Model& account) {
  if (error.fault != Fault::rejected && error.fault != Fault::unknown_model) return providers::explain(error, account);
  return fmt::format("{} gives no list of models at {}: name them under providers.{}.models in config.json.",
                     account.provider, account.base_url, account.provider);
}

bool has_model(const Offer& offer, std::string_view id) {
  return std::ranges::any_of(offer.models, [&](const Listed& model) { return providers::same_id(model.id, id); });
}

}  // namespace

Task<std::optional<Offer>> Models::offer_of(std::string provider, bool named, const Caller& caller) {
  Offer offer{provider};
  const providers::Model account = co_await reach(provider + "/*", caller);
  const Presence presence =
      providers::presence_of(provider, as_set_up(caller.config, caller.environment), caller.config.providers);
  offer.address = account.base_url;
  if (presence == Presence::possible && !co_await Inquiry(http_, account, caller, 1s).is_there()) {
    if (!named) co_return std::nullopt;
    offer.problem = fmt::format("No {} server answers at {}: start it, or set providers.{}.url in config.json.",
                                provider, account.base_url, provider);
    co_return offer;
  }

  bool in_reach = true;
  try {
    offer.models = co_await Inquiry(http_, account, caller, 5s).list();
    knowledge_.keep_list(account, offer.models);
  } catch (const providers::ProviderError& error) {
    offer.problem = why_unlisted(error, account);
    in_reach = error.fault != Fault::auth && error.fault != Fault::unreachable;
  }
  if (!in_reach) co_return offer;

  std::ranges::sort(offer.models, [](const Listed& a, const Listed& b) {
    return fitness(a) != fitness(b) ? fitness(a) > fitness(b) : a.id < b.id;
  });
  // Lists leave out aliases and deployments, so the user's own word counts too.
  const auto ids = providers::named_ids(provider, caller.config.providers, offer.problem.has_value());
  for (const std::string& id : ids | std::views::reverse) {
    if (!has_model(offer, id)) offer.models.insert(offer.models.begin(), {id});
  }
  if (offer.models.empty() && !offer.problem) {
    offer.problem = provider == "ollama"
                        ? "ollama has no model for chat yet: get one with `tenon models pull ollama/qwen3`."
                        : provider + " lists no model for chat.";
  }
  co_return offer;
}

Task<std::vector<Offer>> Models::survey(std::vector<std::string> names, const Caller& caller) {
  const bool named = !names.empty();
  if (!named)
    names = providers::providers_at_hand(as_set_up(caller.config, caller.environment), caller.config.providers);
  std::vector<std::optional<Offer>> answers(names.size());
  co_await net::side_by_side(names.size(), names.size(), [&](std::size_t n) -> Task<> {
    try {
      answers[n] = co_await offer_of(names[n], named, caller);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      if (named && dynamic_cast<const BadInput*>(&error) != nullptr) throw;
      answers[n] = {.provider = names[n], .problem = error.what()};
    }
  });
  std::vector<Offer> found;
  for (std::optional<Offer>& answer : answers) {
    if (answer) found.push_back(std::move(*answer));
  }
  co_return found;
}

Task<bool> Models::is_served(std::string name, const Caller& caller) {
  const std::string provider = name.substr(0, name.find('/'));
  const Environment environment = as_set_up(caller.config, caller.environment);
  if (providers::presence_of(provider, environment, caller.config.providers) == Presence::absent) co_return false;
  const std::optional<Offer> offer = co_await offer_of(provider, false, caller);
  co_return offer&& has_model(*offer, name.substr(provider.size() + 1));
}

Task<std::optional<std::string>> Models::discover(const Caller& caller, std::string& problem) {
  std::vector<Offer> found = co_await survey({}, caller);
  std::erase_if(found, [](const Offer& offer) { return offer.provider == "azure"; });  // It lists no deployments.
  const auto best = std::ranges::max_element(found, {}, [](const Offer& offer) {
    return std::tuple(!offer.models.empty(), providers::runs_models_locally(offer.provider),
                      fitness(offer.models.empty() ? Listed{} : offer.models[0]));
  });
  if (best == found.end()) co_return std::nullopt;
  if (best->models.empty()) {
    problem = best->problem.value_or("");
    co_return std::nullopt;
  }
  std::string name = best->provider + "/" + best->models[0].id;
  caller.notify(fmt::format("Using {}, found at {}. `tenon models` lists the others.", name, best->address));
  co_return name;
}

}  // namespace tenon::models
