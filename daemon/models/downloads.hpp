// Getting and removing the models of providers that keep them on the user's machine.
#pragma once

#include "daemon/models/models.hpp"
#include "protocol/types/model_methods.hpp"

namespace tenon::models {

using OnProgress = std::function<void(const method::PullProgress&)>;

// Both throw BadInput for a provider that has nothing to download.
net::Task<> pull_model(Models& models, net::HttpClient& http, std::string name, const Caller& caller,
                       OnProgress on_progress);
net::Task<> remove_model(Models& models, net::HttpClient& http, std::string name, const Caller& caller);

}  // namespace tenon::models
