// Stalls, failover, proxies, and connecting ahead.
#include <sys/socket.h>
#include <unistd.h>

#include "e2e.hpp"
#include "tests/support/model/authority.hpp"

namespace tenon::test {
namespace {

void set_idle_timeout(Sandbox& box, int seconds) {
  box.configure({{"providers", parse_json(fmt::format(R"({{"anthropic": {{"idle_timeout": {}}}}})", seconds))}});
}

TEST(P27_Stalls, ASilentStreamIsTriedAgainWithNothingDoubled) {
  const ScriptedModel model{says("Half") + runs("echo ran >>runs") + holds(), runs("echo ran >>runs"), says("Whole.")};
  Sandbox box(model, "bypass");
  set_idle_timeout(box, 1);
  Client client = box.connect();
  EXPECT_THAT(client.turn("Go"), EndsWell());
  EXPECT_THAT(notices(client), HasSubstr("no answer for 1 s"));
  EXPECT_THAT(client.transcript(), ElementsAre("user: Go", "bash: completed", "agent: Whole."));
  EXPECT_EQ(box.project.read("runs"), "ran\n");
}

TEST(P27_Stalls, SilenceIsGivenUpOnInTheEnd) {
  const ScriptedModel model{always(holds())};
  Sandbox box(model);
  set_idle_timeout(box, 1);
  box.configure({{"retries", 1}});
  EXPECT_THAT(box.connect().turn("Go").error, HasSubstr("no answer for 1 s"));
  EXPECT_THAT(model.requests(), SizeIs(2));
}

TEST(P27_Stalls, ASlowButLiveStreamIsLeftAlone) {
  Reply slow;
  for (int i = 0; i < 12; ++i) slow = slow + says("a") + holds();
  const ScriptedModel model{slow};
  Sandbox box(model);
  set_idle_timeout(box, 2);
  Client client = box.connect();
  client.start_turn("Go");
  for (int i = 0; i < 12; ++i) {
    client.wait_for_update("agent_message_chunk");
    std::this_thread::sleep_for(std::chrono::milliseconds(250));  // The model's pace: 3 s in all.
    model.release();
  }
  EXPECT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(notices(client), "");
}

TEST(P27_Limits, RetryAfterIsWaitedFor) {
  const ScriptedModel model{fails(429, "Slow down", {{"retry-after", "1"}}), says("Hello.")};
  const Sandbox box(model);
  Client client = box.connect();
  const auto start = std::chrono::steady_clock::now();
  EXPECT_THAT(client.turn("Hi"), EndsWell());
  EXPECT_GE(std::chrono::steady_clock::now() - start, std::chrono::seconds(1));
  EXPECT_THAT(notices(client), HasSubstr("Retrying in 1.0 s (1 of 4)"));
}

TEST(P27_Limits, AWaitOfHoursIsReportedAndNotSatOut) {
  const ScriptedModel model{fails(429, "Slow down", {{"retry-after", "7200"}})};
  const Sandbox box(model);
  EXPECT_THAT(box.connect().turn("Hi").error, HasSubstr("120 minutes"));
}

TEST(Refusals, AreOneSentenceWithTheRemedy) {
  const ScriptedModel model{sends(429, R"({"error": {"code": "insufficient_quota", "message": "None left."}})"),
                            sends(404, R"({"error": {"code": "model_not_found", "message": "No such model."}})")};
  const Sandbox box(model, "ask", Format::chat);
  for (const char* remedy : {"add some", "check the name"}) {
    const Outcome outcome = box.tenon({"run", "Hi"});
    EXPECT_THAT(outcome, ExitsWith(1));
    EXPECT_THAT(outcome.err, HasSubstr(remedy));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome;
  }
}

class Failover : public testing::Test {
 protected:
  Failover() {
    point_at(box.shell, spare, Format::chat);
    box.configure({{"failover", {"mistral/has-no-key", vendor_of(Format::chat).model}}});
  }

  Reply first_says = fails(503, "We are down", at_once);
  ScriptedModel first{
      [this](const Request& request) { return request.calls.empty() ? thinks("Hm.") + reads(".") : first_says; }};
  ScriptedModel spare{always(says("From the spare."))};
  Sandbox box{first};
};

TEST_F(Failover, GoesOnInMidTurnWithTheNextModelThatCanBeHad) {
  Client client = box.connect();
  EXPECT_THAT(client.turn("Go"), EndsWell());
  EXPECT_THAT(client.transcript(), Contains("agent: From the spare."));
  EXPECT_THAT(notices(client), AllOf(HasSubstr("MISTRAL_API_KEY"), HasSubstr("Going on with deepseek/")));
  EXPECT_THAT(first.requests(), SizeIs(3));
  EXPECT_THAT(spare.request(0).results, SizeIs(1));
}

TEST_F(Failover, LeavesTheProviderAloneWhileItCoolsDown) {
  box.connect().turn("Go");
  Client second = box.connect();
  EXPECT_THAT(second.turn("Go"), EndsWell());
  EXPECT_THAT(notices(second), HasSubstr("failed a moment ago"));
  EXPECT_THAT(first.requests(), SizeIs(3));

  point_at(box.shell, first, Format::anthropic, "made-up-other-account");
  box.connect().turn("Go");
  EXPECT_EQ(first.request(3).key, "made-up-other-account");
}

TEST_F(Failover, IsNotForTheUsersOwnMistakes) {
  first_says = fails(401, "Invalid key");
  EXPECT_THAT(box.connect().turn("Go").error, HasSubstr("ANTHROPIC_API_KEY"));
  EXPECT_THAT(spare.requests(), IsEmpty());
}

TEST_F(Failover, TriesASiblingModelAndThenItsOwnAgain) {
  box.configure({{"failover", json::array(1, "anthropic/sibling")}});
  EXPECT_THAT(box.connect().turn("Go").error, HasSubstr("We are down"));
  EXPECT_EQ(first.request(3).model, "sibling");
  EXPECT_EQ(first.last_request().model, first.request(0).model);
}

TEST_F(Failover, AListThatIsOfNoUseCostsNoRetries) {
  box.configure({{"failover", json::array(1, "mistral/has-no-key")}});
  box.connect().turn("Go");
  EXPECT_THAT(first.requests(), SizeIs(1 + 1 + 4));
}

TEST_F(Failover, ABrokenFallbackDoesNotBlockTheNext) {
  const ScriptedModel broken{always(fails(401, "Invalid key"))};
  box.shell.env["GROQ_BASE_URL"] = broken.url();
  box.configure({{"failover", {"groq/x", vendor_of(Format::chat).model}}});
  EXPECT_THAT(box.connect().turn("Go"), EndsWell());
  EXPECT_THAT(broken.requests(), SizeIs(1));
}

TEST(CustomProviders, AreMadeUpByAnAddressInTheEnvironment) {
  const ScriptedModel model{says("Hello.")};
  Sandbox box;
  box.shell.env["BOX_BASE_URL"] = model.url();
  EXPECT_EQ(box.tenon({"run", "--model", "box/any", "Hi"}).out, "Hello.\n");
}

TEST(P24_ManyImages, TooManyForOneRequestAreLeftOut) {
  const ScriptedModel model{fails(413, "Request too large"), says("Without.")};
  const Sandbox box(model);
  box.project.write("a.pdf", "%PDF-1.4\n1 0 obj<<>>endobj\ntrailer<<>>\n%%EOF\n");
  EXPECT_THAT(box.tenon({"run", "--attach", "a.pdf", "Look"}), ExitsWith(0));
  EXPECT_THAT(model.request(1).user_text(), HasSubstr("left out"));
}

TEST(Billing, CountsATryThatBrokeOff) {
  const ScriptedModel model{says("Half") + drops(), says("Whole.")};
  const Sandbox box(model);
  const json::value result = box.tenon_json({"run", "--output", "json", "Hi"});
  EXPECT_EQ(Peek(result)["usage"]["input"].integer(), model.request(0).input_tokens + model.request(1).input_tokens);
}

TEST(Billing, IsWhatOpenRouterSaysItBilled) {
  const ScriptedModel model{sends(200, R"(data: {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}],)"
                                       R"( "usage": {"prompt_tokens": 9, "cost": 0.5}})"
                                       "\n\n")};
  Sandbox box;
  box.shell.env["OPENROUTER_BASE_URL"] = model.url();
  const json::value result = box.tenon_json({"run", "--model", "openrouter/any/model", "--output", "json", "Hi"});
  EXPECT_EQ(Peek(result)["cost"].number(), 0.5);
}

TEST(P44_Proxies, CarryTlsThatIsVerifiedByAPrivateCa) {
  const ScriptedModel model{says("Hello.")};
  Sandbox box(model);
  box.configure({{"retries", 0}});
  box.project.write("ca.pem", authority().certificate);
  box.shell.env["ANTHROPIC_BASE_URL"] = fmt::format("https://{}", Authority::host);
  box.shell.env["HTTPS_PROXY"] = model.url();
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, HasSubstr("SSL_CERT_FILE"));
  box.shell.env["SSL_CERT_FILE"] = box.project / "ca.pem";
  EXPECT_THAT(box.tenon({"run", "Hi"}), ExitsWith(0));
  EXPECT_TRUE(model.request(0).http.encrypted);
  EXPECT_EQ(model.request(0).http.headers.at("host"), Authority::host);
}

TEST(P44_Proxies, OneThatIsDownIsNamedWithoutItsPassword) {
  const ScriptedModel model{says("Unreached.")};
  const LoopbackPort closed;
  Sandbox box(model);
  box.configure({{"retries", 0}});
  box.shell.env["ANTHROPIC_BASE_URL"] = fmt::format("https://{}", Authority::host);
  box.shell.env["HTTPS_PROXY"] = fmt::format("http://me:made-up-password@127.0.0.1:{}", closed.number);
  EXPECT_THAT(box.tenon({"run", "Hi"}).err,
              AllOf(HasSubstr("the proxy 127.0.0.1"), Not(HasSubstr("made-up-password"))));
}

TEST(Typing, OpensTheConnectionBeforeThePromptComes) {
  const LoopbackPort server;
  ASSERT_EQ(::listen(server.socket.get(), 4), 0);
  Sandbox box;
  box.shell.env["ANTHROPIC_BASE_URL"] = server.url();
  Client client = box.connect();
  client.new_session({{"model", vendor_of(Format::anthropic).model}});
  client.notify("_tenon/typing", {{"sessionId", client.session()}});
  wait_readable({server.socket.get()}, "a connection");
  const Fd ahead(::accept(server.socket.get(), nullptr, nullptr));

  client.start_turn("Hi");
  wait_readable({ahead.get()}, "the request on that connection");
  std::string start(4, ' ');
  EXPECT_EQ(::read(ahead.get(), start.data(), start.size()), 4);
  EXPECT_EQ(start, "POST");
}

}  // namespace
}  // namespace tenon::test
