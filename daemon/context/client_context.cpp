#include "daemon/context/client_context.hpp"

namespace tenon::context {

net::Task<> ClientContext::add_to(session::Session& /*session*/, UserMessage& /*message*/, agent::CallRules /*rules*/) {
  co_return;
}

net::Task<std::string> ClientContext::pinned(session::Session& /*session*/, agent::CallRules /*rules*/) {
  co_return "";
}

}  // namespace tenon::context
