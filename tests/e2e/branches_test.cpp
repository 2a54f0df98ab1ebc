// History in pages, and its branches.
#include <random>

#include "lasting.hpp"

namespace tenon::test {
namespace {

// Repeats the last thing that the user said.
Reply echo(const Request& request) { return thinks("Hm.") + says("Re " + request.user_texts.back()); }

std::vector<std::string> line_of(const Sandbox& box, const std::string& session) {
  std::vector<std::string> line = box.attach(session).transcript();
  std::erase(line, "thought: Hm.");
  return line;
}

std::string id_of(const Client& client, std::size_t message) {
  return std::string(client.updates("user_message").at(message)["messageId"].text());
}

using Branches = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, Branches, all_formats);

TEST_P(Branches, AnEditKeepsTheOldLineAndTheCachedPrompt) {
  const ScriptedModel model(echo);
  const Sandbox box(model, "ask", GetParam());
  Client client = box.connect();
  for (const char* text : {"A", "B", "C"}) client.turn(text);
  client.start_turn("B2", with_options({{"replaces", id_of(client, 1)}}));
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(client.wait_for("_tenon/line")["params"]["branch"].integer(), 2);
  EXPECT_THAT(line_of(box, client.session()), ElementsAre("user: A", "agent: Re A", "user: B2", "agent: Re B2"));
  EXPECT_TRUE(model.request(3).extends(model.request(0)));

  box.kill_daemon();
  Client later = box.attach(client.session());
  later.call_on_session("_tenon/branches/switch", {{"id", 1}});
  later.turn("D");
  EXPECT_THAT(line_of(box, client.session()), ElementsAre("user: A", "agent: Re A", "user: B", "agent: Re B", "user: C",
                                                          "agent: Re C", "user: D", "agent: Re D"));
  EXPECT_TRUE(model.request(4).extends(model.request(2)));
}

TEST_P(Branches, AMessageIsLeftOutAndBroughtBack) {
  const ScriptedModel model{thinks("Hm.") + reads("."), says("One."), says("Two."), says("Three.")};
  const Sandbox box(model, "ask", GetParam());
  Client client = box.connect();
  client.turn("A secret");
  const Peek history = client.call_on_session("_tenon/history")["messages"];
  std::string call(history[1]["updates"][0]["messageId"].text());
  client.call_on_session("_tenon/omit", {{"messageId", call.substr(0, call.find('-'))}});
  EXPECT_THAT(command(box, client, "/omit " + id_of(client, 0).substr(0, 8)), HasSubstr("no longer"));
  EXPECT_THAT(client.turn("B"), EndsWell());
  EXPECT_THAT(model.request(2).user_text(), Not(HasSubstr("secret")));
  EXPECT_THAT(model.request(2).results, IsEmpty());
  EXPECT_THAT(command(box, client, "/messages"), HasSubstr("you (left out): A secret"));
  command(box, client, "/include " + id_of(client, 0));
  client.turn("C");
  EXPECT_THAT(model.request(3).user_text(), HasSubstr("secret"));
}

TEST(Branching, ByCommands) {
  const ScriptedModel model{says("One."), says("Another."), says("Third.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.new_session();
  EXPECT_THAT(command(box, client, "/retry"), HasSubstr("no message yet"));
  client.turn("Hi");
  EXPECT_THAT(command(box, client, "/retry"), StartsWith("Another.\n"));
  EXPECT_EQ(model.request(1).prompt, model.request(0).prompt);
  EXPECT_THAT(command(box, client, "/edit last Hello"), StartsWith("Third.\n"));
  EXPECT_THAT(command(box, client, "/edit 0000 Hello"), HasSubstr("no message \"0000\""));
  EXPECT_THAT(command(box, client, "/branches delete 3"), HasSubstr("switch to another"));
  command(box, client, "/branches name 1 The first");
  EXPECT_THAT(command(box, client, "/branches delete the first"),
              AllOf(Not(HasSubstr("- 1")), HasSubstr("- 3 (current): Hello")));
  EXPECT_THAT(command(box, client, "/branches all"), HasSubstr("- 1 The first (deleted): Hi (2 messages)"));
  EXPECT_THAT(command(box, client, "/switch the first"), HasSubstr("agent: One."));
  EXPECT_THAT(command(box, client, "/branches"), HasSubstr("- 1 The first (current)"));
}

TEST(Branching, KeepsTheSessionsModeAndWaitsForNoTurn) {
  const ScriptedModel model{says("One."), says("Two."), holds() + says("Three.")};
  const Sandbox box(model, "bypass");
  Client client = box.connect();
  client.turn("Hi");
  client.turn("/retry");
  client.set("mode", "plan");
  client.call_on_session("_tenon/branches/switch", {{"id", 1}});
  client.start_turn("More");
  EXPECT_THAT(model.request(2).user_text(), HasSubstr("Plan mode is on"));
  EXPECT_THAT(command(box, client, "/switch 2"), HasSubstr("a turn is running"));
}

TEST(Branching, TakesTheFilesAlongOnlyWhenAsked) {
  const ScriptedModel model{writes("a", "one\n"), says("One."), writes("b", "two\n"), says("Two."), says("Three.")};
  const Sandbox box(model, "accept-edits");
  Client client = box.connect();
  client.turn("Write");
  EXPECT_THAT(client.turn("/retry --files"), EndsWell());
  EXPECT_FALSE(fs::exists(box.project / "a"));
  command(box, client, "/switch 1 --files");
  EXPECT_EQ(box.project.read("a"), "one\n");
  EXPECT_FALSE(fs::exists(box.project / "b"));
  command(box, client, "/retry");
  EXPECT_EQ(box.project.read("a"), "one\n");
  EXPECT_THAT(model.request(4).user_text(), HasSubstr("Files may hold changes"));
}

TEST(Branching, AClientThatWasAwayIsGivenTheNewLine) {
  const ScriptedModel model(echo);
  const Sandbox box(model);
  Client client = box.connect();
  client.turn("A");
  const Peek last = client.call_on_session("_tenon/history")["last"];
  command(box, client, "/edit last B");
  Client back = box.connect();
  back.attach(client.session(), {{"type", "_tenon/seq"}, {"seq", last.value()}});
  EXPECT_TRUE(back.wait_for("_tenon/line")["params"]["replays"].is_true());
  EXPECT_THAT(back.transcript(), ElementsAre("user: B", "thought: Hm.", "agent: Re B"));
}

TEST(Fork, GoesOnApartFromItsSource) {
  const ScriptedModel model(echo);
  const Sandbox box(model);
  Client client = box.connect();
  for (const char* text : {"A", "B", "/edit last C", "/compact", "D"}) client.turn(text);
  const std::string whole(client.call_on_session("session/fork")["sessionId"].text());
  const std::string part(
      client.call_on_session("session/fork", with_options({{"at", id_of(client, 2)}}))["sessionId"].text());
  const Request last = model.last_request();
  client.call_on_session("session/delete");

  EXPECT_THAT(box.attach(whole).turn("E"), EndsWell());
  EXPECT_TRUE(model.last_request().extends(last));
  EXPECT_THAT(line_of(box, part), ElementsAre("user: A", "agent: Re A"));
}

TEST(Branching, AtRandomAlwaysShowsAndSendsTheRightLine) {
  const ScriptedModel model(echo);
  const Sandbox box(model);
  Client client = box.connect();
  client.new_session();
  std::seed_seq seed{5};
  std::mt19937 random(seed);
  using Line = std::vector<std::pair<std::string, std::string>>;  // Ids and texts.
  std::vector<Line> lines(1);
  std::size_t current = 0;
  for (int step = 0; step < 60; ++step) {
    const auto choice = random() % 4;
    if (choice == 0) {
      current = random() % lines.size();
      client.call_on_session("_tenon/branches/switch", {{"id", current + 1}});
      continue;
    }
    json::object options;
    if (choice == 1 && !lines[current].empty()) {
      Line kept = lines[current];
      const std::size_t cut = random() % kept.size();
      options["replaces"] = kept[cut].first;
      kept.resize(cut);
      current = lines.size();
      lines.push_back(kept);
    }
    const std::string text = fmt::format("m{}", step);
    lines[current].emplace_back(prompt(client, text, options)["messageId"].text(), text);
    ASSERT_THAT(client.wait_for_turn_end(), EndsWell());

    std::vector<std::string> said, shown;
    for (const auto& [id, each] : lines[current]) {
      said.push_back(each);
      shown.insert(shown.end(), {"user: " + each, "agent: Re " + each});
    }
    ASSERT_EQ(model.last_request().user_texts, said);
    ASSERT_EQ(line_of(box, client.session()), shown);
  }
}

TEST(History, ComesInPagesNewestFirstWithNoGapToTheLiveEvents) {
  const ScriptedModel model([](const Request& request) {
    return request.results.size() < request.user_texts.size() ? reads(".") : says("Done.");
  });
  const Sandbox box(model);
  Client client = box.connect();
  for (const char* text : {"A", "B", "C"}) client.turn(text);
  const auto all = client.transcript();
  box.stop_daemon();

  Client reader = box.connect();
  std::deque<json::value> frames;
  json::object params{{"sessionId", client.session()}, {"limit", 2}};
  Peek page;
  int pages = 0;
  do {
    page = reader.call("_tenon/history", params);
    for (const json::value& message : page["messages"].items()) {
      const json::array& updates = Peek(message)["updates"].items();
      for (auto update = updates.rbegin(); update != updates.rend(); ++update) {
        frames.emplace_front(
            json::object{{"method", "session/update"}, {"params", {{"sessionId", "s"}, {"update", *update}}}});
      }
    }
    params["before"] = page["before"].value();
    ++pages;
  } while (page["before"]);
  EXPECT_EQ(pages, 5);
  EXPECT_EQ(transcript_of(std::vector<Peek>(frames.begin(), frames.end()), "s"), all);

  box.attach(client.session()).turn("D");
  reader.attach(client.session(), {{"type", "_tenon/seq"}, {"seq", page["last"].integer() + 1}});
  EXPECT_THAT(reader.transcript(), ElementsAre("user: D", "read: completed", "agent: Done."));
}

TEST(Branching, ARetryKeepsWhatTheUserHasJustChanged) {
  const ScriptedModel model(echo);
  const Sandbox box(model);
  Client client = box.connect();
  for (const char* text : {"A secret", "B"}) client.turn(text);
  command(box, client, "/omit " + id_of(client, 0));
  client.call_on_session("_tenon/omit", {{"messageId", client.updates("agent_message_chunk")[0]["messageId"].text()}});
  command(box, client, "/todo add Mine");
  command(box, client, "/retry");
  EXPECT_THAT(model.last_request().user_text(), AllOf(Not(HasSubstr("secret")), HasSubstr("Mine")));
  EXPECT_THAT(command(box, client, "/goal"), HasSubstr("no goal"));
}

TEST(Branching, RetriesAreSiblings) {
  const ScriptedModel model(echo);
  const Sandbox box(model);
  Client client = box.connect();
  for (const char* text : {"A", "B"}) client.turn(text);
  for (int tries = 0; tries < 2; ++tries) command(box, client, "/retry");
  const Peek branches = client.call_on_session("_tenon/branches/list")["branches"];
  ASSERT_THAT(branches.items(), SizeIs(3));
  for (const char* member : {"parent", "from"}) EXPECT_EQ(branches[1][member].integer(), branches[2][member].integer());
}

TEST(History, SaysWhichTurnsEndedBadly) {
  const ScriptedModel model{fails(400, "no such thing"), says("Fine.")};
  const Sandbox box(model);
  Client client = box.connect();
  for (const char* text : {"A", "B"}) client.turn(text);
  const Peek messages = client.call_on_session("_tenon/history")["messages"];
  ASSERT_THAT(messages.items(), SizeIs(3));
  EXPECT_FALSE(messages[0]["ended"] || messages[1]["ended"]);
  EXPECT_THAT(messages[2]["ended"]["error"].text(), HasSubstr("no such thing"));
}

TEST(Branching, TheLastMessageMayBeASteer) {
  const ScriptedModel model{holds() + reads("."), says("One."), says("Two.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("The task");
  model.wait_for_holds(1);
  box.tenon({"run", "--background", "--steer", "Keep db"});
  model.release();
  client.wait_for_turn_end();
  command(box, client, "/edit last Keep src");
  EXPECT_THAT(model.request(2).user_texts, ElementsAre("The task", "Keep src"));
}

TEST(History, ThatEndsInACodeBlockIsExportedWhole) {
  const ScriptedModel model{says("1. So:\n   ```sh\n   make"), says("```\nwhole\n```")};
  const Sandbox box(model);
  Client client = box.connect();
  for (const char* text : {"A", "B"}) client.turn(text);
  EXPECT_THAT(box.tenon({"export", client.session()}).out,
              AllOf(HasSubstr("make\n   ```\n\n## User"), testing::EndsWith("whole\n```\n")));
}

}  // namespace
}  // namespace tenon::test
