// The SOCKS5 proxy on loopback that is the only way out of a session's pages.
#pragma once

#include <memory>

#include "protocol/types/fd.hpp"

namespace tenon::browser {

class Access;

// It serves only this user's processes. Its connections end with it.
class Proxy {
 public:
  explicit Proxy(std::shared_ptr<Access> access);  // Throws Error.

  std::string url() const { return "socks5://127.0.0.1:" + std::to_string(port_); }

 private:
  int port_ = 0;
  Fd life_;  // Its threads watch the other end.
};

}  // namespace tenon::browser
