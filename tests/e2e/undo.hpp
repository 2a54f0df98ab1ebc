// What the tests of undo share.
#pragma once

#include <deque>
#include <mutex>

#include <fcntl.h>
#include <sys/stat.h>

#include "e2e.hpp"

namespace tenon::test {

// Every path's type, mode and content.
using Tree = std::map<std::string, std::string>;

inline Tree tree_of(const fs::path& folder) {
  Tree tree;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    struct stat status{};
    ::lstat(entry.path().c_str(), &status);
    std::string content;
    if (S_ISLNK(status.st_mode)) content = fs::read_symlink(entry);
    if (S_ISREG(status.st_mode)) content = read_file(entry, std::size_t{1} << 30).value_or("");
    tree[entry.path().lexically_relative(folder)] = fmt::format("{:o} {}", status.st_mode, content);
  }
  return tree;
}

// "1\n2\n...", but for the lines that are given.
inline std::string numbered_lines(int count, const std::map<int, std::string>& others = {}) {
  std::string text;
  for (int n = 1; n <= count; ++n) text += (others.contains(n) ? others.at(n) : fmt::format("line {}.", n)) + '\n';
  return text;
}

// Holds a command up between two of its parts.
class Pause {
 public:
  Pause() { ::mkfifo((folder_ / "gate").c_str(), 0600); }

  Reply between(std::string_view first, std::string_view then) const {
    return runs(witness_.watch(fmt::format("{}; echo >&9; read x <{}; {}", first, (folder_ / "gate").native(), then)));
  }
  void wait() const { witness_.wait_until_ready(); }
  void release() const { EXPECT_TRUE(write_all(Fd(::open((folder_ / "gate").c_str(), O_WRONLY)).get(), "\n")); }

 private:
  Scratch folder_;
  Witness witness_;
};

// A project, and a model that makes whatever calls it was last given.
class UndoTest : public testing::Test {
 public:
  UndoTest() { settings({}); }

  void settings(json::object undo) {
    undo.emplace("wait_ms", 60'000);  // Tests must not depend on the machine's speed.
    box.configure({{"undo", undo}, {"limits", {{"calls", 0}}}});
  }

  void plan(const std::vector<Reply>& steps) {
    const std::scoped_lock lock(mutex_);
    steps_.assign(steps.begin(), steps.end());
  }

  void start(Client& client, const std::vector<Reply>& steps) {
    plan(steps);
    client.start_turn("Go");
  }

  void turn(Client& client, const std::vector<Reply>& steps) {
    start(client, steps);
    EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  }
  void turn(const std::vector<Reply>& steps) { turn(client(), steps); }

  Client& client() { return client_ ? *client_ : client_.emplace(box.connect()); }

  void restart() {
    const std::string session = client().session();
    client_.reset();
    if (box.daemon_pid() != 0) box.stop_daemon();
    client_.emplace(box.attach(session));
  }

  Peek changes(std::string_view verb, json::object params = {}) {
    return client().call_on_session(fmt::format("_tenon/changes/{}", verb), std::move(params));
  }

  // As the user, in the project.
  std::string shell(const std::string& command) const {
    const Outcome outcome = Process({"/bin/sh", "-ec", command}, box.shell).finish();
    EXPECT_THAT(outcome, ExitsWith(0)) << command;
    return outcome.out;
  }

  Tree tree() const { return tree_of(project.path()); }
  std::string told() const { return model.last_request().user_text(); }

  // Undoes and redoes the last turn, which started from `before`.
  void expect_round_trip(const Tree& before) {
    const Tree after = tree();
    ASSERT_NE(before, after);
    EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
    EXPECT_EQ(tree(), before);
    EXPECT_THAT(box.tenon({"redo"}), ExitsWith(0));
    EXPECT_EQ(tree(), after);
  }

 private:
  Reply next() {
    const std::scoped_lock lock(mutex_);
    if (steps_.empty()) return says("Done.");
    Reply reply = std::move(steps_.front());
    steps_.pop_front();
    return reply;
  }

  std::mutex mutex_;
  std::deque<Reply> steps_;

 public:
  const ScriptedModel model{[this](const Request&) { return next(); }};
  Sandbox box{model, "bypass"};
  const Scratch& project = box.project;

 private:
  std::optional<Client> client_;
};

}  // namespace tenon::test
