// Verdicts in a made-up home with a project in it. No command is ever run.
#pragma once

#include <gmock/gmock.h>

#include "daemon/policy/settings.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon::policy {

struct PolicyTest : testing::Test {
  PolicyTest() {
    for (const char* file : {"app/README.md", "app/a.txt", "app/src/main.c", "app/.env", "app/.env.example",
                             "app/.git/config", "app/keys/server.pem", "notes/todo.txt", ".ssh/id_ed25519",
                             ".ssh/config", ".config/tenon/config.json", ".local/share/tenon/credentials.json"}) {
      home.write(file, "made up\n");
    }
    fs::create_directory_symlink("../notes", project / "out");
    fs::create_symlink(".env", project / "link");
  }

  Policy policy(const std::string& mode) const {
    const Environment environment{{"HOME", home.path()}};
    return make_policy({.permissions = rules}, SessionSettings({{"mode", mode}}), Home(environment), project,
                       environment);
  }

  // y runs as it is, r in the read-only sandbox, w in the writable one; ? asks; n is refused.
  char letter(const Action& action, const std::string& mode) const {
    const Ruling ruling = policy(mode).judge(action, [this] { return has_sandbox; });
    return ruling.verdict == Verdict::allow ? "yrw"[static_cast<int>(ruling.confine)]
                                            : "y?n"[static_cast<int>(ruling.verdict)];
  }

  // For ask, accept-edits, auto, plan, dont-ask and bypass.
  std::string letters(const Action& action) const {
    std::string all;
    for (const Mode& mode : modes()) all += letter(action, std::string(mode.name));
    return all;
  }

  static Action bash(const std::string& command) { return {ToolKind::execute, "bash", {}, command}; }
  Action read(const std::string& path) const { return {ToolKind::read, "read", {project / path}}; }
  Action edit(const std::string& path) const { return {ToolKind::edit, "edit", {project / path}}; }

  void expect(std::string_view wanted, const std::vector<std::string>& commands) const {
    for (const std::string& command : commands) EXPECT_EQ(letters(bash(command)), wanted) << command;
  }

  std::vector<std::string> offered(const Action& action) const {
    const auto sandbox = [this] { return has_sandbox; };
    return rules_allowing(policy("ask"), action, policy("ask").judge(action, sandbox), sandbox);
  }

  test::Scratch home;
  fs::path project = home / "app";
  config::Permissions rules;
  bool has_sandbox = true;
};

}  // namespace tenon::policy
