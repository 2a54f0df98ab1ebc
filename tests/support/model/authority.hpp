#pragma once

#include <memory>
#include <string>

#include <openssl/types.h>

namespace tenon::test {

// A certificate authority that exists only in this process, and a server's TLS context signed by it.
struct Authority {
  static constexpr const char* host = "model.test";  // The certificate is for this name and 127.0.0.1, and no other.

  std::string certificate;  // As PEM.
  std::shared_ptr<SSL_CTX> server;
};

const Authority& authority();

}  // namespace tenon::test
