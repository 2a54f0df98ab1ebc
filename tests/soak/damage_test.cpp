// A damaged file is named and kept, never reset, and what is whole can still be used.
#include "soak.hpp"

namespace tenon::test {
namespace {

constexpr std::size_t page = 4096;

class Damage : public testing::Test {
 protected:
  Damage() {
    box.project.write("a", "old\n");
    hurt = run("Hurt", {says(std::string(20'000, '#'))});
    whole = run("Whole", {runs("echo new >a")});
  }

  std::string run(const std::string& text, const std::vector<Reply>& steps) {
    Client client = box.connect();
    EXPECT_THAT(model.turn(client, text, steps), EndsWell());
    return client.session();
  }

  // These return the file as it then is.
  std::string overwrite(const fs::path& name, std::size_t at, std::size_t size) const {
    const std::string bytes = box.home.read(name).replace(at, size, size, '\xEE');
    box.home.write(name, bytes);
    return bytes;
  }
  std::string cut(const fs::path& name, std::size_t size) const {
    fs::resize_file(box.home / name, size);
    return box.home.read(name);
  }

  void expect_named(const std::vector<std::string>& command, const std::string& name) const {
    const Outcome outcome = box.tenon(command);
    EXPECT_THAT(outcome, ExitsWith(1));
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(name + " is damaged"));
  }

  void expect_copy_of_log(const std::string& bytes) const {
    EXPECT_THAT(files_holding(box.home, bytes),
                ElementsAre(testing::Property(&fs::path::native, HasSubstr(".damaged-"))));
  }

  PlannedModel model;
  Sandbox box{model.server, "bypass"};
  std::string hurt, whole;
};

TEST_F(Damage, ThatCutsTheStoreShortStopsTheDaemonUntilItIsRestored) {
  box.stop_daemon();
  const std::string backup = box.home.read("tenon.db");
  for (const std::size_t size : {backup.size() - page, backup.size() / 2 + 1, std::size_t{50}}) {
    const std::string damaged = cut("tenon.db", size);
    expect_named({"run", "Hi"}, "tenon.db");
    EXPECT_TRUE(box.home.read("tenon.db") == damaged) << size;
  }
  box.home.write("tenon.db", backup);
  EXPECT_THAT(box.attach(whole).turn("Go on"), EndsWell());
}

TEST_F(Damage, OfAPageInTheMiddleCostsOnlyItsSession) {
  box.stop_daemon();
  const std::size_t at = box.home.read("tenon.db").find(std::string(page - 4, '#')) / page * page;
  overwrite("tenon.db", at, page);
  expect_named({"run", "--resume", hurt, "Hi"}, "tenon.db");
  expect_named({"doctor"}, "tenon.db");
  EXPECT_THAT(box.attach(whole).turn("Go on"), EndsWell());
  EXPECT_THAT(box.tenon({"export", whole}).out, HasSubstr("Go on"));
  box.stop_daemon();
  EXPECT_EQ(box.home.read("tenon.db").substr(at, page), std::string(page, '\xEE'));
}

TEST_F(Damage, OfAnyPageNeverBringsTheDaemonDown) {
  box.stop_daemon();
  const std::string backup = box.home.read("tenon.db");
  std::mt19937 random = seeded_random();
  for (int round = 0; round < amount(6, 100); ++round) {
    const std::size_t at = page + random() % (backup.size() / page - 1) * page;
    SCOPED_TRACE(at);
    box.home.write("tenon.db", backup);
    overwrite("tenon.db", at, page);
    for (const std::vector<std::string>& command :
         {std::vector<std::string>{"run", "--resume", whole, "Hi"}, {"sessions"}, {"search", "Whole"}, {"usage"}}) {
      const Outcome outcome = box.tenon(command);
      EXPECT_TRUE(outcome.status == 0 || outcome.err.find("tenon.db is damaged") != std::string::npos) << outcome;
    }
    if (box.daemon_pid() != 0) box.stop_daemon();
  }
}

TEST_F(Damage, InTheMiddleOfTheLogIsToldOnceAndKept) {
  box.stop_daemon();
  box.attach(whole).turn("Only in the log");
  box.kill_daemon();
  const std::string damaged = overwrite("tenon.db-wal", 2 * page, 100);
  expect_named({"sessions"}, "tenon.db-wal");
  EXPECT_THAT(box.attach(whole).turn("Go on"), EndsWell());
  expect_copy_of_log(damaged);
  expect_intact_stores(box);
}

TEST_F(Damage, OfTheLogsHeaderIsToldOnceAndKept) {
  box.kill_daemon();
  const std::string damaged = overwrite("tenon.db-wal", 0, 32);
  expect_named({"sessions"}, "tenon.db-wal");
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
  expect_copy_of_log(damaged);
}

TEST_F(Damage, ThatEmptiesTheStoreDoesNotTakeItsLogAlong) {
  box.kill_daemon();
  const std::string log = box.home.read("tenon.db-wal");
  cut("tenon.db", 0);
  expect_named({"sessions"}, "tenon.db-wal");
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
  expect_copy_of_log(log);
}

TEST_F(Damage, IsNotSeenInALogWithAnUnfinishedEnd) {
  box.kill_daemon();
  overwrite("tenon.db-wal", fs::file_size(box.home / "tenon.db-wal") - 100, 100);
  EXPECT_THAT(box.tenon({"run", "--resume", whole, "Go on"}), ExitsWith(0));
}

TEST_F(Damage, OfUndosStoreStopsOnlyUndo) {
  box.stop_daemon();
  const std::string backup = box.home.read("undo.db");
  const std::string damaged = cut("undo.db", backup.size() / 2);
  expect_named({"undo"}, "undo.db");
  expect_named({"doctor"}, "undo.db");
  Client client = box.connect();
  EXPECT_THAT(model.turn(client, "Go on", {writes("b", "1\n")}), EndsWell());
  EXPECT_THAT(notices(client), HasSubstr("undo.db is damaged"));
  box.stop_daemon();
  EXPECT_TRUE(box.home.read("undo.db") == damaged);

  box.home.write("undo.db", backup);
  EXPECT_THAT(box.tenon({"undo", whole}), ExitsWith(0));
  EXPECT_EQ(box.project.read("a") + box.project.read("b"), "old\n1\n");
}

TEST_F(Damage, OfUndosLogIsToldAndKept) {
  box.kill_daemon();
  const std::string damaged = overwrite("undo.db-wal", 2 * page, 100);
  expect_named({"undo"}, "undo.db-wal");
  EXPECT_EQ(box.project.read("a"), "new\n");
  run("Go on", {writes("b", "1\n")});
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "b"));
  expect_copy_of_log(damaged);
}

// The index holds nothing of its own, so it alone is made anew.
TEST_F(Damage, OfAnyPageOfTheSearchIndexChangesNoResult) {
  const std::string found = box.tenon({"search", "Whole"}).out;
  EXPECT_THAT(found, HasSubstr(whole));
  const fs::path index = *fs::directory_iterator(box.home / "search");
  for (std::size_t at = 0; at < fs::file_size(index); at += page) {
    overwrite(index, at, page);
    EXPECT_EQ(box.tenon({"search", "Whole"}).out, found) << at;
  }
}

}  // namespace
}  // namespace tenon::test
