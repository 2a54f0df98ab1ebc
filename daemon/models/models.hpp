#pragma once

#include "daemon/chat_page/chat_pages.hpp"
#include "daemon/config/config.hpp"
#include "daemon/models/caller.hpp"
#include "daemon/models/keys.hpp"
#include "daemon/models/knowledge.hpp"
#include "daemon/models/local_models.hpp"
#include "protocol/net/http.hpp"
#include "storage/store.hpp"

namespace tenon::models {

// A model that can be called now.
struct Ready {
  providers::Model model;
  std::shared_ptr<void> lease;              // Keeps its server running, where tenon started one.
  std::function<std::string()> last_words;  // Of that server. Empty text while it runs.
};

// What a provider has, the fittest for coding first.
struct Offer {
  std::string provider;
  std::string address;
  std::vector<providers::Listed> models;
  std::optional<std::string> problem;  // There is one if there are no models.
};

inline constexpr std::string_view how_to_get_a_model =
    "Run `tenon auth login`, export a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY,\n"
    "or start Ollama, LM Studio or llama.cpp's server, which tenon finds by itself.";

// From a model's name to its address, key, limits and prices, wherever they are kept.
class Models {
 public:
  Models(const Home& home, storage::Store& store, net::HttpClient& http) : home_(home), store_(store), http_(http) {}

  // Throws BadInput for a wrong name, ProviderError{auth} for a missing key, Error and Cancelled.
  net::Task<Ready> resolve(std::string name, const Caller& caller);

  // The same, but only the address and the key: it asks and starts no server.
  net::Task<providers::Model> reach(std::string name, const Caller& caller);

  // Asks these providers side by side, or with no names all that are set up or found running.
  net::Task<std::vector<Offer>> survey(std::vector<std::string> names, const Caller& caller);

  // For a session that has no model. Throws Error, saying in two lines how to get one.
  net::Task<std::string> find_one(const Caller& caller);

  // The user chose this model, and it answered.
  void remember(const std::string& name);

  // These answer at once, from what is known without asking any server.
  std::string checked_name(const std::string& name, const config::Config& config,
                           const Environment& environment);  // Throws BadInput.
  std::optional<std::string> usual(const config::Config& config, const Environment& environment);
  std::vector<std::string> suggestions(const config::Config& config, const Environment& environment);

  // The environment by which to judge which providers are set up. Make no request with it.
  Environment as_set_up(const config::Config& config, const Environment& environment) const;

  Knowledge& knowledge() { return knowledge_; }
  LocalModels& local() { return local_; }
  const chat_page::ChatPages& chat_pages() const { return chat_pages_; }
  Keys& keys() { return keys_; }

 private:
  const std::string& last_used();
  bool last_ran_locally();

  // Nothing for a server that was only looked for, and is not there.
  net::Task<std::optional<Offer>> offer_of(std::string provider, bool named, const Caller& caller);
  net::Task<bool> is_served(std::string name, const Caller& caller);
  // If a provider is at hand but has no model, `problem` says why.
  net::Task<std::optional<std::string>> discover(const Caller& caller, std::string& problem);

  const Home& home_;
  Keys keys_{home_};
  storage::Store& store_;
  net::HttpClient& http_;
  LocalModels local_{home_, http_};
  chat_page::ChatPages chat_pages_{home_};
  Knowledge knowledge_{store_.database(), http_};
  std::optional<std::string> last_used_;  // Once read.
};

}  // namespace tenon::models
