#pragma once

#include "daemon/mcp/sign_in.hpp"
#include "daemon/mcp/wares.hpp"
#include "daemon/session/secrets.hpp"

namespace tenon::mcp {

// One server, for all the sessions that share it. It starts on need, and again after it has ended or been idle.
// Its coroutines throw Cancelled, or an Error that names it and holds none of its secrets.
class Server : public std::enable_shared_from_this<Server> {
 public:
  Server(Launch launch, Grants& grants) : launch(std::move(launch)), grants_(grants) {}

  // Begins to start it and to fetch its lists, unless they are current. `doubts`: also if they have only grown old.
  void wake(bool doubts);
  // False if that is still going on `patience` after it began.
  net::Task<bool> settle(std::chrono::milliseconds patience, std::stop_token stop);
  net::Task<std::shared_ptr<const Wares>> current_wares(const Caller& caller);

  net::Task<json::value> request(std::string method, json::object params, const Caller& caller,
                                 net::Headers headers = {});
  net::Task<Listing> list(std::string method, std::string key, const Caller& caller);

  net::Task<> log_in(ShowPage show, std::stop_token stop);
  net::Task<bool> log_out();
  void stop();

  const std::shared_ptr<const Wares>& known_wares() const { return wares_; }  // They outlast a stop.
  void rethrow_failure() const;                                               // Of the last start, if it failed.
  bool failed_slowly() const;  // And lately, so that trying again would make the user wait for nothing.
  bool needs_sign_in() const { return attempt_ && attempt_->was_refused; }
  bool is_running() const { return connection_ && connection_->is_open(); }
  bool is_calling() const { return calls_ > 0; }
  std::string revision() const { return connection_ ? connection_->revision() : ""; }
  session::Secrets secrets() const;

  const Launch launch;
  std::function<void()> on_new_prompts;

 private:
  struct Attempt {
    net::Deadline began = net::in({});
    std::optional<net::Deadline> ended;
    std::exception_ptr failure;
    bool was_refused = false;
  };

  net::Task<> prepare(std::shared_ptr<Server> self, std::shared_ptr<Attempt> attempt);
  net::Task<> connect();
  net::Task<> ready(std::stop_token stop);
  net::Task<> persist(std::function<net::Task<>()> work, const Caller& caller);
  std::shared_ptr<void> use();
  [[noreturn]] void fail(const std::exception_ptr& failure) const;

  Grants& grants_;
  std::shared_ptr<Connection> connection_;
  bool probes_ = true;
  std::shared_ptr<Attempt> attempt_;
  std::shared_ptr<const Wares> wares_ = std::make_shared<Wares>();
  bool is_stale_ = true;
  int users_ = 0;
  int calls_ = 0;
  std::stop_source idle_;
  net::Bell bell_;
};

}  // namespace tenon::mcp
