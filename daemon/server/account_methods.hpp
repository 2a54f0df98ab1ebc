#pragma once

#include "daemon/server/router.hpp"
#include "protocol/types/auth_methods.hpp"
#include "protocol/types/home.hpp"
#include "protocol/types/usage_methods.hpp"

namespace tenon::server {

// The methods about keys and what was spent with them.
class AccountMethods {
 public:
  AccountMethods(Router& router, const Home& home);

 private:
  void list_keys(Peer& peer, const method::ListKeys& params, const Reply& reply);
  void log_in(Peer& peer, const method::LogIn& params, const Reply& reply);
  void log_out(Peer& peer, const method::LogOut& params, const Reply& reply);
  void report_usage(Peer& peer, const method::ReportUsage& params, const Reply& reply);

  const Home& home_;
};

}  // namespace tenon::server
