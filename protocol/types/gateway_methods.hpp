// The methods behind `tenon gateway`.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct ChannelStatus {
  std::string name;
  std::string kind;
  std::string folder;
  std::string mode;
  std::string state;                   // off, connecting, ready or failed.
  std::optional<std::string> address;  // Where it takes requests, if it does.
  std::vector<std::string> problems;
  std::optional<std::string> stranger;  // The last sender that was not heard, as they are not listed.
};
BOOST_DESCRIBE_STRUCT(ChannelStatus, (), (name, kind, folder, mode, state, address, problems, stranger))

// Says whether the gateway is on, and how its channels are doing.
struct GatewayStatus {
  static constexpr std::string_view name = "_tenon/gateway/status";
  struct Result {
    bool on = false;
    std::vector<ChannelStatus> channels;
  };
};
BOOST_DESCRIBE_STRUCT(GatewayStatus, (), ())
BOOST_DESCRIBE_STRUCT(GatewayStatus::Result, (), (on, channels))

// Turns the gateway on, with the settings as they now are and this connection's plain variables, or off. It stays so
// across restarts.
struct SwitchGateway {
  static constexpr std::string_view name = "_tenon/gateway/switch";
  using Result = GatewayStatus::Result;
  bool on = false;
};
BOOST_DESCRIBE_STRUCT(SwitchGateway, (), (on))

// Adds a channel to the user's settings, or changes one. If tokens are `needed`, nothing was done: ask again with them.
struct AddChannel {
  static constexpr std::string_view name = "_tenon/gateway/add";
  std::string channel;
  std::string cwd;                  // The folder of a new channel, unless its settings name one.
  json::object settings;            // As in `gateway.channels.NAME`. Those left out stay as they are.
  std::vector<std::string> tokens;  // In the order of `needed`.
  bool newTokens = false;           // Replaces those that are stored.
  struct Result {
    std::vector<std::string> needed;
    std::map<std::string, std::string> made;  // The tokens that tenon made up, by name. They are given only this once.
  };
};
BOOST_DESCRIBE_STRUCT(AddChannel, (), (channel, cwd, settings, tokens, newTokens))
BOOST_DESCRIBE_STRUCT(AddChannel::Result, (), (needed, made))

// Removes a channel with its tokens. Its sessions stay.
struct RemoveChannel {
  static constexpr std::string_view name = "_tenon/gateway/remove";
  std::string channel;
};
BOOST_DESCRIBE_STRUCT(RemoveChannel, (), (channel))

}  // namespace tenon::method
