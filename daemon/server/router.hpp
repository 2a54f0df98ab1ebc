#pragma once

#include "daemon/server/peer.hpp"

namespace tenon::server {

// The way to answer a request, now or later. It does nothing for a notification, or once the client has gone.
class Reply {
 public:
  Reply(Peer& peer, std::optional<json::value> id) : peer_(peer.weak_from_this()), id_(std::move(id)) {}

  void ok(const json::value& result = json::object()) const;
  void fail(const std::exception& error) const;
  bool is_heard() const { return id_ && !peer_.expired(); }
  const std::optional<json::value>& id() const { return id_; }
  void on_cancel(std::function<void()> canceller) const;

 private:
  void send(std::string_view frame) const;

  std::weak_ptr<Peer> peer_;
  std::optional<json::value> id_;
};

// Handlers run on the loop, in the order of their messages. What one throws is the answer.
class Router {
 public:
  enum class Needs { initialize, nothing };

  template <class Service, class Method>
  void bind(Service& service, void (Service::*handler)(Peer&, const Method&, const Reply&),
            Needs needs = Needs::initialize) {
    routes_[Method::name] = {needs, [&service, handler](Peer& peer, const json::value& params, const Reply& reply) {
                               (service.*handler)(peer, from_json<Method>(params), reply);
                             }};
  }

  template <class Service, class Method>
  void bind(Service& service, void (*handler)(Service&, Peer&, const Method&, const Reply&)) {
    routes_[Method::name] = {Needs::initialize,
                             [&service, handler](Peer& peer, const json::value& params, const Reply& reply) {
                               handler(service, peer, from_json<Method>(params), reply);
                             }};
  }

  void dispatch(Peer& peer, const rpc::Message& message) const;

 private:
  struct Route {
    Needs needs;
    std::function<void(Peer&, const json::value&, const Reply&)> handle;
  };

  std::map<std::string_view, Route> routes_;
};

}  // namespace tenon::server
