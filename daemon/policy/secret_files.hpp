#pragma once

#include <memory>
#include <vector>

#include "protocol/types/environment.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::policy {

// By its name alone: .env, a private key and the like.
bool is_secret(const fs::path& file);

// The files and folders where other programs keep the user's keys and tokens.
class Credentials {
 public:
  Credentials() = default;
  Credentials(const Environment& environment, const fs::path& real_home);

  bool hold(std::string_view path) const;

 private:
  std::shared_ptr<const std::vector<std::string>> places_;
};

}  // namespace tenon::policy
