#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

// For a tool that the daemon runs by itself: it shows nothing, and nobody answers.
class QuietHost : public Host {
 public:
  void show_output(std::string /*text*/) override {}
  std::optional<std::string> ask(const std::string& /*question*/,
                                 const std::vector<std::string>& /*choices*/) override {
    return std::nullopt;
  }
};

}  // namespace tenon::tools
