#include "../e2e/team.hpp"

namespace tenon::test {
namespace {

using TeamLimits = TeamTest;

TEST_F(TeamLimits, SixteenSubagentsWorkAndOneMoreIsRefused) {
  Reply all;
  for (int n = 0; n < 17; ++n) all = all + delegates("CHILD", {{"background", true}});
  cast.add("MAIN", {all, holds() + says("Waiting.")});
  cast.add("CHILD", std::vector<Reply>(16, holds() + says("Done.")));
  Client client = box.connect();
  client.start_turn("MAIN");
  cast.model.wait_for_holds(17);
  EXPECT_THAT(cast.requests_of("CHILD"), SizeIs(16));
  EXPECT_THAT(cast.requests_of("MAIN").back().last_result().text, HasSubstr("16 sub-agents are at work already"));
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  cast.model.wait_for_holds(0);
}

TEST_F(TeamLimits, ATeamHasTwelveRolesWhoseReportsShareOneResult) {
  std::string roles = "coder";
  for (int n = 1; n < 12; ++n) roles += ",coder";
  cast.add("MAIN",
           {delegates("CHILD", {{"role", roles + ",coder"}}), delegates("CHILD", {{"role", roles}}), says("Oh.")});
  cast.add("CHILD", std::vector<Reply>(12, says("First " + std::string(10'000, '.') + " last")));
  EXPECT_THAT(box.connect().turn("MAIN"), EndsWell());
  const std::vector<Request::Result> results = cast.model.last_request().results;
  ASSERT_THAT(results, SizeIs(2));
  EXPECT_THAT(results[0].text, HasSubstr("up to 12 roles"));
  EXPECT_THAT(results[1].text, AllOf(HasSubstr("Phase 12"), HasSubstr("left out"), testing::EndsWith(" last")));
  EXPECT_LT(results[1].text.size(), 51'000U);
}

TEST_F(TeamLimits, DeepMakesAtMostEightAttempts) {
  EXPECT_THAT(box.tenon({"config", "set", "deep.attempts", "8"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"config", "set", "deep.attempts", "9"}).err, HasSubstr("expected 1 to 8"));
}

}  // namespace
}  // namespace tenon::test
