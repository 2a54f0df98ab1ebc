// Which models a user has, and which of them work.
#pragma once

#include "daemon/models/models.hpp"
#include "protocol/types/model_methods.hpp"

namespace tenon::models {

net::Task<method::ListModels::Result> list_models(Models& models, method::ListModels request, const Caller& caller);

// Sends each model one tiny request that asks for a tool call.
net::Task<method::CheckModels::Result> check_models(Models& models, net::HttpClient& http, method::CheckModels request,
                                                    const Caller& caller,
                                                    std::function<void(const method::ModelVerdict&)> report);

}  // namespace tenon::models
