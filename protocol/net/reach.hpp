// Where an address leads: to the internet, or to what only this machine and its neighbours can reach. No I/O.
#pragma once

#include <string_view>

namespace tenon::net {

enum class Reach : char { open, loopback, private_network, link_local };

// Of an IPv4 or IPv6 address as the system prints it, or of `localhost`. Any other name is open, until it is looked up.
Reach reach_of(std::string_view host);

// Such as "this machine".
std::string_view words_for(Reach reach);

}  // namespace tenon::net
