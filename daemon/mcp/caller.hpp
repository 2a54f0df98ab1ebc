#pragma once

#include "daemon/mcp/launch.hpp"
#include "protocol/net/async.hpp"

namespace tenon::session {
class Session;
}

namespace tenon::mcp {

// On whose behalf a request is made.
struct Caller {
  std::stop_token stop;
  session::Session* session = nullptr;  // Whose user can be asked. Null if nobody can.
  std::string call;                     // Its id, if it is a tool's.
  std::function<void(std::string)> on_progress;
};

// Puts a server's request for input to the user, and returns the result to send. With `until_done`, one that sends
// them to a page returns when they say that they have finished there.
net::Task<json::value> elicit(const Launch& launch, json::value params, const Caller& caller, bool until_done);

// Shows an address, and opens it if the user wants. False if they decline.
net::Task<bool> offer_page(const Launch& launch, std::string title, std::string why, std::string url,
                           const Caller& caller);

}  // namespace tenon::mcp
