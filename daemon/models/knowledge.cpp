#include "daemon/models/knowledge.hpp"

#include <fmt/format.h>

#include "daemon/log.hpp"
#include "daemon/models/inquiry.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "providers/listings.hpp"
#include "providers/presence.hpp"
#include "storage/model_facts.hpp"

namespace tenon::models {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

storage::FactsById rows_of(const std::vector<providers::Listed>& models) {
  storage::FactsById rows;
  for (const auto& [id, facts] : models) rows[id] = serialize(to_json(facts));
  return rows;
}

}  // namespace

net::Task<std::map<std::string, int>> Knowledge::refresh(const Caller& caller) {
  net::HttpRequest request{.url = std::string(trim(variable(caller.environment, "TENON_CATALOGUE_URL")))};
  if (request.url.empty()) request.url = "https://models.dev/api.json";
  std::map<std::string, storage::FactsById> sources;
  try {
    const net::HttpResponse response = co_await http_.send(request, caller.environment, caller.stop);
    if (!response.ok()) throw Error(fmt::format("HTTP {}", response.status));
    co_await net::offload([&] {
      for (const auto& [provider, models] : providers::read_catalogue(response.body))
        sources[provider] = rows_of(models);
    });
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format(
        "cannot get the catalogue ({}), so the old one stays. Try again, or set TENON_CATALOGUE_URL to a copy of "
        "models.dev's api.json.",
        error.what()));
  }
  storage::save_facts(database_, sources);
  std::map<std::string, int> counts;
  for (const auto& [provider, rows] : sources) counts[provider] = static_cast<int>(rows.size());
  co_return counts;
}

void Knowledge::keep_list(const providers::Model& account, const std::vector<providers::Listed>& models) {
  storage::save_facts(database_, {{account.base_url, rows_of(models)}});
}

providers::Facts Knowledge::recall(const providers::Model& model) {
  providers::Facts facts;
  for (const std::string* source : {&model.provider, &model.base_url}) {
    const std::optional<std::string> row = storage::find_facts(database_, *source, model.id);
    if (row) overlay(facts, from_json<providers::Facts>(parse_json(*row)));
  }
  return facts;
}

net::Task<providers::Facts> Knowledge::learn(const providers::Model& model, const Caller& caller) {
  if (!providers::runs_models_locally(model.provider)) co_return recall(model);
  const std::string key = model.base_url + ' ' + model.id;
  std::erase_if(recent_, [now = Clock::now()](const auto& each) { return each.second.until < now; });
  if (const auto found = recent_.find(key); found != recent_.end()) co_return found->second.facts;
  try {
    const providers::Facts facts = co_await Inquiry(http_, model, caller, 2s).facts_of(model.id);
    if (facts.context) recent_[key] = {facts, Clock::now() + 10s};
    co_return facts;
  } catch (const providers::ProviderError& error) {
    log::info("cannot learn the window: {}", providers::brief(error, model));  // The turn meets what is really wrong.
  }
  co_return recall(model);
}

}  // namespace tenon::models
