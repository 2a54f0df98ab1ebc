#pragma once

#include "daemon/models/caller.hpp"
#include "protocol/net/http.hpp"
#include "providers/facts.hpp"
#include "storage/database.hpp"

namespace tenon::models {

// What tenon has learnt of models: from models.dev, and from the providers' own lists, which count for more.
class Knowledge {
 public:
  Knowledge(storage::Database& database, net::HttpClient& http) : database_(database), http_(http) {}

  // Downloads the catalogue, and returns how many models each provider has. If it throws, nothing has changed.
  net::Task<std::map<std::string, int>> refresh(const Caller& caller);

  void keep_list(const providers::Model& account, const std::vector<providers::Listed>& models);

  // From the store alone.
  providers::Facts recall(const providers::Model& model);

  // Also asks a local server, whose window is a setting that may have changed. It never asks a hosted provider.
  net::Task<providers::Facts> learn(const providers::Model& model, const Caller& caller);

 private:
  struct Recent {
    providers::Facts facts;
    std::chrono::steady_clock::time_point until;
  };

  storage::Database& database_;
  net::HttpClient& http_;
  std::map<std::string, Recent> recent_;  // By address and id.
};

}  // namespace tenon::models
