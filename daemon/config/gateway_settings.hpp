#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/describe.hpp>

namespace tenon::config {

// One way in from outside. docs/gateway.md has what these mean.
struct Channel {
  std::optional<std::string> kind;
  std::optional<std::string> folder;
  std::vector<std::string> senders;
  std::optional<std::string> mode;
  std::optional<std::string> model;
  std::vector<std::string> allow;
  std::vector<std::string> deny;
  std::optional<std::string> url;
  std::optional<std::string> prompt;
  std::optional<std::string> session_at;
};
BOOST_DESCRIBE_STRUCT(Channel, (), (kind, folder, senders, mode, model, allow, deny, url, prompt, session_at))

struct Gateway {
  std::uint16_t port = 7436;
  std::vector<std::string> hosts;
  std::map<std::string, Channel> channels;
};
BOOST_DESCRIBE_STRUCT(Gateway, (), (port, hosts, channels))

}  // namespace tenon::config
