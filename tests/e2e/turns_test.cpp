// What shapes a turn: effort, limits, attachments and output schemas.
#include "e2e.hpp"
#include "storage/database.hpp"

namespace tenon::test {
namespace {

using Effort = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, Effort, all_formats);

TEST_P(Effort, ChangesInMidConversationAndKeepsThePrompt) {
  const ScriptedModel model{always(thinks("Hm.") + says("Yes."))};
  const Sandbox box(model, "ask", GetParam());
  EXPECT_THAT(box.tenon({"run", "--effort", "low", "First"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"run", "--continue", "--effort", "HIGH", "Second"}), ExitsWith(0));
  EXPECT_THAT(lowercase(model.request(1).http.body), HasSubstr("\"high\""));
  EXPECT_NE(model.request(0).http.body.find("First"), std::string::npos);
  if (GetParam() != Format::chat) EXPECT_THAT(lowercase(model.request(0).http.body), HasSubstr("\"low\""));
  expect_prompt_only_grew(model);
  EXPECT_THAT(box.tenon({"run", "--effort", "great", "Third"}), ExitsWith(2));
}

using Limits = EachVersion;
INSTANTIATE_TEST_SUITE_P(Versions, Limits, both_versions);

TEST_P(Limits, PauseTheTurnUntilTheUserGoesOnOrStops) {
  const ScriptedModel model{always(reads("."))};
  Sandbox box(model);
  box.configure({{"limits", parse_json(R"({"calls": 2})")}});
  Client client = box.connect(GetParam());
  client.start_turn("Go");
  const Peek first = client.wait_for_approval();
  EXPECT_THAT(json::serialize(first.value()), HasSubstr("called the model 2 times"));
  EXPECT_THAT(model.requests(), SizeIs(2));
  client.approve(first);
  client.choose(client.wait_for_approval(), "reject");
  EXPECT_THAT(client.wait_for_turn_end(), Stops("max_turn_requests"));
  EXPECT_THAT(model.requests(), SizeIs(4));
}

TEST(SpendLimit, EndsAnUnattendedRunWhichCanBeContinued) {
  const ScriptedModel model{reads("."), reads("."), says("Done.")};
  Sandbox box(model);
  box.configure(parse_json(R"({"model": "anthropic/dear", "limits": {"cost": 1.5}, "providers": {"anthropic":
      {"models": {"dear": {"prices": {"input": 0, "output": 100000}}}}}})")
                    .as_object());
  const Outcome outcome = box.tenon({"run", "--output", "json", "Go"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.out, HasSubstr(R"("stop":"limit")"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("$2.00"), HasSubstr("continue")));
  EXPECT_EQ(box.tenon({"run", "--continue", "continue"}).out, "Done.\n");
}

TEST(Attachments, ReachTheModelOrAreRefusedOnEntry) {
  const ScriptedModel model{says("A page.")};
  const Sandbox box(model);
  const std::string pdf = "%PDF-1.4\n1 0 obj<<>>endobj\ntrailer<<>>\n%%EOF\n";
  box.project.write("a.pdf", pdf);
  box.project.write("fake.png", "just text");
  EXPECT_THAT(box.tenon({"run", "--attach", "fake.png", "Look"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({"run", "--attach", "none.png", "Look"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({"run", "--attach", "a.pdf", "Look"}), ExitsWith(0));
  EXPECT_THAT(model.request(0).http.body, HasSubstr(to_base64(pdf)));
}

constexpr const char* schema =
    R"({"type": "object", "properties": {"n": {"$ref": "#/$defs/n"}}, "required": ["n"], "$defs": {"n": {"type": "integer"}}})";

using OutputSchema = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, OutputSchema, all_formats);

TEST_P(OutputSchema, TheModelIsToldWhatToFixUntilItFits) {
  const ScriptedModel model{says("Counting.") + reads("."), says("It is three."), says(R"({"n": "three"})"),
                            says("```json\n{\"n\": 3}\n```")};
  const Sandbox box(model, "ask", GetParam());
  box.project.write("schema.json", std::string("\xEF\xBB\xBF") + schema + "\r\n");
  const Outcome outcome = box.tenon({"run", "--output-schema", "schema.json", "Count"});
  EXPECT_THAT(outcome, ExitsWith(0));
  EXPECT_EQ(outcome.out, "{\"n\": 3}\n");
  EXPECT_THAT(model.request(0).user_text(), HasSubstr(R"("required":["n"])"));
  EXPECT_THAT(model.request(3).user_texts.back(), HasSubstr("[n]"));
  expect_prompt_only_grew(model);
}

TEST(OutputSchemas, NothingIsPrintedIfNoReplyFits) {
  const ScriptedModel model{says("{}"), says("{}"), says("{}"), says(R"({"n": 1})")};
  const Sandbox box(model);
  const Outcome outcome = box.tenon({"run", "--output-schema", schema, "Count"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_EQ(outcome.out, "");
  const json::value result = box.tenon_json({"run", "--output", "json", "--output-schema", schema, "Count"});
  EXPECT_EQ(Peek(result)["output"]["n"].integer(), 1);
}

TEST(OutputSchemas, ABadOneIsRefusedAndHarmsNothing) {
  const ScriptedModel model{says("{}")};
  const Sandbox box(model);
  for (const char* bad : {"{", R"({"type": "thing"})", R"({"$ref": "#/nowhere"})", "missing.json"}) {
    EXPECT_THAT(box.tenon({"run", "--output-schema", bad, "Count"}), ExitsWith(2)) << bad;
  }
  const pid_t daemon = box.daemon_pid();
  EXPECT_NE(box.tenon({"run", "--output-schema", R"({"allOf": [{"$ref": "#"}]})", "Count"}).status, 0);
  EXPECT_EQ(box.daemon_pid(), daemon);
}

TEST(P48_PromptCache, ARealMissIsShownWithItsCauseAndCost) {
  const auto reply = [](int fresh, int cached) {
    return sends(
        200, fmt::format("data: {}\n\ndata: [DONE]\n\n",
                         json::serialize(json::object{
                             {"choices", parse_json(R"([{"delta": {"content": "Yes."}, "finish_reason": "stop"}])")},
                             {"usage", {{"prompt_tokens", fresh + cached}, {"prompt_cache_hit_tokens", cached}}}})));
  };
  const ScriptedModel model{reply(10'000, 0), reply(100, 10'000), reply(10'200, 0)};
  Sandbox box(model, "ask", Format::chat);
  box.configure(parse_json(R"({"model": "deepseek/m", "providers": {"deepseek":
      {"models": {"m": {"prices": {"input": 10, "output": 0, "cache_read": 1}}}}}})")
                    .as_object());
  EXPECT_EQ(box.tenon({"run", "One"}).err, "");
  EXPECT_EQ(box.tenon({"run", "--continue", "Two"}).err, "");
  EXPECT_EQ(box.tenon({"run", "--continue", "--effort", "max", "Three"}).err,
            "Cache miss on 10100 tokens ($0.0909 more): the effort changed.\n");
}

TEST(P48_PromptCache, ANewDateIsAppended) {
  const ScriptedModel model{always(says("Yes."))};
  const Sandbox box(model);
  box.tenon({"run", "First"});
  box.stop_daemon();
  storage::Database(box.home / "tenon.db").run("UPDATE entries SET body = replace(body, 'Today is 2', 'Today is 1')");
  box.tenon({"run", "--continue", "Second"});
  EXPECT_THAT(model.request(0).user_texts, ElementsAre("First"));
  EXPECT_THAT(model.request(1).system, HasSubstr("Today is 1"));
  EXPECT_THAT(model.request(1).user_text(), HasSubstr("Today is 2"));
}

TEST(P48_PromptCache, ChangedInstructionsAndModesAreAppended) {
  const ScriptedModel model{says("One."), reads("lib/a.txt"), says("Two.")};
  const Sandbox box(model);
  box.project.write("AGENTS.md", "Use tabs.");
  box.project.write("lib/AGENTS.md", "Here, be brief.");
  box.project.write("lib/a.txt", "a\n");
  box.tenon({"run", "First"});
  box.project.write("AGENTS.md", "Use spaces.");
  box.tenon({"run", "--continue", "--mode", "plan", "Second"});
  EXPECT_THAT(model.request(2).user_text(),
              AllOf(HasSubstr("Use spaces."), HasSubstr("Plan mode is on"), HasSubstr("Here, be brief.")));
  expect_prompt_only_grew(model);
}

}  // namespace
}  // namespace tenon::test
