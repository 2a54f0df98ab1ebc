#pragma once

#include "daemon/gateway/bot.hpp"
#include "daemon/web/listener.hpp"

namespace tenon::gateway {

// The gateway while it is on: its open channels, and which of them a request is for.
class Switchboard : public std::enable_shared_from_this<Switchboard> {
 public:
  explicit Switchboard(const server::Parts& parts) : parts_(parts) {}
  Switchboard(const Switchboard&) = delete;
  Switchboard& operator=(const Switchboard&) = delete;
  ~Switchboard() { reopened_.request_stop(); }

  // Opens each channel anew. One that cannot be opened says why in its status.
  void open(const config::Gateway& settings, std::shared_ptr<const session::Origin> origin);

  bool is_connecting() const;
  void describe(method::ChannelStatus& status) const;
  std::shared_ptr<const session::Origin> origin() const { return origin_; }

 private:
  struct Opened {
    std::shared_ptr<Channel> channel;
    std::unique_ptr<Bot> bot;
    std::string problem;  // Why there is no channel.
  };

  static void take_up(const Opened& opened);
  static net::Task<> listen(std::weak_ptr<Switchboard> weak, std::stop_token reopened);
  bool try_to_listen();
  static net::Task<net::Served> answer(std::weak_ptr<Switchboard> weak, net::Visit visit);
  net::Task<net::Served> route(net::Visit visit) const;

  const server::Parts& parts_;
  std::shared_ptr<const session::Origin> origin_;
  config::Gateway settings_;
  std::map<std::string, Opened, std::less<>> channels_;
  std::unique_ptr<web::Tenancy> listener_;
  std::string listener_problem_;
  std::stop_source reopened_;
};

}  // namespace tenon::gateway
