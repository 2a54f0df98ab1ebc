// What goes to a provider, and what becomes of its answers.
#include "e2e.hpp"
#include "tests/support/model/authority.hpp"

namespace tenon::test {
namespace {

using Providers = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, Providers, all_formats);

TEST_P(Providers, GetTheirReasoningBackWithTheResults) {
  const ScriptedModel model{thinks("Look at both.") + says("Reading.") + reads("a.txt") + reads("b.txt"),
                            says("Done.")};
  const Sandbox box(model, "ask", GetParam());
  box.project.write("a.txt", "alpha\n");
  box.project.write("b.txt", "beta\n");
  EXPECT_THAT(box.connect().turn("Compare them"), EndsWell());

  const Request request = model.request(1);
  EXPECT_EQ(request.format, GetParam());
  EXPECT_EQ(request.key, made_up_key);
  // Gemini's reasoning travels as the signature of a call, which the model checks.
  if (GetParam() != Format::gemini) EXPECT_THAT(request.thoughts, ElementsAre("Look at both."));
  ASSERT_THAT(request.results, SizeIs(2));
  EXPECT_THAT(request.results[0].text, HasSubstr("alpha"));
  EXPECT_THAT(request.results[1].text, HasSubstr("beta"));
}

TEST_P(Providers, GetAnImageThatWasRead) {
  const ScriptedModel model{reads("dot.png") + reads("."), says("A dot.")};
  const Sandbox box(model, "ask", GetParam());
  box.project.write("dot.png",
                    from_base64("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9"
                                "awAAAABJRU5ErkJggg=="));
  Client client = box.connect();
  EXPECT_THAT(client.turn("Look"), EndsWell());
  const bool has_vision = GetParam() != Format::chat;
  EXPECT_EQ(model.request(1).images, has_vision ? 1 : 0);
}

TEST_P(Providers, AreReachedOverOneConnectionUntilTheyCloseIt) {
  ScriptedModel model{reads("."), says("One."), says("Two."), says("Three.")};
  Sandbox box(model, "ask", GetParam());
  box.configure({{"retries", 0}});
  Client client = box.connect();
  client.turn("First");
  client.turn("Second");
  for (const Request& request : model.requests()) EXPECT_EQ(request.http.connection, model.request(0).http.connection);

  model.close_connections();
  EXPECT_THAT(client.turn("Third"), EndsWell());
  EXPECT_THAT(client.updates("notice"), IsEmpty());
}

TEST_P(Providers, AreTriedAgainVisiblyWithNothingDoubled) {
  const ScriptedModel model{fails(429, "Slow down", at_once), sends(502, "<html>Bad gateway</html>", at_once),
                            says("Half") + runs("echo ran >>runs") + drops(), says("Whole") + runs("echo ran >>runs"),
                            says("Done.")};
  const Sandbox box(model, "bypass", GetParam());
  Client client = box.connect();
  EXPECT_THAT(client.turn("Go"), EndsWell());
  EXPECT_THAT(client.updates("notice"), SizeIs(3));
  EXPECT_THAT(client.transcript(), ElementsAre("user: Go", "agent: Whole", "bash: completed", "agent: Done."));
  EXPECT_EQ(box.project.read("runs"), "ran\n");
  EXPECT_EQ(model.request(3).http.body, model.request(0).http.body);
}

TEST_P(Providers, AreGivenUpOnAfterTheSetRetries) {
  const Reply busy = fails(503, "We are down", at_once);
  const ScriptedModel model{busy, busy, busy, says("Back.")};
  Sandbox box(model, "ask", GetParam());
  box.configure({{"retries", 2}});
  Client client = box.connect(1);
  EXPECT_THAT(client.turn("First").error, HasSubstr("We are down"));
  EXPECT_THAT(model.requests(), SizeIs(3));
  EXPECT_THAT(client.turn("Second"), EndsWell());
  EXPECT_THAT(model.request(3).user_text(), AllOf(HasSubstr("First"), HasSubstr("Second")));
}

TEST_P(Providers, ThatRefuseTheKeyAreNotTriedAgainUntilANewOneComes) {
  const ScriptedModel model{fails(401, "Invalid key"), says("Hello.")};
  Sandbox box(model, "ask", GetParam());
  const Outcome outcome = box.tenon({"run", "Hi"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr(vendor_of(GetParam()).prefix + "_API_KEY"));
  point_at(box.shell, model, GetParam(), "made-up-better-key");
  EXPECT_THAT(box.tenon({"run", "--continue", "Again"}), ExitsWith(0));
  EXPECT_EQ(model.request(1).key, "made-up-better-key");
}

TEST_P(Providers, ThatAnswerNonsenseFailTheTurnOnly) {
  const ScriptedModel model{sends(200, "<html>Sign in to the network</html>", {{"content-type", "text/html"}}),
                            sends(200, "data: {\"cut\n\n"), sends(200, ""), sends(404, ""), says("Hello.")};
  Sandbox box(model, "ask", GetParam());
  box.configure({{"retries", 0}});
  Client client = box.connect();
  for (int i = 0; i < 4; ++i) EXPECT_THAT(client.turn("Hi"), Stops("error")) << i;
  EXPECT_THAT(client.turn("Hi"), EndsWell());
}

TEST(Retry, CanBeCancelledWhileItWaits) {
  const ScriptedModel model{fails(429, "Slow down", {{"retry-after", "55"}})};
  const Sandbox box(model);
  Client client = box.connect();
  client.start_turn("Hi");
  EXPECT_THAT(client.wait_for_update("notice")["title"].text(), HasSubstr("55"));
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
}

TEST(UnreachableProvider, IsNamedAndThePromptIsKept) {
  const ScriptedModel model{says("Hello.")};
  const LoopbackPort closed;
  Sandbox box(model);
  box.configure({{"retries", 0}});
  Shell wrong = box.shell;
  wrong.env["ANTHROPIC_BASE_URL"] = closed.url();
  const Outcome outcome = box.tenon({"run", "Remember me"}, &wrong);
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr(std::to_string(closed.number)), HasSubstr("refused")));
  EXPECT_THAT(box.tenon({"run", "--continue", "Again"}), ExitsWith(0));
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("Remember me"));
}

TEST(PromptCache, IsMarkedAtTheEndOfEachAnthropicRequest) {
  const ScriptedModel model{reads("."), reads("."), reads("."), says("Done.")};
  const Sandbox box(model);
  box.connect().turn("Look");
  for (const Request& request : model.requests()) {
    const json::value& last = request.body.at("messages").as_array().back().at("content").as_array().back();
    EXPECT_TRUE(Peek(last)["cache_control"] || Peek(request.body)["cache_control"]);
  }
}

class Tls : public testing::Test {
 protected:
  Tls() {
    box.project.write("ca.pem", authority().certificate);
    box.shell.env["ANTHROPIC_BASE_URL"] = model.url("https");
    box.shell.env["SSL_CERT_FILE"] = box.project / "ca.pem";
    box.configure({{"retries", 0}});
  }

  ScriptedModel model{always(says("Hello."))};
  Sandbox box{model};
};

TEST_F(Tls, IsVerifiedAndKeptAlive) {
  Client client = box.connect();
  EXPECT_THAT(client.turn("First"), EndsWell());
  EXPECT_THAT(client.turn("Second"), EndsWell());
  EXPECT_TRUE(model.request(0).http.encrypted);
  EXPECT_EQ(model.request(1).http.connection, model.request(0).http.connection);
  model.close_connections();
  EXPECT_THAT(client.turn("Third"), EndsWell());
}

TEST_F(Tls, FailsForWhoeverDoesNotTrustTheCertificate) {
  EXPECT_THAT(box.tenon({"run", "I trust it"}), ExitsWith(0));
  box.shell.env.erase("SSL_CERT_FILE");
  const Outcome outcome = box.tenon({"run", "I do not"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("certificate"), HasSubstr("SSL_CERT_FILE")));
  EXPECT_THAT(model.requests(), SizeIs(1));
}

TEST_F(Tls, FailsForACertificateOfAnotherName) {
  box.shell.env["ANTHROPIC_BASE_URL"] = fmt::format("https://localhost:{}", model.port());
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, HasSubstr("certificate"));
  EXPECT_THAT(model.requests(), IsEmpty());
}

using P25_CutOffCall = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, P25_CutOffCall, testing::Values(Format::anthropic, Format::chat, Format::responses));

TEST_P(P25_CutOffCall, WritesNothingAndIsNeverSentBack) {
  for (const Finish finish : {Finish::length, Finish::calls, Finish::end}) {
    const Reply cut = calls({"write", R"({"path": "a.txt", "content": "the first ha)"});
    const ScriptedModel model{thinks("Write it.") + cut + finishes(finish), says("I was cut short.")};
    const Sandbox box(model, "bypass", GetParam());
    EXPECT_THAT(box.connect().turn("Write it"), EndsWell());
    EXPECT_TRUE(fs::is_empty(box.project.path()));
    EXPECT_THAT(model.request(1).last_result().text, HasSubstr("cut"));
    EXPECT_THAT(model.request(1).http.body, Not(HasSubstr("the first ha")));
  }
}

// Gemini sends a call whole or not at all, so the cut shows only in its finish reason.
TEST(P25_CutOffGeminiCall, IsTriedAgainOrEndsTheTurn) {
  const Reply cut = calls({"write", R"({"path": "a.txt", "content": "the first ha)"});
  const ScriptedModel model{cut, cut + finishes(Finish::length), says("Yes?")};
  const Sandbox box(model, "bypass", Format::gemini);
  Client client = box.connect();
  EXPECT_THAT(client.turn("Write it"), Stops("max_tokens"));
  EXPECT_THAT(client.turn("Go on"), EndsWell());
  EXPECT_TRUE(fs::is_empty(box.project.path()));
}

using P46_SloppyStreams = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, P46_SloppyStreams, all_formats);

TEST_P(P46_SloppyStreams, EachCallRunsOnce) {
  const auto append = [](char letter, std::optional<std::string> id, std::optional<int> index = {}) {
    return calls({"bash", fmt::format(R"({{"command": "printf {} >>runs"}})", letter), std::move(id), index});
  };
  const ScriptedModel model{
      append('a', "") + append('b', ""),         append('c', "first", 0) + append('d', "second", 0),
      append('e', {}) + finishes(Finish::end),   append('f', "first"),
      append('g', "twin") + append('h', "twin"), says("Done.")};
  const Sandbox box(model, "bypass", GetParam());
  Client client = box.connect();
  EXPECT_THAT(client.turn("Go"), EndsWell());
  EXPECT_EQ(box.project.read("runs"), "abcdefgh");
  EXPECT_EQ(std::ranges::count(client.transcript(), "bash: completed"), 8);
}

TEST_P(P46_SloppyStreams, APromiseOfCallsWithNoneEndsTheTurn) {
  const ScriptedModel model{says("I will.") + finishes(Finish::calls)};
  const Sandbox box(model, "bypass", GetParam());
  EXPECT_THAT(box.connect().turn("Go"), EndsWell());
}

TEST_P(P46_SloppyStreams, AnUnknownToolGetsAnErrorResult) {
  const ScriptedModel model{calls({"levitate", ""}) + calls({"no such.tool", "{}"}), says("Sorry.")};
  const Sandbox box(model, "bypass", GetParam());
  EXPECT_THAT(box.connect().turn("Go"), EndsWell());
  EXPECT_THAT(model.request(1).results.at(0).text, AllOf(HasSubstr("levitate"), HasSubstr("bash")));
}

}  // namespace
}  // namespace tenon::test
