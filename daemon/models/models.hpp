#pragma once

#include "daemon/config/config.hpp"
#include "daemon/models/caller.hpp"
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

// From a model's name to its address, key, limits and prices, wherever they are kept.
class Models {
 public:
  Models(const Home& home, storage::Store& store, net::HttpClient& http) : home_(home), store_(store), http_(http) {}

  // Throws BadInput for a wrong name, ProviderError{auth} for a missing key, Error and Cancelled.
  net::Task<Ready> resolve(std::string name, const Caller& caller);

  // For a session that has no model. Throws Error, saying in two lines how to get one.
  net::Task<std::string> find_one(const Caller& caller);

  // The user chose this model, and it answered.
  void remember(const std::string& name);

  // These answer at once, from what is known without asking any server.
  std::string checked_name(const std::string& name, const config::Config& config);  // Throws BadInput.
  std::optional<std::string> usual(const config::Config& config, const Environment& environment);
  std::vector<std::string> suggestions(const config::Config& config, const Environment& environment);

 private:
  const Home& home_;
  storage::Store& store_;
  net::HttpClient& http_;
  LocalModels local_{home_, http_};
};

}  // namespace tenon::models
