#pragma once

#include "daemon/gateway/ledger.hpp"
#include "daemon/gateway/setup.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/session/session.hpp"
#include "protocol/net/async.hpp"

namespace tenon::gateway {

using SessionPtr = std::shared_ptr<session::Session>;

// One way in that is open. It makes prompts of what comes in, for ordinary sessions with the channel's rights.
class Channel {
 public:
  // Throws Error if it is not set up.
  Channel(const server::Parts& parts, std::string name, const config::Channel& settings,
          std::shared_ptr<const session::Origin> origin);

  // Reads the settings anew. Each message starts with this, so that a right which was taken away is gone at once.
  // Throws Error, and Cancelled once the channel is closing.
  net::Task<> refresh();
  const config::Channel& settings() const { return terms_.settings; }

  SessionPtr session_of(std::string_view chat) const;  // Null unless it has one in the channel's folder.
  SessionPtr new_session() const;
  void release(SessionPtr& session) const;
  bool is_full() const;  // Too many of its sessions are at work to start another.

  // Both throw Error. The second stores the prompt, and notes the delivery as heard: both or neither.
  void submit(const SessionPtr& session, session::Prompt prompt) const;
  void submit_once(const SessionPtr& session, session::Prompt prompt, std::string_view delivery) const;
  // Lets the stored prompts go on that a restart has left in the queue.
  void take_up(const SessionPtr& session, const session::Sender& sender) const;

  void report(const std::exception& error);  // To the log and the status.

  const server::Parts parts;
  const std::string name;
  const Kind& kind;
  const std::vector<std::string> tokens;
  const std::shared_ptr<const session::Origin> origin;
  const Ledger ledger;
  session::Secrets secrets;
  std::stop_source closing;

  std::string state = "ready";  // As in method::ChannelStatus, as are the next.
  std::string problem;
  std::optional<std::string> stranger;

 private:
  void give_rights(session::Prompt& prompt) const;
  void prepare(session::Prompt& prompt, session::Session& session) const;
  std::string key_of(const session::Prompt& prompt) const { return "gateway " + name + ' ' + prompt.message.id; }

  Terms terms_;
  std::vector<std::string> keys_;
};

}  // namespace tenon::gateway
