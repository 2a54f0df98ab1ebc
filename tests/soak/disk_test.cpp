// Disks that are full or read-only. The daemon tells the truth, loses nothing, and goes on once it can.
#include <span>

#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>

#include "soak.hpp"

namespace tenon::test {
namespace {

void limit_files(const Sandbox& box, rlim_t bytes) {
  const rlimit limit{bytes, RLIM_INFINITY};
  ASSERT_EQ(::prlimit(box.daemon_pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
}

// A limit on file size stands in for a full disk where the user cannot mount.
TEST(FileSizeLimit, InMidStreamStopsTheTurnBeforeItsCalls) {
  const ScriptedModel model{says("One."), holds() + runs("touch made"), says("Three.")};
  const Sandbox box(model, "bypass");
  Client client = box.connect();
  const pid_t daemon = box.daemon_pid();
  client.turn("First");
  client.start_turn("Second");
  model.wait_for_holds(1);
  limit_files(box, 1);
  model.release();
  for (const TurnEnded& end : {client.wait_for_turn_end(), client.turn("Refused")}) {
    EXPECT_THAT(end, Stops("error"));
    EXPECT_THAT(end.error, ContainsRegex("disk|space"));
  }
  EXPECT_FALSE(fs::exists(box.project / "made")) << "a call ran that was never logged";

  limit_files(box, RLIM_INFINITY);
  EXPECT_THAT(client.turn("Third"), EndsWell());
  EXPECT_EQ(box.daemon_pid(), daemon);
  box.kill_daemon();
  EXPECT_THAT(box.attach(client.session()).transcript(),
              ElementsAre("user: First", "agent: One.", "user: Second", "user: Third", "agent: Three."));
}

TEST(FileSizeLimit, ACallWhoseResultWasLostGetsOneLater) {
  const Witness command;
  const ScriptedModel model{runs(command.endless()), says("I see.")};
  const Sandbox box(model, "bypass");
  Client client = box.connect();
  client.start_turn("Run on");
  command.wait_until_ready();
  limit_files(box, 1);
  client.cancel();
  client.wait_for_turn_end();
  limit_files(box, RLIM_INFINITY);
  EXPECT_THAT(client.turn("What happened?"), EndsWell());
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("may have had effects"));
}

// The home and the project are each a small tmpfs, in a mount namespace that no one else sees.
class SmallDisk : public testing::Test {
 protected:
  void SetUp() override {
    if (::unshare(CLONE_NEWNS) != 0 || ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0) {
      GTEST_SKIP() << "this user cannot mount";
    }
    for (const Scratch* folder : {&box.home, &box.project}) {
      ASSERT_EQ(::mount("tmpfs", folder->path().c_str(), "tmpfs", 0, "size=16m,mode=700"), 0);
    }
    box.configure({{"undo", {{"wait_ms", 60'000}}}});
  }

  void TearDown() override {
    if (IsSkipped()) return;
    if (box.daemon_pid() != 0) box.stop_daemon();
    expect_intact_stores(box);
    for (const Scratch* folder : {&box.home, &box.project}) ::umount2(folder->path().c_str(), MNT_DETACH);
  }

  // The file has no name, so closing it makes room again.
  static Fd fill(const Scratch& folder, off_t pages_left = 0) {
    Fd filler(::open(folder.path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
    off_t size = 0;
    for (const off_t piece : {1 << 20, 4096}) {
      while (::fallocate(filler.get(), 0, size, piece) == 0) size += piece;
    }
    EXPECT_EQ(::ftruncate(filler.get(), size - pages_left * 4096), 0);
    return filler;
  }

  PlannedModel model;
  Sandbox box{model.server, "bypass"};
};

TEST_F(SmallDisk, OfTheStoreMayFillAtAnyPointOfATurn) {
  std::mt19937 random = seeded_random();
  int failures = 0;
  for (int round = 0; round < amount(15, 300); ++round) {
    const std::string name = std::to_string(round);
    SCOPED_TRACE("round " + name);
    Client client = box.connect();
    client.turn("First");
    const Tree before = tree_of(box.project.path());
    Fd filler = fill(box.home, static_cast<off_t>(random() % 120));
    const TurnEnded end = model.turn(client, "Second", {writes("w" + name, "whole\n"), runs("echo 1 >c" + name)});
    if (end.stop != "end_turn") {
      ++failures;
      EXPECT_THAT(end.error, ContainsRegex("disk|space"));
    }
    std::vector<std::string> acknowledged = client.transcript();
    std::erase_if(acknowledged,
                  [](const auto& line) { return !line.starts_with("user") && !line.ends_with("completed"); });

    filler.close();
    EXPECT_THAT(model.turn(client, "Third", {}), EndsWell());
    if (tree_of(box.project.path()) != before) {
      const Peek undone = client.call_on_session("_tenon/changes/undo", {{"uncertain", "include"}});
      EXPECT_TRUE(undone["applied"].is_true() || !undone["found"].is_true());
      if (tree_of(box.project.path()) != before) {
        EXPECT_THAT(notices(client), ContainsRegex("[Uu]ndo"));
      }
    }
    box.kill_daemon();
    EXPECT_THAT(box.attach(client.session()).transcript(), testing::IsSupersetOf(acknowledged));
    box.stop_daemon();  // Which empties the write-ahead logs, so that they must grow again.
  }
  EXPECT_GT(failures, 0);
}

TEST_F(SmallDisk, ThatIsFullAtTheStartIsNamed) {
  EXPECT_THAT(box.tenon({"run", "First"}), ExitsWith(0));
  box.stop_daemon();
  Fd filler = fill(box.home);
  const Outcome refused = box.tenon({"run", "--continue", "Second"});
  EXPECT_THAT(refused, ExitsWith(1));
  EXPECT_THAT(refused.err, ContainsRegex("disk|space"));
  filler.close();
  EXPECT_THAT(box.tenon({"run", "--continue", "Third"}), ExitsWith(0));
  EXPECT_THAT(model.server.last_request().user_text(), AllOf(HasSubstr("First"), Not(HasSubstr("Second"))));
}

TEST_F(SmallDisk, OfTheProjectLeavesEveryFileAsItWas) {
  for (const char* name : {"a", "b", "linked"}) box.project.write(name, "<>\n");
  fs::create_hard_link(box.project / "linked", box.project / "twin");
  const Tree before = tree_of(box.project.path());
  const std::string large(50'000, 'x');
  const json::array list{{{"path", "a"}, {"old_string", "<>"}, {"new_string", "small"}},
                         {{"path", "b"}, {"old_string", "<>"}, {"new_string", large}}};
  const Reply changes = calls("edit", {{"edits", list}}) + writes("linked", large) + writes("new/file", large);
  Client client = box.connect();

  Fd filler = fill(box.project, 3);
  EXPECT_THAT(model.turn(client, "Go", {reads("a") + reads("b") + reads("linked"), changes}), EndsWell());
  const auto results = model.server.last_request().results;
  for (const Request::Result& result : std::span(results).last(3)) {
    EXPECT_THAT(result.text, AllOf(HasSubstr("No space left"), HasSubstr("Nothing was changed")));
  }
  EXPECT_EQ(tree_of(box.project.path()), before);

  filler.close();
  model.turn(client, "Again", {changes});
  EXPECT_EQ(box.project.read("twin") + box.project.read("new/file"), large + large);
}

TEST_F(SmallDisk, OfTheProjectStopsAnUndoWhole) {
  box.project.write("a", "1\n");
  box.project.write("z", std::string(50'000, 'z'));
  const Tree before = tree_of(box.project.path());
  Client client = box.connect();
  model.turn(client, "Go", {runs("echo 2 >a; rm z")});
  const Tree after = tree_of(box.project.path());

  Fd filler = fill(box.project, 3);
  EXPECT_THAT(box.tenon({"undo"}).err, AllOf(HasSubstr("No space left"), HasSubstr("Nothing was changed")));
  EXPECT_EQ(tree_of(box.project.path()), after);
  filler.close();
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(tree_of(box.project.path()), before);
}

// Mounts, because file modes do not stop root.
TEST_F(SmallDisk, ThatIsReadOnlyIsNamedAndTheSessionGoesOnAfterwards) {
  EXPECT_THAT(box.tenon({"run", "First"}), ExitsWith(0));
  for (const fs::path& path : {box.home.path(), box.home / "tenon.db"}) {
    box.stop_daemon();
    ASSERT_EQ(::mount(path.c_str(), path.c_str(), nullptr, MS_BIND, nullptr), 0);
    ASSERT_EQ(::mount(nullptr, path.c_str(), nullptr, MS_BIND | MS_REMOUNT | MS_RDONLY, nullptr), 0);
    const Outcome refused = box.tenon({"run", "--continue", "Refused"});
    EXPECT_THAT(refused, ExitsWith(1));
    EXPECT_THAT(refused.err, AllOf(HasSubstr(path.native()), ContainsRegex("[Rr]ead-only")));
    ::umount2(path.c_str(), MNT_DETACH);
    EXPECT_THAT(box.tenon({"run", "--continue", "Next"}), ExitsWith(0));
    EXPECT_THAT(model.server.last_request().user_text(), AllOf(HasSubstr("First"), Not(HasSubstr("Refused"))));
  }
}

}  // namespace
}  // namespace tenon::test
