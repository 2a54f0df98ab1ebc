#pragma once

#include "protocol/types/home.hpp"
#include "providers/vendors.hpp"

namespace tenon::config {

struct Config {
  std::optional<std::string> model;
  std::optional<std::string> mode;
  std::optional<std::string> encoding;
  int retries = 4;
  providers::ProviderConfigs providers;

  std::vector<std::string> warnings;  // About settings that were ignored.
};
BOOST_DESCRIBE_STRUCT(Config, (), (model, mode, encoding, retries, providers))

// The user's settings, then the project's. They are read for every turn, so a change needs no restart.
// Throws Error, naming the file and line.
Config load(const Home& home, const fs::path& project);

}  // namespace tenon::config
