#include "daemon/web/listener.hpp"

#include "daemon/web/door.hpp"

namespace tenon::web {
namespace {

struct Lodger {
  net::HttpServer::Handler handler;
  std::stop_token ended;
};
using Lodgers = std::map<Tenant, Lodger>;

net::Task<net::Served> pass_on(std::shared_ptr<Lodgers> lodgers, net::Visit visit) {
  if (lodgers->empty()) co_return plain_answer(503, "This listener has closed.");
  const bool is_gateways = visit.target.starts_with("/v1/") || visit.target.starts_with("/hooks/");
  const auto meant = lodgers->find(is_gateways ? Tenant::gateway : Tenant::pages);
  const Lodger lodger =
      (meant != lodgers->end() ? meant : lodgers->begin())->second;  // Either refuses what is foreign.
  net::Served served = co_await lodger.handler(std::move(visit));
  served.until = lodger.ended;
  co_return served;
}

}  // namespace

struct Tenancy::Listener {
  explicit Listener(std::uint16_t port) : server(port, std::bind_front(pass_on, lodgers)) {}

  std::shared_ptr<Lodgers> lodgers = std::make_shared<Lodgers>();
  net::HttpServer server;
};

Tenancy::Tenancy(std::uint16_t port, Tenant tenant, net::HttpServer::Handler handler) : tenant_(tenant) {
  static std::map<std::uint16_t, std::weak_ptr<Listener>> by_port;
  std::erase_if(by_port, [](const auto& each) { return each.second.expired(); });
  if (const auto found = by_port.find(port); found != by_port.end()) listener_ = found->second.lock();
  if (!listener_ || listener_->lodgers->contains(tenant)) listener_ = std::make_shared<Listener>(port);
  by_port[listener_->server.port()] = listener_;
  (*listener_->lodgers)[tenant] = {std::move(handler), ended_.get_token()};
}

Tenancy::~Tenancy() {
  listener_->lodgers->erase(tenant_);
  ended_.request_stop();
}

std::uint16_t Tenancy::port() const { return listener_->server.port(); }

}  // namespace tenon::web
