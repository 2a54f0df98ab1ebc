#pragma once

#include <set>

#include "daemon/models/caller.hpp"
#include "daemon/models/local_download.hpp"
#include "daemon/models/local_table.hpp"
#include "protocol/types/model_methods.hpp"

namespace tenon::models {

struct Ready;

// The provider `local`: downloads models, and keeps a llama-server running while sessions use it.
// Every `name` is one for which is_local holds. All throw BadInput, Error and Cancelled.
class LocalModels {
 public:
  LocalModels(const Home& home, net::HttpClient& http) : home_(home), http_(http) {}

  // Asks before it downloads.
  net::Task<Ready> resolve(std::string name, const Caller& caller);

  // For a user with no other model: one that is here, or the default if they agree to its download.
  net::Task<std::optional<std::string>> offer(const Caller& caller);

  // Whether its file and llama-server are both here.
  bool is_at_hand(const std::string& name, const Caller& caller) const;

  // The downloaded models, or all that are on offer.
  std::vector<method::ModelInfo> list(bool all, const std::string& usual, const Caller& caller) const;

  // Does not ask. Without `on_bytes`, the caller gets a notice now and then.
  net::Task<> pull(std::string name, const Caller& caller, OnBytes on_bytes = {});

  // Deletes a download, whole or not.
  net::Task<> remove(std::string name);

 private:
  struct Running;

  fs::path file_of(const std::string& name, const Caller& caller) const;
  net::Task<bool> pull_if_agreed(const LocalOffer& offer, const Caller& caller);
  std::shared_ptr<Running> start_or_share(const fs::path& program, const fs::path& file, const Caller& caller);
  net::Task<> wait_until_loaded(Running& running, const Caller& caller);

  const Home& home_;
  net::HttpClient& http_;
  std::set<const LocalOffer*> downloading_;
  std::map<std::vector<std::string>, std::weak_ptr<Running>> servers_;  // By their commands.
};

}  // namespace tenon::models
