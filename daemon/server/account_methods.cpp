#include "daemon/server/account_methods.hpp"

#include "daemon/models/logins.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/worker.hpp"
#include "storage/usage.hpp"

namespace tenon::server {
namespace {

template <class Work>
void answer_with_logins(const Home& home, const Peer& peer, const Reply& reply, Work work) {
  answer_later(reply, [home, origin = peer.origin, work = std::move(work)](const std::stop_token& stop) {
    return net::offload(std::function<json::value()>([=] {
      // No project has a say in providers, so the config's own folder stands in for one.
      return to_json(work(models::Logins{home, origin->environment, config::load(home, home.config), stop}));
    }));
  });
}

}  // namespace

AccountMethods::AccountMethods(Router& router, const Home& home) : home_(home) {
  router.bind(*this, &AccountMethods::list_keys);
  router.bind(*this, &AccountMethods::log_in);
  router.bind(*this, &AccountMethods::log_out);
  router.bind(*this, &AccountMethods::report_usage);
}

void AccountMethods::list_keys(Peer& peer, const method::ListKeys& /*params*/, const Reply& reply) {
  answer_with_logins(home_, peer, reply, [](const models::Logins& logins) { return logins.list(); });
}

void AccountMethods::log_in(Peer& peer, const method::LogIn& params, const Reply& reply) {
  answer_with_logins(home_, peer, reply, [params](const models::Logins& logins) { return logins.log_in(params); });
}

void AccountMethods::log_out(Peer& peer, const method::LogOut& params, const Reply& reply) {
  answer_with_logins(home_, peer, reply,
                     [params](const models::Logins& logins) { return logins.log_out(params.provider); });
}

void AccountMethods::report_usage(Peer& /*peer*/, const method::ReportUsage& params, const Reply& reply) {
  answer_from_worker(reply, [path = home_.store(), params] {
    storage::Database database(path);
    return to_json(storage::report_usage(database, params));
  });
}

}  // namespace tenon::server
