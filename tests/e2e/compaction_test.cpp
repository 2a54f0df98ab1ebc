// A conversation that outgrows the window.
#include "lasting.hpp"

namespace tenon::test {
namespace {

std::int64_t count_summaries(const ModelServer& model) {
  const std::vector<Request> requests = model.requests();
  return std::ranges::count_if(requests, asks_for_summary);
}

std::string filler(int n, std::size_t size) {
  std::string text;
  while (text.size() < size) text += fmt::format("line {} of file {}\n", text.size(), n);
  return text;
}

// Reads `files` files one by one, in a window that it keeps to as a provider would.
Script reader(int files, std::int64_t window, Reply summary = says("SUMMARY")) {
  return [files, window, summary = std::move(summary), next = std::make_shared<int>(0)](const Request& request) {
    if (request.input_tokens > window) return fails(400, "prompt is too long: it exceeds the context window");
    if (asks_for_summary(request)) return summary;
    return *next < files ? thinks("Hm.") + reads(fmt::format("f{}", (*next)++)) : says("Done.");
  };
}

void write_files(const Sandbox& box, int files, std::size_t size = 3'000) {
  for (int n = 0; n < files; ++n) box.project.write(fmt::format("f{}", n), filler(n, size));
}

TEST(P30_TheTaskSurvives, WhateverTheSummarySays) {
  std::vector<Reply> steps{says("X is done."),
                           calls(Calls{"todo", R"({"todos": [{"content": "Open item", "status": "pending"}]})"}),
                           calls("bash", {{"command", "sleep 300"}, {"background", true}}), reads("sub/a")};
  for (int n = 0; n < 25; ++n) steps.push_back(reads(fmt::format("f{}", n)));
  steps.push_back(says("Done."));
  const ScriptedModel model([next = in_order(steps)](const Request& request) {
    return asks_for_summary(request) ? says("We did X.") : next(request);
  });
  Sandbox box(model, "bypass");
  box.configure({{"providers", window_of(16'000)}});
  write_files(box, 25);
  box.project.write("AGENTS.md", "Root rule.");
  box.project.write("sub/AGENTS.md", "Nested rule.");
  box.project.write("sub/a", "a");
  Client client = box.connect();
  client.turn("Do X");
  const std::string task = "Now do Y, and  leave `db/` alone";
  EXPECT_THAT(client.turn(task), EndsWell());

  ASSERT_GE(count_summaries(model), 1);
  const std::vector<Request> requests = model.requests();
  const auto asked = std::ranges::find_if(requests, asks_for_summary);
  EXPECT_TRUE(asked->extends(*std::prev(asked)));  // So the provider's cache pays for most of it.
  for (const Request& after : {*std::next(asked), requests.back()}) {
    EXPECT_THAT(after.user_text(), AllOf(HasSubstr(task), HasSubstr("We did X."), HasSubstr("goal\nDo X"),
                                         HasSubstr("Open item"), HasSubstr("sleep 300"), HasSubstr("Nested rule.")));
    EXPECT_THAT(after.system, HasSubstr("Root rule."));
  }
  EXPECT_LT(std::next(asked)->input_tokens, asked->input_tokens / 2);
  EXPECT_THAT(std::next(asked)->last_result().text, AllOf(HasSubstr("of file"), Not(HasSubstr("left out"))));
  for (std::size_t n = 1; n < requests.size(); ++n) {
    EXPECT_TRUE(asks_for_summary(requests[n - 1]) || requests[n].extends(requests[n - 1])) << n;
  }
}

using P31_TooBigToCompact = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, P31_TooBigToCompact, all_formats);

TEST_P(P31_TooBigToCompact, AWindowSmallerThanWasKnownIsRecoveredFrom) {
  const ScriptedModel model(reader(20, 9'000));
  const Sandbox box(model, "ask", GetParam());
  write_files(box, 20);
  Client client = box.connect();
  EXPECT_THAT(client.turn("Read them all"), EndsWell());
  EXPECT_THAT(model.last_request().user_text(), AllOf(HasSubstr("Read them all"), HasSubstr("SUMMARY")));

  box.kill_daemon();
  Client later = box.attach(client.session());
  EXPECT_EQ(later.transcript(), client.transcript());
  EXPECT_EQ(later.updates("compaction_update").back()["summary"][0]["text"].text(), "SUMMARY");
  const Request last = model.last_request();
  const std::size_t count = model.requests().size();
  later.turn("More");
  EXPECT_TRUE(model.request(count).extends(last));
}

TEST(P31_ASmallerModel, GetsTheHistoryInPartsThatUpdateOneSummary) {
  const auto window = std::make_shared<std::atomic<std::int64_t>>(200'000);
  const ScriptedModel model(
      [window, read = reader(40, 200'000), parts = std::make_shared<int>(0)](const Request& request) {
        if (request.input_tokens > *window) throw BadInput("a request was larger than the window that tenon knew");
        return asks_for_summary(request) ? says(fmt::format("SUMMARY {}.", ++*parts)) : read(request);
      });
  Sandbox box(model);
  write_files(box, 40);
  Client client = box.connect();
  client.turn("Read them all");
  *window = 8'000;
  box.configure({{"providers", window_of(8'000)}});
  const std::size_t before = model.requests().size();
  EXPECT_THAT(client.turn("And now?"), EndsWell());
  ASSERT_GE(count_summaries(model), 3);
  EXPECT_THAT(model.request(before + 1).user_text(), HasSubstr("SUMMARY 1."));
  EXPECT_THAT(model.last_request().user_text(),
              AllOf(HasSubstr(fmt::format("SUMMARY {}.", count_summaries(model))), HasSubstr("And now?")));
}

TEST(P31_AFailedSummary, DiscardsNothing) {
  for (const Reply& summary : {says(" \n"), reads("."), fails(400, "no")}) {
    const ScriptedModel model(reader(3, 100'000, summary));
    const Sandbox box(model);
    write_files(box, 3);
    Client client = box.connect();
    client.turn("Read");
    const Request before = model.last_request();
    EXPECT_THAT(client.turn("/compact").error, HasSubstr("kept whole"));
    EXPECT_EQ(client.updates("compaction_update").back()["status"].text(), "failed");
    EXPECT_THAT(client.turn("More"), EndsWell());
    EXPECT_TRUE(model.last_request().extends(before));
  }
}

TEST(P31_AMessageLargerThanTheWindow, FailsAloneAndTheSessionGoesOn) {
  const ScriptedModel model(reader(0, 8'000));
  Sandbox box(model);
  box.configure({{"providers", window_of(8'000)}});
  Client client = box.connect();
  client.turn("Hi");
  EXPECT_THAT(client.turn(filler(0, 100'000)).error, HasSubstr("too long"));
  EXPECT_THAT(client.turn("Never mind"), EndsWell());
}

TEST(P23_CrashInMidCompaction, LosesNothing) {
  const ScriptedModel model{says("One."), says("Half a summ") + holds(), says("Two.")};
  const Sandbox box(model);
  Client before = box.connect();
  before.turn("First");
  before.start_turn("/compact");
  model.wait_for_holds(1);
  EXPECT_EQ(box.tenon_json({"sessions", "--json"}).at(0).at("state"), "running");
  box.kill_daemon();
  EXPECT_THAT(box.attach(before.session()).turn("Second"), EndsWell());
  EXPECT_TRUE(model.request(2).extends(model.request(0)));
}

using Compact = EachVersion;
INSTANTIATE_TEST_SUITE_P(Acp, Compact, both_versions);

TEST_P(Compact, ByHandStartsNoTurnAndUpdatesTheLastSummary) {
  const ScriptedModel model(reader(6, 100'000));
  const Sandbox box(model);
  write_files(box, 6);
  Client client = box.connect(GetParam());
  client.turn("Read");
  EXPECT_THAT(command(box, client, "/context"), ContainsRegex("tokens are in use.*\n\n- Results of read"));
  const std::int64_t used = client.call_on_session("_tenon/window")["used"].integer();
  const std::size_t before = model.requests().size();
  EXPECT_THAT(client.turn("/compact the parser"), EndsWell());
  EXPECT_THAT(model.requests(), SizeIs(before + 1));
  EXPECT_THAT(model.last_request().user_texts.back(), HasSubstr("focus on this: the parser"));
  EXPECT_LT(client.call_on_session("_tenon/window")["used"].integer(), used * 3 / 4);
  EXPECT_THAT(command(box, client, "/summary"), HasSubstr("SUMMARY"));

  client.turn("More");
  EXPECT_THAT(model.last_request().results.front().text, HasSubstr("left out"));
  client.turn("/compact");
  EXPECT_THAT(model.last_request().user_text(), HasSubstr("SUMMARY"));
}

TEST(P32_Loops, AWindowThatRefillsAtOncePausesTheTurn) {
  const ScriptedModel model([next = std::make_shared<int>(0)](const Request& request) {
    return asks_for_summary(request) ? says("SUMMARY")
                                     : says(filler(++*next, 30'000)) + reads(fmt::format("f{}", *next));
  });
  Sandbox box(model);
  box.configure({{"providers", window_of(8'000)}});
  write_files(box, 10);
  const Outcome outcome = box.tenon({"run", "Go"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("straight after each of 3 compactions"));
}

TEST(P32_Loops, ARepeatedFailureIsPointedOutAndThenPauses) {
  const ScriptedModel model{always(reads("missing"))};
  const Sandbox box(model);
  const Outcome outcome = box.tenon({"run", "Go"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("same result 4 times: Read missing"));
  EXPECT_THAT(model.requests(), SizeIs(4));
  EXPECT_THAT(model.request(3).user_text(), HasSubstr("Do something else"));
}

TEST(P32_Loops, TheUserHintsSkipsGoesOnOrStops) {
  const ScriptedModel model{always(reads("missing"))};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Go");
  const Peek first = client.wait_for_approval();
  EXPECT_THAT(first["params"]["description"].text(), HasSubstr("read 4 (4 failed)"));
  client.choose(first, "hint");
  client.respond(client.wait_for("elicitation/create"),
                 {{"action", "accept"}, {"content", {{"answer", "Look in src"}}}});
  EXPECT_THAT(model.request(4).user_texts.back(), HasSubstr("Look in src"));
  client.choose(client.wait_for_approval(), "skip");
  EXPECT_THAT(model.request(8).user_texts.back(), HasSubstr("skip this"));
  client.approve(client.wait_for_approval());
  client.choose(client.wait_for_approval(), "reject");
  EXPECT_THAT(client.wait_for_turn_end(), Stops("max_turn_requests"));
  EXPECT_THAT(model.requests(), SizeIs(16));
}

TEST(P30_TheTaskSurvives, AsAMessageOfItsOwnUntilItIsAnswered) {
  const ScriptedModel model(reader(4, 100'000));
  Sandbox box(model);
  write_files(box, 4);
  Client client = box.connect();
  client.turn("Read");
  box.configure({{"providers", window_of(7'000)}});
  const std::string long_task = filler(9, 5'000);
  client.turn(long_task);
  ASSERT_GE(count_summaries(model), 1);
  EXPECT_EQ(model.last_request().user_texts.back(), long_task);
}

}  // namespace
}  // namespace tenon::test
