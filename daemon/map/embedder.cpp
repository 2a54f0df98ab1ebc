#include "daemon/map/embedder.hpp"

#include <set>

#include <fmt/format.h>

#include "daemon/config/layers.hpp"
#include "daemon/models/models.hpp"
#include "protocol/net/blocking.hpp"
#include "protocol/types/text.hpp"
#include "providers/errors.hpp"
#include "providers/formats/formats.hpp"
#include "providers/listings.hpp"
#include "tools/map/tags.hpp"

namespace tenon::map {

// Of one request. A failure is a value, so that no exception passes between threads.
struct Embedder::Answer {
  std::string body;
  std::string address;
  std::string problem;
  bool may_be_too_long = false;
};

namespace {

using namespace std::chrono_literals;
using providers::Fault, providers::ProviderError;

constexpr std::string_view sample_sentence = "A mortise and a tenon join two pieces of wood.";
constexpr std::size_t shortest_input = 200;
constexpr int tries_for_code = 5;

// tenon's own llama-server for it is apart from the one for chat. An input must fit one batch there.
config::Config for_embedding(config::Config config) {
  config::Local local = config.local.value_or(config::Local{});
  local.arguments = {"--embeddings", "--batch-size", "2048", "--ubatch-size", "2048"};
  local.context = 2048;
  config.local = std::move(local);
  return config;
}

net::Task<models::Ready> ready_model(models::Models& models, const std::string& name, const models::Caller& caller) {
  if (models::is_local(name, caller.config)) {
    if (!name.ends_with(".gguf")) throw BadInput("embeddings.model must name a file, as local//path/model.gguf does.");
    co_return co_await models.resolve(name, caller);
  }
  models::Ready ready{co_await models.reach(name, caller)};
  if (ready.model.format != &providers::chat_format && ready.model.format != &providers::responses_format) {
    throw BadInput(fmt::format("{} has no embeddings of OpenAI's or Ollama's kind: choose another embeddings.model.",
                               ready.model.provider));
  }
  co_return ready;
}

std::string embeddings_url(const providers::Model& model) {
  const std::string& url = model.base_url;
  if (model.provider != "ollama") return url + "/embeddings";
  return (url.ends_with("/v1") ? url.substr(0, url.rfind('/')) : url) + "/api/embed";
}

// Throws ProviderError.
net::Task<std::string> post_until_taken(const net::HttpRequest& request, const models::Caller& caller, int tries) {
  static auto* const http = new net::HttpClient;  // Never destroyed, as the loop ends before statics do.
  for (std::chrono::milliseconds pause = 1s;; pause *= 2) {
    net::HttpResponse response;
    try {
      response = co_await http->send(request, caller.environment, caller.stop);
    } catch (const net::NetworkError& error) {
      throw ProviderError(Fault::unreachable, error.what());
    }
    if (response.ok()) co_return std::move(response.body);
    const ProviderError error = providers::classify(response.status, response.headers, response.body);
    const std::chrono::milliseconds wait = error.retry_after.value_or(pause);
    // llama.cpp answers an input that is too long with 500.
    if (--tries == 0 || error.fault != Fault::transient || error.status == 500 || wait > 1min)
      throw ProviderError(error);
    co_await net::sleep(wait, caller.stop);
  }
}

}  // namespace

Embedder::Embedder(models::Models& models, Account account)
    : models_(models),
      account_(std::move(account)),
      settings_(account_.config.embeddings.value_or(config::Embeddings{})),
      prefixes_(prefixes_of(settings_)) {
  account_.config = for_embedding(std::move(account_.config));
}

bool Embedder::is_chosen(const config::Config& config) {
  return config.embeddings && !config.embeddings->model.value_or("").empty();
}

bool Embedder::is_current() const {
  return account_.config.sources && config::are_current(*account_.config.sources, account_.environment);
}

std::int64_t Embedder::space() const {
  return tools::hash_name(fmt::format("{}\n{}\n{}", name(), settings_.dimensions.value_or(0), prefixes_.text));
}

Embedder::Answer Embedder::send(std::span<const std::string> inputs, int tries, const std::stop_token& stop) const {
  json::object body{{"input", json::array(inputs.begin(), inputs.end())}};
  if (settings_.dimensions) body["dimensions"] = *settings_.dimensions;
  const auto exchange = [](const Embedder& self, json::object& body, int tries,
                           std::stop_token stop) -> net::Task<Answer> {
    const Account& account = self.account_;
    const models::Caller caller{
        .environment = account.environment, .config = account.config, .stop = stop, .project = account.project};
    const std::string name = self.name();
    models::Ready ready;
    Answer answer;
    try {
      ready = co_await ready_model(self.models_, name, caller);
      answer.address = ready.model.base_url;
      body["model"] = ready.model.id;
      const std::string text = serialize(body);
      const net::HttpRequest request{.method = "POST",
                                     .url = embeddings_url(ready.model),
                                     .headers = providers::listing_headers(ready.model),
                                     .body = {text},
                                     .patience = tries > 1 ? 300s : 30s};
      answer.body = co_await post_until_taken(request, caller, tries);
    } catch (const ProviderError& error) {
      answer.problem = ready.model.id.empty() ? error.what() : providers::explain(error, ready.model);
      answer.may_be_too_long = error.fault != Fault::unknown_model && error.fault != Fault::auth &&
                               error.fault != Fault::quota && std::set{400, 413, 422, 500}.contains(error.status);
    } catch (const std::exception& error) {
      answer.problem = error.what();
    }
    co_return answer;
  };
  Answer answer = net::wait_for(exchange(*this, body, tries, stop));
  if (stop.stop_requested()) throw Cancelled();
  return answer;
}

// Servers differ in how many inputs they take and how long each may be, and say so only by refusing.
std::vector<Vector> Embedder::embed_inputs(std::span<const std::string> inputs, int tries, const std::stop_token& stop,
                                           std::string& address) const {
  const Answer answer = send(inputs, tries, stop);
  address = answer.address;
  if (answer.may_be_too_long && inputs.size() > 1) {
    std::vector<Vector> all = embed_inputs(inputs.first(inputs.size() / 2), tries, stop, address);
    std::ranges::move(embed_inputs(inputs.subspan(all.size()), tries, stop, address), std::back_inserter(all));
    return all;
  }
  if (answer.may_be_too_long && inputs[0].size() > shortest_input) {
    const std::string shorter(head(inputs[0], inputs[0].size() * 2 / 3));
    return embed_inputs({&shorter, 1}, tries, stop, address);
  }
  if (answer.may_be_too_long && tries == tries_for_code) {
    probe("", stop);  // Throws unless the fault is with this text.
    return {Vector()};
  }
  if (!answer.problem.empty()) throw Error(account_.secrets.hidden(to_utf8(answer.problem)));
  try {
    return vectors_in(answer.body, inputs.size());
  } catch (const Error& error) {
    throw Error(fmt::format("The answer of {} is of no use ({}): is it an embedding model?", name(), error.what()));
  }
}

Embedder::Probe Embedder::probe(std::string_view question, const std::stop_token& stop) const {
  std::vector<std::string> inputs{std::string(sample_sentence)};
  if (!question.empty()) inputs.push_back(prefixes_.query + account_.secrets.hidden(std::string(question)));
  std::string address;
  const std::vector<Vector> vectors = embed_inputs(inputs, 1, stop, address);
  return {vectors.front(), vectors.back(), std::move(address)};
}

std::vector<Vector> Embedder::embed(std::span<const std::string> texts, const std::stop_token& stop) const {
  std::vector<std::string> inputs;
  for (const std::string& text : texts) inputs.push_back(prefixes_.text + account_.secrets.hidden(text));
  std::string address;
  return embed_inputs(inputs, tries_for_code, stop, address);
}

}  // namespace tenon::map
