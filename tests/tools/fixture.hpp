// Calls tools as the daemon does, on a scratch folder.
#pragma once

#include <mutex>

#include <boost/json.hpp>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/basics/scratch.hpp"
#include "tools/shell/runner.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class FakeHost : public tools::Host {
 public:
  void show_output(std::string text) override {
    const std::scoped_lock lock(mutex_);
    shown_ += text;
    if (on_output) on_output(shown_);
  }

  std::optional<std::string> ask(const std::string& question, const std::vector<std::string>& choices) override {
    return on_ask ? on_ask(question, choices) : std::nullopt;
  }

  std::string shown() const {
    const std::scoped_lock lock(mutex_);
    return shown_;
  }

  std::function<void(const std::string& all_so_far)> on_output;
  std::function<std::optional<std::string>(const std::string&, const std::vector<std::string>&)> on_ask;

 private:
  mutable std::mutex mutex_;
  std::string shown_;
};

inline tools::Call prepare(const std::string& name, const json::object& arguments) {
  return tools::prepare({.id = "call", .name = name, .arguments = json::serialize(arguments)});
}

// What one session's tools work with. Several may share a folder.
struct ToolSession {
  explicit ToolSession(const fs::path& root) : workspace({.root = root, .home = root}) {}

  ToolResult run(const tools::Call& prepared) {
    ToolResult result = prepared.run(context);
    for (const SeenFile& file : result.seen) workspace.remember(file);
    return result;
  }

  ToolResult call(const std::string& name, const json::object& arguments) { return run(prepare(name, arguments)); }

  // The text of a call that must end with this status.
  std::string ok(const std::string& name, const json::object& arguments) {
    return text(call(name, arguments), ToolStatus::completed);
  }
  std::string fails(const std::string& name, const json::object& arguments) {
    return text(call(name, arguments), ToolStatus::failed);
  }
  static std::string text(const ToolResult& result, ToolStatus status) {
    EXPECT_EQ(name_of(result.status), name_of(status)) << text_of(result.content);
    return text_of(result.content);
  }

  tools::Workspace workspace;
  tools::Runner runner{TENON_TEST_RUNNER};
  FakeHost host;
  std::stop_source stop;
  tools::Context context{workspace, runner, host, stop.get_token()};
};

struct InScratch {
  Scratch dir;
};

// A session in a new folder, `dir`. Name a suite with `using P1_Crlf = ToolTest;`.
struct ToolTest : ::testing::Test, InScratch, ToolSession {
  ToolTest() : ToolSession(dir.path()) {}
};

}  // namespace tenon::test
