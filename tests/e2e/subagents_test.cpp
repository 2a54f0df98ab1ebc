#include "team.hpp"

namespace tenon::test {
namespace {

using Subagents = TeamTest;

// The id in the result that ends a report.
std::string id_in(const Request& request) {
  const std::string& text = request.last_result().text;
  return text.substr(text.rfind(']') - 8, 8);
}

TEST_F(Subagents, WorkSideBySideAndReportInCallOrder) {
  cast.add("MAIN", {delegates("FIRST job", {{"role", "researcher"}}) + delegates("SECOND job"), says("Both done.")});
  cast.add("FIRST", {holds() + says("Report one.")});
  cast.add("SECOND", {holds() + says("Report two.")});
  Client client = box.connect();
  client.start_turn("MAIN task");
  cast.model.wait_for_holds(2);
  cast.model.release();
  cast.model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());

  const Request last = cast.model.last_request();
  EXPECT_THAT(last.results[0].text, StartsWith("Report one."));
  EXPECT_THAT(last.results[1].text, StartsWith("Report two."));
  const Request researcher = cast.requests_of("FIRST").at(0);
  EXPECT_THAT(researcher.user_text(), Not(HasSubstr("MAIN")));
  EXPECT_THAT(researcher.tools, AllOf(Contains("read"), Not(Contains("write"))));
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).as_array().size(), 1U);
}

TEST_F(Subagents, CountTowardsTheTurnsUsageAndAreUndoneWithIt) {
  box.project.write("a", "1\n");
  cast.add("MAIN", {delegates("CHILD"), says("Done.")});
  cast.add("CHILD", {writes("b", "new\n") + runs("echo 2 >a"), says("Wrote.")});
  const json::value result = box.tenon_json({"run", "--output", "json", "MAIN"});
  EXPECT_EQ(Peek(result)["usage"]["output"].integer(), 4 * output_tokens);
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(box.project.read("a"), "1\n");
  EXPECT_FALSE(fs::exists(box.project / "b"));
}

TEST_F(Subagents, AskTheParentsClientsAndShareTheRulesThatTheyGive) {
  set_mode("ask");
  cast.add("MAIN", {delegates("CHILD"), runs("touch made"), says("Done.")});
  cast.add("CHILD", {delegates("GRAND"), says("It did.")});
  cast.add("GRAND", {runs("touch made"), delegates("DEEPER"), says("Made.")});
  Client client = box.connect();
  client.start_turn("MAIN");
  EXPECT_THAT(std::string(client.wait_for_approval()["params"]["title"].text()), HasSubstr("touch made"));
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).at(0).at("state"), "needs_you");
  const std::string session = client.session();
  client.close();

  Client later = box.attach(session);
  later.choose(later.wait_for_approval(), "session");
  later.wait_until_shown("agent: Done.");
  EXPECT_TRUE(fs::exists(box.project / "made"));
  EXPECT_THAT(cast.requests_of("GRAND").back().last_result().text, HasSubstr("two levels"));
}

using P43_SubagentsUnattended = TeamTest;

TEST_F(P43_SubagentsUnattended, AreRefusedAtOnceWithTheFlagThatWouldAllowIt) {
  set_mode("ask");
  cast.add("MAIN", {delegates("CHILD"), says("Done.")});
  cast.add("CHILD", {runs("touch made"), says("Could not.")});
  EXPECT_THAT(box.tenon({"run", "MAIN"}), ExitsWith(0));
  EXPECT_THAT(cast.requests_of("CHILD").back().last_result().text, HasSubstr("--allow"));
  EXPECT_FALSE(fs::exists(box.project / "made"));
}

TEST_F(Subagents, HaveNoMoreRightsThanTheParentHasNow) {
  cast.add("MAIN", {delegates("/run touch by-command; CHILD"), says("Done.")});
  cast.add("CHILD", {runs("touch denied"), holds() + writes("late", "x"), says("Could not.")});
  Client client = box.connect();
  client.new_session({{"deny", "Bash(touch *)"}});
  client.start_turn("MAIN");
  cast.model.wait_for_holds(1);
  client.set("mode", "plan");
  cast.model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_TRUE(fs::is_empty(box.project.path()));
}

TEST_F(Subagents, StopAskingOnceTheParentsModeAllowsIt) {
  set_mode("ask");
  cast.add("MAIN", {delegates("CHILD"), says("Done.")});
  cast.add("CHILD", {holds() + writes("late", "x\n"), says("Wrote.")});
  Client client = box.connect();
  client.start_turn("MAIN");
  cast.model.wait_for_holds(1);
  client.set("mode", "accept-edits");
  cast.model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(box.project.read("late"), "x\n");
}

TEST_F(Subagents, KeepToTheToolsOfTheParentsAgent) {
  box.home.write("agents/boss.md", "---\nname: boss\ndescription: Leads\ndisallowedTools: Bash\n---\nLead.\n");
  cast.add("MAIN", {delegates("CHILD"), says("Done.")});
  cast.add("CHILD", {runs("touch made"), says("Could not.")});
  EXPECT_THAT(box.tenon({"run", "--agent", "boss", "MAIN"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "made"));
}

TEST_F(Subagents, InTheBackgroundTalkWithTheParentWhoseTurnWaitsForThem) {
  cast.add("MAIN", {delegates("CHILD", {{"background", true}}), says("Waiting.")});
  cast.then([&](const Request& request) {
    const std::string text = request.user_text();
    return delegates("Use tabs", {{"id", text.substr(text.find(" says: ") - 8, 8)}});
  });
  cast.then(always(says("Waiting again.")));
  cast.then(always(says("All done.")));
  cast.add("CHILD", {holds() + delegates("Which style?", {{"id", "parent"}})});
  cast.then([](const Request& request) {  // The answer may or may not have come by now.
    return holds() + says(request.user_text().find("Use tabs") == npos ? "Thinking." : "Used tabs.");
  });
  cast.then(always(says("Used tabs.")));
  Client client = box.connect();
  client.start_turn("MAIN");
  client.wait_until_shown("agent: Waiting.");
  cast.model.release();
  client.wait_until_shown("agent: Waiting again.");
  cast.model.release();
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_THAT(cast.model.last_request().user_text(), AllOf(HasSubstr("Which style?"), HasSubstr("Used tabs.")));
  EXPECT_THAT(cast.requests_of("CHILD").back().user_text(), HasSubstr("Use tabs"));
}

TEST_F(Subagents, InTheBackgroundDoNotHoldUpTheUsersNextMessage) {
  cast.add("MAIN", {delegates("CHILD", {{"background", true}}), says("Waiting."), says("Four."), says("It is done.")});
  cast.add("CHILD", {holds() + says("Report.")});
  Client client = box.connect();
  client.start_turn("MAIN");
  client.wait_until_shown("agent: Waiting.");
  client.start_turn("Two and two?");
  client.wait_until_shown("agent: Four.");
  cast.model.release();
  client.wait_until_shown("agent: It is done.");
}

TEST_F(Subagents, AreInterruptedWithTheParentAndResumedAfterARestart) {
  const Witness work;
  cast.add("MAIN", {delegates("CHILD")});
  cast.add("CHILD", {runs(work.endless()), says("Finished now.")});
  Client client = box.connect();
  client.start_turn("MAIN");
  work.wait_until_ready();
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  work.wait_until_gone();
  box.kill_daemon();

  cast.add("AGAIN", {delegates("Go on", {{"id", last_id(client)}}), says("Done.")});
  EXPECT_THAT(box.attach(client.session()).turn("AGAIN"), EndsWell());
  EXPECT_THAT(cast.model.last_request().last_result().text, StartsWith("Finished now."));
  const std::vector<Request> childs = cast.requests_of("CHILD");
  EXPECT_TRUE(childs.back().extends(childs.front()));
}

TEST_F(Subagents, LeaveNoJobWhenTheParentIsStopped) {
  const Witness server;
  cast.add("MAIN", {delegates("CHILD"), says("Done.")});
  cast.add("CHILD", {runs("(" + server.endless() + ") &"), says("It runs.")});
  box.tenon({"run", "MAIN"});
  server.wait_until_ready();
  EXPECT_THAT(box.tenon({"stop"}), ExitsWith(0));
  server.wait_until_gone();
}

TEST_F(Subagents, CanBeOpenedPausedAndStoppedByTheUser) {
  cast.add("MAIN", {delegates("CHILD"), says("I see.")});
  cast.add("CHILD", {holds() + runs("touch first"), says("Half") + holds()});
  Client client = box.connect();
  client.start_turn("MAIN");
  cast.model.wait_for_holds(1);
  const std::string id = last_id(client);
  command(box, client, "/subagents pause " + id);
  prompt(client, "/subagents open " + id);
  Client inside = box.attach(std::string(client.wait_for("_tenon/open")["params"]["target"].text()));
  cast.model.release();
  inside.wait_until_shown("bash: completed");
  EXPECT_THAT(command(box, client, "/subagents"), HasSubstr("paused"));
  EXPECT_THAT(cast.requests_of("CHILD"), SizeIs(1));

  command(box, client, "/subagents resume " + id);
  inside.wait_until_shown("agent: Half");
  command(box, client, "/subagents stop " + id);
  client.wait_until_shown("agent: I see.");
  EXPECT_THAT(cast.model.last_request().last_result().text, HasSubstr("stopped before"));
}

TEST_F(Subagents, AreDeletedWithTheirParentEvenAtWork) {
  cast.add("MAIN", {delegates("CHILD"), delegates("LATER")});
  cast.add("CHILD", {says("A walrus of a report.")});
  cast.add("LATER", {holds()});
  Client client = box.connect();
  client.start_turn("MAIN");
  cast.model.wait_for_holds(1);
  EXPECT_THAT(box.tenon({"delete", client.session()}), ExitsWith(0));
  EXPECT_THAT(files_holding(box.home, "walrus"), IsEmpty());
}

TEST_F(Subagents, AnUnknownRoleOrIdNamesThoseThatThereAre) {
  cast.add("MAIN",
           {delegates("x", {{"role", "wizard"}}), delegates("CHILD"), delegates("x", {{"id", "zz"}}), says("Oh.")});
  cast.add("CHILD", {says("Hi.")});
  box.connect().turn("MAIN");
  const auto results = cast.model.last_request().results;
  EXPECT_THAT(results[0].text, AllOf(HasSubstr("wizard"), HasSubstr("review")));
  EXPECT_THAT(results[2].text, HasSubstr(id_in(cast.requests_of("MAIN")[2])));
}

TEST_F(Subagents, ATeamsRolesMayStandApart) {
  cast.add("Sub-agents have worked", {says("The team is done.")});
  for (const std::string role : {"plan", "review", "tester"}) cast.add("part of \"" + role, {says("Seen.")});
  EXPECT_EQ(box.tenon({"run", "/team planner, reviewer + tester Look"}).out, "The team is done.\n");
  EXPECT_THAT(cast.requests_of("part of \"tester"), SizeIs(1));
  EXPECT_THAT(cast.requests_of("part of \"engineer"), IsEmpty());
}

TEST_F(Subagents, ATeamPassesItsReportsOnFromPhaseToPhase) {
  cast.add("Sub-agents have worked", {says("The team is done.")});
  cast.add("part of \"plan\"", {says("PLAN: one file.")});
  cast.add("part of \"engineer\"",
           {writes("a", "draft\n"), says("CODE: wrote a."), writes("a", "final\n"), says("Fixed.")});
  cast.add("part of \"review\"", {says("REVIEW: it is a draft.")});
  cast.add("part of \"tester\"", {says("TEST: passes.")});
  EXPECT_EQ(box.tenon({"run", "/team Make a file"}).out, "The team is done.\n");
  EXPECT_THAT(cast.requests_of("part of \"review\"").at(0).user_text(), AllOf(HasSubstr("PLAN:"), HasSubstr("CODE:")));
  EXPECT_THAT(cast.requests_of("part of \"engineer\"").back().user_texts.back(),
              AllOf(HasSubstr("REVIEW:"), HasSubstr("TEST:")));
  EXPECT_EQ(box.project.read("a"), "final\n");
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "a"));
}

}  // namespace
}  // namespace tenon::test
