#pragma once

#include "daemon/agent/call_host.hpp"
#include "protocol/net/async.hpp"

namespace tenon::chat_page {

// Logs the repository map for a task, unless the model has one. With it, a model whose replies are slow can name the
// files that it needs at once. Throws Cancelled.
net::Task<> show_map(session::Session& session, const providers::Model& model, std::string task,
                     agent::CallRules rules);

}  // namespace tenon::chat_page
