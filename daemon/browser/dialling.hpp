// Plain TCP connections, for threads that may block.
#pragma once

#include <functional>
#include <vector>

#include "protocol/net/route.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::browser {

// As the system prints them. None if the name is unknown.
std::vector<std::string> addresses_of(const std::string& host);

// Nothing, with errno set, if it fails. `make_socket` gets the family, and stands in for socket().
Fd dial(const std::string& address, int port, const std::function<Fd(int)>& make_socket = {});

// Through an HTTP proxy. Throws Error.
Fd tunnel(const net::Address& proxy, const std::string& authority);

// Empty if they did not all come within ten seconds.
std::string receive(const Fd& socket, std::size_t bytes);

}  // namespace tenon::browser
