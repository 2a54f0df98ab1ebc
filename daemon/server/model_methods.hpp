#pragma once

#include "daemon/models/models.hpp"
#include "daemon/server/router.hpp"
#include "protocol/types/model_methods.hpp"

namespace tenon::server {

// The methods that list, check and download models.
class ModelMethods {
 public:
  ModelMethods(Router& router, const Home& home, storage::Store& store, models::Models& models, net::HttpClient& http);

 private:
  void list(Peer& peer, const method::ListModels& params, const Reply& reply);
  void refresh(Peer& peer, const method::RefreshModels& params, const Reply& reply);
  void check(Peer& peer, const method::CheckModels& params, const Reply& reply);
  void pull(Peer& peer, const method::PullModel& params, const Reply& reply);
  void remove(Peer& peer, const method::RemoveModel& params, const Reply& reply);

  // Answers with what `work` gives for the peer's environment and the user's settings.
  void answer(const Peer& peer, const Reply& reply, std::function<net::Task<json::value>(const models::Caller&)> work);

  const Home& home_;
  storage::Store& store_;
  models::Models& models_;
  net::HttpClient& http_;
};

}  // namespace tenon::server
