// Adding, listing and removing plugins. All of it blocks, and throws Error with nothing changed.
#pragma once

#include <stop_token>

#include "daemon/hooks/scratch.hpp"
#include "daemon/session/client.hpp"
#include "protocol/types/plugin_methods.hpp"

namespace tenon::plugins {

// A plugin that has been fetched and checked. Unless it is installed, it leaves nothing.
class Candidate {
 public:
  Candidate(const Home& home, const std::string& source, const fs::path& cwd, const session::Origin& origin,
            const std::stop_token& stop);

  const method::PluginInfo& info() const { return info_; }

  // In one step, in place of an earlier one from the same source.
  void install() const;

 private:
  const Home& home_;
  hooks::Scratch scratch_;
  fs::path folder_;
  method::PluginInfo info_;
};

std::vector<method::PluginInfo> list(const Home& home);

void remove(const Home& home, const std::string& name);

}  // namespace tenon::plugins
