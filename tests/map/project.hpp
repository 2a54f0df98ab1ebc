#pragma once

#include <fmt/format.h>

#include "tests/support/harness/sandbox.hpp"

namespace tenon::test {

// A real daemon, whose model makes the one call that a test asks for.
class MappedProject : public testing::Test {
 protected:
  std::string call(const std::string& tool, const json::object& arguments = {}) {
    session().turn(serialize(json::object{{"name", tool}, {"arguments", arguments}}));
    return model.last_request().last_result().text;
  }

  std::string command(const std::string& text) {
    const Outcome outcome = box.tenon({"run", text});
    return outcome.out + outcome.err;
  }

  Client& session() {
    if (!client_) return client_.emplace(box.connect());
    return *client_;
  }

  void kill_daemon() {
    box.kill_daemon();
    client_.reset();
  }

  void write(const std::string& path, std::string_view text) const { box.project.write(path, text); }

  const ScriptedModel model{[asked = false](const Request& request) mutable {
    asked = !asked;
    if (!asked) return says("Done.");
    const auto wish = std::ranges::find_if(request.user_texts.rbegin(), request.user_texts.rend(),
                                           [](const std::string& text) { return text.starts_with('{'); });
    return calls(Calls{"call_tool", *wish});
  }};
  Sandbox box{model};

 private:
  std::optional<Client> client_;
};

}  // namespace tenon::test
