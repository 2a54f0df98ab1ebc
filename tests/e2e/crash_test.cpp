// After kill -9 at any moment, a session goes on with all that was acknowledged.
#include <random>
#include <set>

#include <sys/inotify.h>

#include "e2e.hpp"
#include "storage/database.hpp"

namespace tenon::test {
namespace {

using P23_Crash = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, P23_Crash, all_formats);

TEST_P(P23_Crash, InMidStream) {
  const ScriptedModel model{thinks("Hm.") + says("One."), thinks("Hm.") + says("Half") + holds(), says("Three.")};
  const Sandbox box(model, "bypass", GetParam());
  Client before = box.connect();
  before.turn("First");
  before.start_turn("Second");
  before.wait_until_shown("agent: Half");
  box.kill_daemon();

  EXPECT_NE(box.tenon_json({"sessions", "--json"}).at(0).at("state"), "running");
  Client after = box.attach(before.session());
  EXPECT_THAT(after.transcript(), testing::IsSupersetOf({"user: First", "agent: One.", "user: Second"}));
  EXPECT_EQ(after.updates("state_update").back()["state"].text(), "idle");
  EXPECT_THAT(after.turn("Third"), EndsWell());
  EXPECT_THAT(model.request(2).user_text(), HasSubstr("Third"));
  expect_prompt_only_grew(model);
}

TEST_P(P23_Crash, InMidTool) {
  const Witness command;
  const ScriptedModel model{
      thinks("Hm.") + runs("echo one") + runs("echo ran >>runs; " + command.endless()) + runs("touch third"),
      says("I see.")};
  const Sandbox box(model, "bypass", GetParam());
  Client before = box.connect();
  before.start_turn("Do three things");
  command.wait_until_ready();
  box.kill_daemon();
  command.wait_until_gone();
  box.attach(before.session());
  box.kill_daemon();  // Recovering twice must not answer a call twice.

  EXPECT_THAT(box.attach(before.session()).turn("What happened?"), EndsWell());
  const auto results = model.request(1).results;
  ASSERT_THAT(results, SizeIs(3));
  EXPECT_THAT(results[0].text, StartsWith("one"));
  EXPECT_THAT(results[1].text, HasSubstr("may have had effects"));
  EXPECT_EQ(box.project.read("runs"), "ran\n");
  EXPECT_FALSE(fs::exists(box.project / "third"));
}

TEST_P(P23_Crash, WhileAnApprovalWaits) {
  const ScriptedModel model{runs("touch made"), says("I see.")};
  const Sandbox box(model, "ask", GetParam());
  Client before = box.connect();
  before.start_turn("Make it");
  before.wait_for_approval();
  box.kill_daemon();
  EXPECT_THAT(box.attach(before.session()).turn("What happened?"), EndsWell());
  EXPECT_FALSE(fs::exists(box.project / "made"));
}

// The prompts and finished calls, which once shown may never be lost.
std::vector<std::string> acknowledged(const Client& client) {
  std::vector<std::string> lines = client.transcript();
  std::erase_if(lines,
                [](const std::string& line) { return !line.starts_with("user") && !line.ends_with("completed"); });
  return lines;
}

TEST_P(P23_Crash, AtRandomMoments) {
  const ScriptedModel model([step = 0](const Request& request) mutable {
    if (request.user_text().find("Enough") != std::string::npos) return says("Done.");
    ++step;
    return thinks("Hm.") + says("Next.") + runs(fmt::format("echo {} >>runs", step)) +
           writes(fmt::format("{}.txt", step), "whole\n");
  });
  const Sandbox box(model, "bypass", GetParam());
  const std::string session = box.connect().new_session();
  std::mt19937 random(23);
  std::vector<std::string> shown;
  for (int round = 0; round < 25; ++round) {
    Client client = box.attach(session);
    const std::vector<std::string> kept = acknowledged(client);
    ASSERT_EQ(std::ranges::mismatch(shown, kept).in1, shown.end()) << "round " << round;

    client.start_turn(fmt::format("Round {}", round));
    for (auto frames = random() % 30; frames > 0; --frames) client.receive("the turn to go on");
    box.kill_daemon();
    EXPECT_THROW(client.wait_for("no such method"), Disconnected);  // Reads what was sent before the kill.
    shown = acknowledged(client);
  }
  EXPECT_THAT(box.attach(session).turn("Enough"), EndsWell());

  std::istringstream runs(box.project.read("runs"));
  const std::multiset<int> steps{std::istream_iterator<int>(runs), {}};
  EXPECT_EQ(std::ranges::adjacent_find(steps), steps.end()) << "a command ran twice";
}

TEST(P11_FailedWrite, AKillLeavesTheFileWhollyOldOrNew) {
  const auto megabyte = [](char letter) { return "start\n" + std::string(1'000'000, letter) + "\n"; };
  // As the bytes are written, as they get a name, and once they have replaced the old.
  for (const std::uint32_t moment : {IN_MODIFY, IN_CREATE | IN_MOVED_TO, IN_MOVED_TO}) {
    const ScriptedModel model{reads("big.txt"), writes("big.txt", megabyte('n')), says("Done."), says("I see.")};
    const Sandbox box(model);
    box.project.write("big.txt", megabyte('o'));
    Client client = box.connect();
    client.start_turn("Replace it");
    const Peek approval = client.wait_for_approval();

    const Fd changes(::inotify_init1(IN_CLOEXEC));
    ASSERT_GE(::inotify_add_watch(changes.get(), box.project.path().c_str(), moment), 0);
    client.approve(approval);
    wait_readable({changes.get()}, "the write to begin");
    box.kill_daemon();

    const std::string content = box.project.read("big.txt");
    const bool claimed = std::ranges::count(box.attach(client.session()).transcript(), "write: completed") > 0;
    EXPECT_TRUE(content == megabyte('n') || (content == megabyte('o') && !claimed));
    EXPECT_EQ(std::distance(fs::directory_iterator(box.project.path()), {}), 1) << "a temporary file was left";
  }
}

TEST(Store, SurvivesBeingReadByTheModelAndThenOpenedByAnotherProgram) {
  Sandbox box;
  const std::string store = box.home / "tenon.db";
  const ScriptedModel model{reads(store) + reads(store + "-shm"), says("One."), says("Two.")};
  point_at(box.shell, model);
  box.configure({{"model", vendor_of(Format::anthropic).model}, {"mode", "bypass"}});
  Client client = box.connect();
  client.turn("First");
  storage::Database(store).run("SELECT count(*) FROM sessions");
  client.turn("Second");
  box.kill_daemon();
  EXPECT_THAT(box.attach(client.session()).transcript(), Contains("agent: Two."));
}

}  // namespace
}  // namespace tenon::test
