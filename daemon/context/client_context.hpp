#pragma once

#include "daemon/agent/call_host.hpp"
#include "protocol/net/async.hpp"

namespace tenon::context {

class Editors;

// What clients add to a conversation beside their messages: mentioned and pinned files, and the state of editors.
class ClientContext {
 public:
  ClientContext();

  // Before a message is logged, whether it starts a turn or steers one. Logs notes, and may add media to the message.
  net::Task<> add_to(session::Session& session, UserMessage& message, agent::CallRules rules);

  // The pinned files as they are now, for a compaction to hand over. Empty if there are none.
  net::Task<std::string> pinned(session::Session& session, agent::CallRules rules);

  const std::shared_ptr<Editors> editors;
};

}  // namespace tenon::context
