#include "daemon/models/overview.hpp"

#include <fmt/format.h>

#include "protocol/net/side_by_side.hpp"
#include "protocol/types/text.hpp"
#include "providers/listings.hpp"
#include "providers/presence.hpp"
#include "providers/stream.hpp"
#include "providers/tool_modes.hpp"

namespace tenon::models {
namespace {

using namespace std::chrono_literals;
using net::Task;
using providers::Listed;

constexpr std::size_t short_list = 15;  // Of a longer one, only the suggested models are shown unasked.
constexpr std::size_t checks_for_a_provider = 3;

// Empty if there is none.
Task<std::string> default_of(Models& models, const Caller& caller) {
  try {
    co_return co_await models.find_one({caller.environment, caller.config, caller.stop});
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    co_return "";
  }
}

std::string name_of(const Offer& offer, const Listed& model) { return offer.provider + "/" + model.id; }

// Puts the default model first, then the suggested ones, then the others by fitness. Returns how many it moved.
std::size_t put_in_order(Offer& offer, const std::string& usual, std::vector<std::string> suggested) {
  suggested.insert(suggested.begin(), usual);
  auto others = offer.models.begin();
  for (const std::string& name : suggested) {
    const auto found = std::find_if(others, offer.models.end(), [&](const Listed& model) {
      return providers::same_id(name_of(offer, model), name);
    });
    if (found != offer.models.end()) others = std::rotate(others, found, found + 1);
  }
  return others - offer.models.begin();
}

method::ModelInfo describe(Knowledge& knowledge, providers::Model model, const Caller& caller) {
  const providers::Facts facts = knowledge.recall(model);
  providers::refine(model, facts, caller.config.providers);
  method::ModelInfo info{model.name(), model.context};
  if (!facts.context && facts.largest_context && !providers::sets_context(model, caller.config.providers)) {
    info = {.name = model.name(), .largest_context = facts.largest_context};
  }
  if (model.prices) {
    info.input_price = model.prices->input;
    info.output_price = model.prices->output;
  }
  // The built-in table has only models that call tools, and knows which of them reason.
  for (const auto& [has, name] : {std::pair{facts.tools.value_or(model.abilities.reasoning), "tools"},
                                  {model.abilities.reasoning, "reasoning"},
                                  {model.abilities.images, "images"},
                                  {model.abilities.pdfs, "pdfs"}}) {
    if (has) info.abilities.emplace_back(name);
  }
  return info;
}

Task<AssistantMessage> ask_for_a_call(net::HttpClient& http, providers::Model& model, const Caller& caller) {
  model.max_output = std::min<std::int64_t>(model.max_output, 2'048);
  model.effort = providers::Effort::none;
  model.cache = providers::CacheLifetime::off;
  const Prefix prefix{.system = "You are being tested.",
                      .tools = {{"ping", "Answers the test.",
                                 R"({"type":"object","properties":{"word":{"type":"string"}},"required":["word"]})"}}};
  const auto encoder = providers::encoder_in_tool_mode(model, prefix, random_id());
  encoder->add_user({Text{"Call the tool ping with the word \"hello\"."}});
  const std::chrono::seconds time = providers::runs_models_locally(model.provider) ? 5min : 1min;
  const net::TimeLimit deadline(time, caller.stop);
  const providers::OnDelta ignore = [](providers::Channel, std::string_view) {};
  try {
    co_return co_await providers::stream_reply(http, model, caller.environment, encoder->request(), ignore,
                                               deadline.token());
  } catch (const providers::ProviderError& error) {
    throw Error(providers::explain(error, model));
  } catch (const Cancelled&) {
    throw Error(fmt::format("No reply within {} s.", time.count()));
  }
}

Task<method::ModelVerdict> check(Models& models, net::HttpClient& http, std::string name, const Caller& caller) {
  method::ModelVerdict verdict{name};
  const auto start = std::chrono::steady_clock::now();
  try {
    Ready ready = co_await models.resolve(name, caller);
    const AssistantMessage reply = co_await ask_for_a_call(http, ready.model, caller);
    verdict.answers = true;
    verdict.calls_tools =
        std::ranges::any_of(reply.calls, [](const ToolCall& call) { return call.name == "ping" && !call.problem; });
    verdict.cost = providers::cost(ready.model, reply.usage);
  } catch (const Error& error) {
    if (caller.stop.stop_requested()) throw Cancelled();
    verdict.problem = error.what();
  }
  verdict.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  co_return verdict;
}

}  // namespace

Task<method::ListModels::Result> list_models(Models& models, method::ListModels request, const Caller& caller) {
  const std::string usual = co_await default_of(models, caller);
  const std::vector<std::string> suggested = models.suggestions(caller.config, caller.environment);
  const Environment environment = models.as_set_up(caller.config, caller.environment);
  std::vector<std::string> named;
  if (request.provider) named.push_back(*request.provider);

  method::ListModels::Result result;
  const bool only_local = request.provider && is_local(*request.provider, caller.config);
  if (only_local || !request.provider) result.models = models.local().list(only_local, usual, caller);
  const bool only_pages = request.provider && chat_page::is_chat_page(*request.provider);
  if (only_pages) models.chat_pages().list(true, usual, result);
  if (only_local || only_pages) co_return result;
  for (Offer& offer : co_await models.survey(named, caller)) {
    if (offer.problem) result.problems.push_back(*offer.problem);
    if (!offer.problem) result.addresses[offer.provider] = offer.address;
    const std::size_t favourites = put_in_order(offer, usual, suggested);
    if (!request.all && !request.provider && offer.models.size() > short_list) {
      const std::size_t shown = favourites > 0 ? favourites : short_list;
      result.left_out += static_cast<int>(offer.models.size() - shown);
      offer.models.resize(shown);
    }
    for (const Listed& model : offer.models) {
      providers::Model resolved = providers::resolve_model(name_of(offer, model), environment, caller.config.providers);
      result.models.push_back(describe(models.knowledge(), std::move(resolved), caller));
      result.models.back().is_default = providers::same_id(result.models.back().name, usual);
    }
  }
  if (!request.provider) models.chat_pages().list(request.all, usual, result);
  if (result.models.empty() && result.problems.empty())
    result.problems.push_back(fmt::format("No model is set up. {}", how_to_get_a_model));
  co_return result;
}

Task<method::CheckModels::Result> check_models(Models& models, net::HttpClient& http, method::CheckModels request,
                                               const Caller& caller,
                                               std::function<void(const method::ModelVerdict&)> report) {
  method::CheckModels::Result result;
  const auto conclude = [&](const method::ModelVerdict& verdict) { report(result.verdicts.emplace_back(verdict)); };

  std::vector<std::vector<std::string>> queues;  // One for each provider, as a local server loads one model at a time.
  const auto enqueue = [&](const std::string& name) {
    const std::string provider = name.substr(0, name.find('/') + 1);
    auto queue = std::ranges::find_if(queues, [&](const auto& each) { return each[0].starts_with(provider); });
    if (queue == queues.end()) queue = queues.emplace(queue);
    if (std::ranges::count(*queue, name) == 0) queue->push_back(name);
  };
  std::vector<std::string> named;
  for (const std::string& name : request.names) {
    if (name.find('/') == std::string::npos && !is_local(name, caller.config)) {
      named.push_back(name);
    } else {
      enqueue(models.checked_name(name, caller.config, caller.environment));
    }
  }
  if (!named.empty() || request.names.empty()) {
    const std::string usual = co_await default_of(models, caller);
    for (Offer& offer : co_await models.survey(named, caller)) {
      put_in_order(offer, usual, models.suggestions(caller.config, caller.environment));
      const std::size_t most = request.all ? offer.models.size() : named.empty() ? 1 : checks_for_a_provider;
      offer.models.resize(std::min(most, offer.models.size()));
      for (const Listed& model : offer.models) enqueue(name_of(offer, model));
      if (offer.models.empty()) conclude({.model = offer.provider, .problem = offer.problem});
    }
    if (named.empty() && is_local(usual, caller.config)) enqueue(full_local_name(usual));
  }
  if (queues.empty() && result.verdicts.empty()) throw Error(fmt::format("no model is set up. {}", how_to_get_a_model));

  co_await net::side_by_side(queues.size(), queues.size(), [&](std::size_t n) -> Task<> {
    for (const std::string& name : queues[n]) conclude(co_await check(models, http, name, caller));
  });
  co_return result;
}

}  // namespace tenon::models
