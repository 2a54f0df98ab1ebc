#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/describe.hpp>

namespace tenon::config {

struct Deep {
  static constexpr int max_attempts = 8;

  std::optional<std::string> mode;  // "off", "on" or "auto".
  int attempts = 3;
  int rounds = 2;
  std::vector<std::string> checks;
  std::vector<std::string> models;
  std::optional<std::string> judge;
};
BOOST_DESCRIBE_STRUCT(Deep, (), (mode, attempts, rounds, checks, models, judge))

}  // namespace tenon::config
