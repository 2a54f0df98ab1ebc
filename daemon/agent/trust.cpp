#include "daemon/agent/trust.hpp"

namespace tenon::agent {

net::Task<> offer_trust(session::Session& /*session*/, const Home& /*home*/, config::Config& /*config*/,
                        bool /*unattended*/) {
  co_return;
}

}  // namespace tenon::agent
