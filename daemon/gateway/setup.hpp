// The kinds of channel, and each channel's settings and tokens. What reads or writes a file blocks.
#pragma once

#include <exception>
#include <memory>

#include "daemon/config/config.hpp"
#include "protocol/types/gateway_methods.hpp"

namespace tenon::gateway {

class Line;
class Platform;

struct Kind {
  std::string_view name;
  std::shared_ptr<Platform> (*make)(std::shared_ptr<Line>) = nullptr;  // Null unless it is a bot.
  std::string_view url;                                                // The usual one.
  std::vector<std::string> asked_for;  // The tokens that the user gets from the platform,
  std::string made;                    // and one that tenon makes, for a kind that takes requests.
};

// A channel's settings and those of its folder, as they were at one time.
class Terms {
 public:
  Terms(const Home& home, config::Channel channel, const Environment& environment);

  // Throws why the folder's cannot be read. That stops prompts, but not /stop or an answer.
  const config::Config& config() const;

  config::Channel settings;
  fs::path folder;

 private:
  config::Config config_;
  std::exception_ptr problem_;
};

// Both throw Error.
config::Gateway gateway_settings(const Home& home);
config::Channel channel_settings(const Home& home, const std::string& name);

// These throw BadInput, saying what to do.
const Kind& kind_of(const std::string& name, const config::Channel& channel);
std::string url_of(const std::string& name, const config::Channel& channel);
std::vector<std::string> tokens_of(const Home& home, const std::string& name, const config::Channel& channel);
void check_channel(const std::string& name, const config::Channel& channel);

method::AddChannel::Result add_channel(const Home& home, const method::AddChannel& request);
void remove_channel(const Home& home, const std::string& name);

}  // namespace tenon::gateway
