// Whether a TLS server is the one that was asked for.
#pragma once

#include <openssl/types.h>

#include "protocol/net/route.hpp"

namespace tenon::net {

// After the handshake, and before anything is sent. Blocks. Throws NetworkError unless an authority that the system or
// the route trusts vouches for the route's server.
void require_trusted(SSL* connection, const Route& route);

}  // namespace tenon::net
