// The time of day jumps while the daemon runs.
#include <fmt/chrono.h>

#include "protocol/types/local_time.hpp"
#include "wired_daemon.hpp"

namespace tenon::test {
namespace {

using std::chrono::days;

class ClockJump : public testing::TestWithParam<int> {
 protected:
  ClockJump() { daemon.start(); }

  void jump() const { daemon.shift_clock(days(GetParam())); }

  Client session(const std::string& title, const std::vector<Reply>& steps = {}) {
    Client client = daemon.connect();
    EXPECT_THAT(model.turn(client, title, steps), EndsWell());
    return client;
  }

  std::vector<std::string> titles() const { return texts_of(Peek(box.tenon_json({"sessions", "--json"})), "title"); }

  PlannedModel model;
  Sandbox box{model.server, "bypass"};
  WiredDaemon daemon{box};
};
INSTANTIATE_TEST_SUITE_P(Days, ClockJump, testing::Values(-400, 400));

TEST_P(ClockJump, IsToldToTheModel) {
  Client client = session("First");
  jump();
  const auto today = [] { return fmt::format("{:%F}", local_time(std::time(nullptr) + GetParam() * 86'400L)); };
  const std::string at_first = today();
  client.turn("Second");
  EXPECT_THAT(model.server.last_request().user_text(), AnyOf(HasSubstr(at_first), HasSubstr(today())));
}

TEST_P(ClockJump, KeepsSessionsInTheOrderOfTheirUse) {
  Client first = session("First");
  jump();
  session("Second");
  daemon.shift_clock({});
  const Client third = session("Third");
  EXPECT_THAT(titles(), ElementsAre("Third", "Second", "First"));
  EXPECT_EQ(box.tenon_json({"run", "--continue", "--output", "json", "Go on"}).at("session_id"),
            third.session().c_str());
  jump();
  first.turn("Again");
  EXPECT_THAT(titles(), ElementsAre("First", "Third", "Second"));
}

TEST_P(ClockJump, NeitherEndsACommandNorPutsItsTimeoutOff) {
  const Pause pause;
  const Witness endless;
  Client client = daemon.connect();
  model.plan({pause.between("true", "echo survived"), calls("bash", {{"command", endless.endless()}, {"timeout", 1}})});
  client.start_turn("Go");
  pause.wait();
  jump();
  client.call("_tenon/daemon/status", {});  // The loop wakes, and looks at its timers.
  pause.release();
  endless.wait_until_ready();
  daemon.shift_clock(days(2 * GetParam()));
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(client.transcript(), ElementsAre("user: Go", "bash: completed", "bash: failed", "agent: Done."));
}

TEST_P(ClockJump, CountsEachReplyOnceAndNoTimeForTheJump) {
  Client client = session("First");
  jump();
  client.turn("Second");
  daemon.shift_clock({});
  client.turn("Third");
  const json::value usage = box.tenon_json({"usage", "--days", "1000", "--json"});
  EXPECT_EQ(Peek(usage)["total"]["replies"].integer(), 3);
  EXPECT_LT(Peek(usage)["total"]["active_seconds"].integer(), 600);
}

TEST_P(ClockJump, ExpiresNothingByItselfAndNothingThatWasJustUsed) {
  box.configure({{"keep_sessions_days", 30}});
  session("Before").call_on_session("_tenon/detach");
  jump();
  session("After").call_on_session("_tenon/detach");
  EXPECT_THAT(titles(), ElementsAre("After", "Before"));
  EXPECT_THAT(box.tenon({"gc"}), ExitsWith(0));
  EXPECT_THAT(titles(), AllOf(Contains("After"), SizeIs(GetParam() > 0 ? 1 : 2)));
}

TEST_P(ClockJump, NeverHasTheWrongChangeUndone) {
  Client first = session("First", {writes("a", "1\n")});
  jump();
  model.turn(first, "More", {writes("b", "2\n")});
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_THAT(tree_of(box.project.path()), ElementsAre(testing::Key("a")));

  session("Second", {writes("c", "3\n")});
  const Outcome outcome = box.tenon({"undo"});  // Where times cannot tell which session came last, it asks.
  EXPECT_THAT(outcome, ExitsWith(GetParam() > 0 ? 0 : 1));
  EXPECT_TRUE(fs::exists(box.project / "a"));
  EXPECT_EQ(fs::exists(box.project / "c"), GetParam() < 0);
}

}  // namespace
}  // namespace tenon::test
