// Clients of OpenAI's API send a request again when its answer is lost, and here a request can run commands.
#pragma once

#include "daemon/gateway/channel.hpp"
#include "protocol/net/http_server.hpp"

namespace tenon::gateway {

// What a request says of itself. With a key, it is the same as any other that has this key and this body.
enum class Attempt : std::uint8_t { unknown, first, retry, keyed };
Attempt attempt_of(const net::Visit& visit);

// What a session's log has of the last request with the same mark.
struct EarlierRun {
  bool has_reply() const;
  bool forbids(Attempt attempt) const;  // To run it again.

  std::string session;
  std::string message;
  std::string text;
  std::optional<TurnEnd> end;
  bool may_have_changed = false;
  bool is_recent = false;
  bool is_last = true;  // Of its session's turns.
};
std::optional<EarlierRun> earlier_run(const Channel& channel, const std::string& mark);

}  // namespace tenon::gateway
