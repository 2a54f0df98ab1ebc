#include "protocol/net/reach.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <arpa/inet.h>

#include "protocol/types/text.hpp"

namespace tenon::net {
namespace {

using Octets = std::array<std::uint8_t, 16>;

struct Block {
  Octets start;
  int bits;
  Reach reach = Reach::private_network;

  bool holds(const std::uint8_t* address) const {
    const int whole = bits / 8;
    return std::equal(address, address + whole, start.begin()) &&
           (bits % 8 == 0 || (address[whole] ^ start[whole]) >> (8 - bits % 8) == 0);
  }
};

constexpr Block closed_ipv4[] = {
    {{0}, 8, Reach::loopback},  // To connect to 0.0.0.0 is to connect to this machine.
    {{127}, 8, Reach::loopback},
    {{169, 254}, 16, Reach::link_local},
    {{10}, 8},
    {{100, 64}, 10},  // Carriers' and VPNs' shared space.
    {{172, 16}, 12},
    {{192, 0, 0}, 24},
    {{192, 168}, 16},
    {{198, 18}, 15},
    {{224}, 3},  // Multicast, and what is reserved.
};

// IPv6 addresses that stand for an IPv4 one, which follows their prefix: mapped, compatible, NAT64 and 6to4.
constexpr Block wrapping_ipv4[] = {
    {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, 96}, {{}, 96}, {{0, 0x64, 0xff, 0x9b}, 96}, {{0x20, 0x02}, 16}};
constexpr Block link_local_ipv6{{0xfe, 0x80}, 10};
constexpr Block global_ipv6{{0x20}, 3};

Reach reach_of_ipv4(const std::uint8_t* address) {
  const auto* block = std::ranges::find_if(closed_ipv4, [&](const Block& each) { return each.holds(address); });
  return block == std::end(closed_ipv4) ? Reach::open : block->reach;
}

}  // namespace

Reach reach_of(std::string_view host) {
  host = host.substr(0, host.find('%'));  // An interface may follow.
  const std::string name = lowercase(host.substr(0, host.find_last_not_of('.') + 1));
  if (name == "localhost" || name.ends_with(".localhost")) return Reach::loopback;

  Octets address{};
  if (::inet_pton(AF_INET, name.c_str(), address.data()) == 1) return reach_of_ipv4(address.data());
  if (::inet_pton(AF_INET6, name.c_str(), address.data()) != 1) return Reach::open;
  for (const Block& block : wrapping_ipv4) {
    if (block.holds(address.data())) return reach_of_ipv4(address.data() + block.bits / 8);  // Also :: and ::1.
  }
  if (link_local_ipv6.holds(address.data())) return Reach::link_local;
  return global_ipv6.holds(address.data()) ? Reach::open : Reach::private_network;
}

std::string_view words_for(Reach reach) {
  constexpr std::array words{"the internet", "this machine", "a private network", "a link-local network"};
  return words.at(static_cast<std::size_t>(reach));
}

}  // namespace tenon::net
