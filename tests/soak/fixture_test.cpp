// Every later version must open what a release wrote. The folders in stores/ are never changed or made anew.
#include "wired_daemon.hpp"

namespace tenon::test {
namespace {

const fs::path made_in = "/tmp/tenon-fixture/project";

// A later version may add members.
void expect_within(const json::value& old, Peek now, const std::string& place) {
  if (old.is_object()) {
    for (const auto& member : old.get_object()) {
      expect_within(member.value(), now[member.key()], fmt::format("{}.{}", place, std::string_view(member.key())));
    }
  } else if (old.is_array()) {
    ASSERT_EQ(now.items().size(), old.get_array().size()) << place;
    for (std::size_t n = 0; n < now.items().size(); ++n) {
      expect_within(old.at(n), Peek(now.items()[n]), fmt::format("{}[{}]", place, n));
    }
  } else {
    EXPECT_EQ(now.value(), old) << place;
  }
}

// A copy of a release's store and project.
struct OldStore {
  explicit OldStore(const char* version) : source(fs::path(TENON_SOURCE_DIR) / "tests/soak/stores" / version) {
    fs::copy(source / "home", box.home.path(), fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    fs::copy(source / "project", box.project.path(), fs::copy_options::recursive);
    for (const auto& entry : fs::recursive_directory_iterator(box.project.path())) {
      fs::permissions(entry, fs::perms(entry.is_directory() ? 0755 : 0644));
    }
    // Rules and trust are filed by the project's path.
    const auto record = [&](const fs::path& project) {
      return box.home / "projects" /
             fmt::format("{}-{}.json", project.filename().native(), fingerprint(project.native()));
    };
    fs::rename(record(made_in), record(box.project.path()));
  }

  void relocate() const { EXPECT_THAT(box.tenon({"move", made_in, box.project.path(), "--force"}), ExitsWith(0)); }

  void expect_the_same_answers() const {
    Client client = box.connect();
    for (const json::value& each : Peek(answers)["calls"].items()) {
      const std::string method(Peek(each)["method"].text());
      const Peek result = client.call(method, each.at("params").as_object());
      const json::value log = method == "_tenon/export" ? parse_json(result["text"].text()) : json::value();
      expect_within(each.at("result"), log.is_null() ? result : Peek(log), method);
    }
  }

  const fs::path source;
  const json::value answers = parse_json(read_file(source / "answers.json", 1 << 20).value_or(""));
  const std::string session{Peek(answers)["session"].text()};
  PlannedModel model;
  Sandbox box{model.server};
};

using ReleasedStore = testing::TestWithParam<const char*>;
INSTANTIATE_TEST_SUITE_P(Versions, ReleasedStore, testing::Values("0.1.0"),
                         [](const auto& each) { return std::to_string(each.index); });

TEST_P(ReleasedStore, GivesTheAnswersThatItsOwnVersionGave) {
  const OldStore old(GetParam());
  old.expect_the_same_answers();
  expect_intact_stores(old.box);
}

TEST_P(ReleasedStore, KeepsKeysSettingsRulesAndTrust) {
  const OldStore old(GetParam());
  EXPECT_THAT(old.box.tenon({"auth"}).out, HasSubstr("deepseek   file"));
  EXPECT_THAT(old.box.tenon({"config", "get", "keep_sessions_days"}).out, HasSubstr("36500"));
  EXPECT_THAT(old.box.tenon({"permissions"}).out,
              AllOf(HasSubstr("Bash(make *)"), HasSubstr("Bash(git push *)"), HasSubstr("Bash(sort *)")));
  EXPECT_EQ(old.box.tenon_json({"trust", "show", "--json"}).at("state"), "trusted");
}

TEST_P(ReleasedStore, CanStillBeUndoneAndRedone) {
  const OldStore old(GetParam());
  const Scratch& project = old.box.project;
  old.relocate();
  const Tree left = tree_of(project.path());
  EXPECT_THAT(old.box.tenon({"redo", old.session}), ExitsWith(0));
  EXPECT_EQ(project.read("rejected.txt"), "not wanted\n");
  for (int turn = 0; turn < 3; ++turn) EXPECT_THAT(old.box.tenon({"undo", old.session}), ExitsWith(0));
  EXPECT_THAT(tree_of(project.path()), ElementsAre(testing::Key(".tenon"), testing::Key(".tenon/config.json"),
                                                   testing::Pair("fruit.txt", "100644 pear\napple\n"),
                                                   testing::Pair("old.txt", "100644 Café\n")));
  for (int turn = 0; turn < 2; ++turn) EXPECT_THAT(old.box.tenon({"redo", old.session}), ExitsWith(0));
  EXPECT_EQ(tree_of(project.path()), left);
}

TEST_P(ReleasedStore, GoesOnWithItsSummaryAndItsQueue) {
  const OldStore old(GetParam());
  old.relocate();
  Client client = old.box.attach(old.session);
  EXPECT_THAT(client.transcript(), testing::IsSupersetOf({"user: Add a quince", "edit: completed", "agent: Added."}));
  client.call_on_session("_tenon/queue/send");
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(old.model.server.last_request().user_text(),
              AllOf(HasSubstr("The fruit is sorted."), HasSubstr("Tabs are never used"), HasSubstr("Then count them")));
  EXPECT_THAT(client.turn("Something new"), EndsWell());
  EXPECT_THAT(old.box.tenon({"search", "Something new"}).out, HasSubstr(old.session));
  expect_intact_stores(old.box);
}

TEST_P(ReleasedStore, SurvivesAKillWhileItIsOpenedAndMigrated) {
  std::mt19937 random = seeded_random();
  std::int64_t steps = 0;
  for (int round = 0; round < amount(4, 60); ++round) {
    const OldStore old(GetParam());
    WiredDaemon daemon(old.box);
    const auto open = [&] {
      daemon.start();
      daemon.connect().call("_tenon/gc", {{"dryRun", true}});  // It opens both databases.
    };
    const std::int64_t step = steps == 0 ? INT64_MAX : 1 + static_cast<std::int64_t>(random() % steps);
    steps = daemon.kill_at(step, open).value_or(steps);
    old.expect_the_same_answers();
    old.relocate();
    EXPECT_THAT(old.box.tenon({"undo", old.session}), ExitsWith(0));
    EXPECT_EQ(old.box.project.read("old.txt"), "Café\n");
    expect_intact_stores(old.box);
  }
}

}  // namespace
}  // namespace tenon::test
