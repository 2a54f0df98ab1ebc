#include "daemon/models/inquiry.hpp"

#include <fmt/format.h>

#include "protocol/net/side_by_side.hpp"
#include "providers/listings.hpp"

namespace tenon::models {
namespace {

using net::Task;
using providers::Fault, providers::Listed, providers::ProviderError;

constexpr int max_pages = 50;

// Null if it is not JSON.
Task<json::value> parsed(std::string text) {
  const auto parse = [&] {
    try {
      return parse_json(text);
    } catch (const BadInput&) {
      return json::value();
    }
  };
  if (text.size() < 32'768) co_return parse();
  co_return co_await net::offload(parse);
}

}  // namespace

std::string Inquiry::root() const {
  const std::string& url = account_.base_url;
  return url.ends_with("/v1") ? url.substr(0, url.rfind('/')) : url;
}

std::string Inquiry::list_url() const {
  if (account_.provider == "ollama") return root() + "/api/tags";
  if (account_.provider == "lmstudio") return root() + "/api/v0/models";
  return account_.base_url + "/models";
}

Task<net::HttpResponse> Inquiry::exchange(net::HttpRequest& request, std::chrono::seconds time) {
  const net::TimeLimit deadline(time, caller_.stop);
  try {
    co_return co_await http_.send(request, caller_.environment, deadline.token());
  } catch (const net::NetworkError& error) {
    throw ProviderError(Fault::unreachable, error.what());
  } catch (const Cancelled&) {
    if (caller_.stop.stop_requested()) throw;
    throw ProviderError(Fault::unreachable, fmt::format("no answer within {} s", time.count()));
  }
}

Task<net::HttpResponse> Inquiry::send(net::HttpRequest request) {
  if (request.url.starts_with('/')) request.url.insert(0, root());
  request.headers = providers::listing_headers(account_);
  net::HttpResponse response = co_await exchange(request, time_);
  if (!response.ok()) throw providers::classify(response.status, response.headers, response.body);
  co_return response;
}

// For details that not every version of a server gives: a refusal is null.
Task<json::value> Inquiry::ask(std::string path, json::object body) {
  const std::string text = serialize(body);
  net::HttpRequest request{.url = std::move(path), .patience = time_};
  if (!body.empty()) {
    request.method = "POST";
    request.body = {text};
  }
  try {
    co_return co_await parsed((co_await send(std::move(request))).body);
  } catch (const ProviderError&) {
    co_return json::value();
  }
}

Task<bool> Inquiry::is_there() {
  net::HttpRequest request{.url = list_url()};
  try {
    net::HttpResponse response = co_await exchange(request, time_);
    const json::value page = co_await parsed(std::move(response.body));
    co_return providers::is_answer_of(account_.provider, response.headers, Peek(page));
  } catch (const ProviderError&) {
    co_return false;
  }
}

Task<std::vector<Listed>> Inquiry::pages(std::string url) {
  std::vector<Listed> models;
  std::string query;
  for (int count = 0; count < max_pages; ++count) {
    const json::value body =
        co_await parsed((co_await send({.url = query.empty() ? url : fmt::format("{}?{}", url, query)})).body);
    std::optional<providers::ListPage> page = providers::read_list(Peek(body));
    if (!page) throw ProviderError(Fault::rejected, "the answer is no list of models");
    if (count > 0 && page->next == query) break;  // A gateway that ignores paging.
    std::ranges::move(page->models, std::back_inserter(models));
    query = std::move(page->next);
    if (query.empty()) break;
  }
  co_return models;
}

Task<std::vector<Listed>> Inquiry::names() {
  const std::string standard = account_.base_url + "/models";
  try {
    co_return co_await pages(list_url());
  } catch (const ProviderError& error) {
    if (list_url() == standard || error.fault == Fault::unreachable) throw;
  }
  co_return co_await pages(standard);  // A proxy may pass on nothing but /v1.
}

Task<> Inquiry::add_loaded_windows(std::vector<Listed>& models) {
  const json::value running = co_await ask("/api/ps");
  const auto loaded = providers::read_list(Peek(running)).value_or(providers::ListPage{}).models;
  for (Listed& model : models) {
    const auto found = std::ranges::find(loaded, model.id, &Listed::id);
    if (found != loaded.end() && found->facts.context) model.facts.context = found->facts.context;
  }
}

Task<> Inquiry::add_details(std::vector<Listed>& models) {
  if (account_.provider == "llama.cpp" && models.size() == 1) {
    const json::value props = co_await ask("/props");
    providers::read_llama_props(Peek(props), models[0].facts);
  }
  if (account_.provider != "ollama") co_return;
  co_await net::side_by_side(models.size(), 8, [&](std::size_t n) -> Task<> {
    const json::value shown = co_await ask("/api/show", {{"model", models[n].id}});
    if (shown.is_null()) co_return;
    const auto facts = providers::read_ollama_model(Peek(shown));
    models[n] = facts ? Listed{models[n].id, *facts} : Listed{};
  });
  std::erase_if(models, [](const Listed& model) { return model.id.empty(); });
  co_await add_loaded_windows(models);
}

Task<std::vector<Listed>> Inquiry::list() {
  std::vector<Listed> models = co_await names();
  co_await add_details(models);
  co_return models;
}

Task<providers::Facts> Inquiry::facts_of(std::string id) {
  std::vector<Listed> models = co_await names();
  if (account_.provider != "llama.cpp" || models.size() != 1) {  // It answers to any name with its one model.
    std::erase_if(models, [&](const Listed& model) { return !providers::same_id(model.id, id); });
  }
  co_await add_details(models);
  if (models.empty()) co_return providers::Facts{};
  if (account_.provider == "ollama" && !models[0].facts.context) {
    co_await Inquiry(http_, account_, caller_, account_.idle_timeout).ask("/api/generate", {{"model", id}});
    co_await add_loaded_windows(models);
  }
  co_return models[0].facts;
}

}  // namespace tenon::models
