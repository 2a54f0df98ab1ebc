// Unix sockets, such as the daemon's. Paths may be longer than a socket address allows.
#pragma once

#include "protocol/types/fd.hpp"

namespace tenon::rpc {

// Both ends close on exec.
struct SocketPair {
  SocketPair();
  Fd ours, theirs;
};

// Empty if nobody listens there. Throws Error if another user does.
Fd connect_local(const fs::path& path);

// Replaces what is there, so only the holder of the daemon's lock may call it.
Fd listen_local(const fs::path& path);

bool peer_is_us(int socket);

// Sends `hello`, then copies standard input to the socket and the socket to standard output.
// Returns when the daemon closes the socket: true if that was because standard input ended.
bool relay_stdio(const Fd& socket, const std::string& hello);

}  // namespace tenon::rpc
