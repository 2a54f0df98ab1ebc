#pragma once

#include "daemon/gateway/chat.hpp"

namespace tenon::gateway {

// A channel on a chat platform. It stays connected, and hands each new message of a listed sender to its chat.
class Bot {
 public:
  explicit Bot(std::shared_ptr<Channel> channel);
  Bot(const Bot&) = delete;
  Bot& operator=(const Bot&) = delete;
  ~Bot() { channel_->closing.request_stop(); }

  Chat& chat(const std::string& id);
  std::shared_ptr<Platform> platform() const { return platform_; }

 private:
  bool is_listed(const std::string& sender, std::string_view alias = "") const;
  net::Task<bool> welcomes(std::string sender);
  net::Task<> hear(Heard heard);

  std::shared_ptr<Channel> channel_;
  std::shared_ptr<Platform> platform_;
  std::map<std::string, std::shared_ptr<Chat>> chats_;
};

}  // namespace tenon::gateway
