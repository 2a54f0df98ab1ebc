#pragma once

#include "fixture.hpp"
#include "tools/shell/confinement.hpp"

namespace tenon::test {

// A session whose commands are confined, with a home folder of its own.
struct Confined : ToolTest {
  void SetUp() override {
    if (const std::string why = tools::why_no_sandbox(runner); !why.empty()) GTEST_SKIP() << why;
    configure({});
    rules->folders = {dir.path()};
    rules->rules = "test";
    rules->hides = [denied = dir / "conf/denied"](const fs::path& path) {
      return path.filename() == ".env" || path.filename() == "secrets" || path == denied;
    };
    rules->protects = [](const fs::path& path) {
      return std::ranges::any_of(path, [](const fs::path& part) { return part == ".git" || part == ".tenon"; });
    };
    context.confinement = rules;
  }

  void configure(Environment more) {
    more.insert({{"PATH", "/usr/local/bin:/usr/bin:/bin"}, {"HOME", home.path()}, {"GIT_CONFIG_NOSYSTEM", "1"}});
    runner.configure(std::move(more), 022);
  }

  std::string bash(const std::string& command) { return ok("bash", {{"command", command}}); }
  std::string bash_fails(const std::string& command) { return fails("bash", {{"command", command}}); }
  std::string output_of(const std::string& command) { return text_of(call("bash", {{"command", command}}).content); }

  std::string outside(const std::string& command) {
    context.confinement = nullptr;
    std::string output = bash(command);
    context.confinement = rules;
    return output;
  }

  Scratch home;
  std::shared_ptr<tools::Confinement> rules = std::make_shared<tools::Confinement>();
};

}  // namespace tenon::test
