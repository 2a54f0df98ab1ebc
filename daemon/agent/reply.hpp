#pragma once

#include "daemon/agent/briefing.hpp"
#include "protocol/net/http.hpp"

namespace tenon::agent {

// Streams the model's next reply to the session's clients and logs it, trying again where that can help.
// Throws Cancelled, or Error with one sentence for the user.
net::Task<AssistantMessage> get_reply(session::Session& session, Briefing& briefing, net::HttpClient& http);

}  // namespace tenon::agent
