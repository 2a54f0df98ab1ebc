#pragma once

#include <deque>

#include "daemon/models/caller.hpp"
#include "daemon/models/key_programs.hpp"

namespace tenon::models {

// The keys that are not simply in the settings or the environment: stored ones, and those that a command prints.
class Keys {
 public:
  explicit Keys(const Home& home) : home_(home) {}

  // providers::resolve_model, with the key fetched from wherever it is. Also throws Error and Cancelled.
  net::Task<providers::Model> resolve(std::string name, const Caller& caller);

  // The environment as if the stored keys that apply were in it, for asking which providers are set up.
  // The values are not the keys, so make no request with it.
  Environment with_stand_ins(const config::Config& config, const Environment& environment) const;

  // A provider has refused this key. True if a program gave it, which will now be asked again.
  bool forget(std::string_view key);

  // Every key that can be known without running a program.
  std::vector<std::string> known(const config::Config& config, const Environment& environment) const;

 private:
  struct Fetched {
    std::string source;  // The fingerprint of the program and its environment.
    std::string key;
    std::chrono::steady_clock::time_point until;
  };

  net::Task<std::string> fetch(KeyProgram program, std::string name, std::string_view remedy, const Caller& caller);

  const Home& home_;
  std::deque<Fetched> fetched_;  // Newest first. One that has lapsed stays, to be hidden.
};

}  // namespace tenon::models
