#pragma once

#include <deque>

#include "daemon/mcp/caller.hpp"
#include "daemon/mcp/transport.hpp"
#include "protocol/net/bell.hpp"

namespace tenon::mcp {

inline constexpr std::string_view stateless_revision = "2026-07-28";

// Requests and their answers on one transport, in whichever revision the server speaks.
// Its coroutines throw Error, RpcError for the server's own, and Cancelled.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Launch launch, std::shared_ptr<Transport> transport)
      : launch_(std::move(launch)), transport_(std::move(transport)) {}

  // Agrees on a revision. `probes`: asks first whether it is stateless, which some older servers do not survive.
  net::Task<> open(bool probes);
  void close(std::string why);

  // Gets from the user whatever the server asks for on the way.
  net::Task<json::value> request(std::string method, json::object params, const Caller& caller,
                                 net::Headers headers = {});

  bool is_open() const { return why_closed_.empty(); }
  const std::string& why_closed() const { return why_closed_; }
  const std::string& revision() const { return revision_; }
  bool is_stateless() const { return revision_ == stateless_revision; }
  Peek greeting() const { return Peek(greeting_); }  // Its capabilities and instructions.

  // Gets "tools" or "prompts" when that list has changed, and nothing when it may have missed such news.
  std::function<void(std::string_view list)> on_change;

 private:
  struct Pending {
    const Caller* caller = nullptr;
    std::deque<json::value> inbox;
    std::exception_ptr failure;
    bool is_asking = false;
    std::stop_source over;
  };
  using Patience = std::chrono::milliseconds;

  // In handshake.cpp.
  net::Task<bool> discover(Patience patience);
  net::Task<> initialize();
  net::Task<> subscribe(std::shared_ptr<Connection> self);
  Outgoing envelope(json::object message, net::Headers headers = {}) const;

  net::Task<json::value> exchange(std::string method, json::object params, const Caller& caller, Patience patience,
                                  net::Headers headers = {});
  net::Task<json::value> await_answer(Pending& pending, Patience patience);
  net::Task<> deliver(std::shared_ptr<Connection> self, std::shared_ptr<Pending> pending, Outgoing outgoing);
  net::Task<> take_question(json::value question, Pending& pending);
  void finish(std::int64_t id, bool abandoned);
  void post(json::object message);
  net::Task<> send_quietly(std::shared_ptr<Connection> self, Outgoing outgoing);
  void refuse(const json::value& request);
  void receive(json::value message, std::int64_t request);
  Pending* asker(std::int64_t request);

  const Launch launch_;
  const std::shared_ptr<Transport> transport_;
  std::string revision_;
  json::value greeting_;
  std::string why_closed_;
  std::int64_t last_id_ = 0;
  int unsent_ = 0;  // Of the messages that were posted.
  std::map<std::int64_t, std::shared_ptr<Pending>> pending_;
  net::Bell bell_;
  std::stop_source closing_;
};

}  // namespace tenon::mcp
