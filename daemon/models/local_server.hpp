#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "protocol/types/environment.hpp"

namespace tenon::models {

// One run of llama-server, on a loopback port that it picks and behind a random key. Nothing here blocks.
// The process ends with this object, or with the daemon.
class LlamaServer {
 public:
  LlamaServer(std::vector<std::string> command, Environment environment);
  LlamaServer(const LlamaServer&) = delete;
  LlamaServer& operator=(const LlamaServer&) = delete;
  ~LlamaServer();

  const std::string& key() const { return key_; }

  // Empty until it has said where it listens.
  std::string url() const;

  // Empty while it runs. Then, how it ended and what it last printed.
  std::string last_words() const;

 private:
  class Watcher;

  std::string key_;
  std::shared_ptr<Watcher> watcher_;
  std::stop_source stop_;
};

}  // namespace tenon::models
