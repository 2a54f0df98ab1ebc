// What `tenon auth` does. These block.
#pragma once

#include <stop_token>

#include "daemon/config/config.hpp"
#include "protocol/types/auth_methods.hpp"
#include "providers/accounts.hpp"
#include "storage/credentials.hpp"

namespace tenon::models {

// Whether the address that the user names, if any, is the one that came with the key.
bool may_go_there(const storage::Credential& credential, const providers::Setup& setup);

struct Logins {
  Home home;
  Environment environment;  // The client's.
  config::Config config;
  std::stop_token stop;

  method::ListKeys::Result list() const;
  // In the keyring where there is one, or else in the file. Nothing removes it. True if there was one before.
  bool keep(const std::string& name, std::optional<storage::Credential> credential, method::KeyChange& change) const;
  method::KeyChange log_in(const method::LogIn& request) const;
  method::KeyChange log_out(const std::string& provider) const;
};

}  // namespace tenon::models
