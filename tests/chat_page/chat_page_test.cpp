// A chat page as the model, in real Chromium. No name resolves there, so no real site can be reached.
#include <csignal>

#include "chat_site.hpp"

namespace tenon::test {
namespace {

using State = ChatSite::State;

std::string block_calling(std::string_view tool, const std::vector<std::pair<std::string, std::string>>& arguments) {
  std::string text = fmt::format("`````xml\n<tool_call>\n<function={}>\n", tool);
  for (const auto& [name, value] : arguments) text += fmt::format("<parameter={}>\n{}\n</parameter>\n", name, value);
  return text + "</function>\n</tool_call>\n`````\n";
}

class ChatPage : public testing::Test {
 public:
  void SetUp() override {
    if (!fs::exists("/usr/bin/chromium")) GTEST_SKIP() << "This needs Chromium.";
    box.configure(parse_json(R"({"model": "browser/mine", "browser":
      {"arguments": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]}})")
                      .as_object());
    describe({});
  }

  void describe(const json::object& changes) const {
    json::object file = parse_json(R"({"input": "#editor", "send": "#send", "reply": ".answer", "busy": "#stop",
      "stop": "#stop", "ignore": ".tools", "sign_in": "#login", "challenge": "#puzzle", "limit": "[role=alert]",
      "limit_text": "too many", "headless": true, "settle_ms": 200})")
                            .as_object();
    file["url"] = site.url();
    file["wait_seconds"] = patience.count();
    for (const auto& [key, value] : changes) file[key] = value;
    box.home.write("sites/mine.json", "\xEF\xBB\xBF// Mine.\r\n" + serialize(file) + "\r\n");
  }

  void will_reply(std::deque<std::string> replies) {
    site.with([&](State& state) { state.replies = std::move(replies); });
  }
  std::vector<std::string> chat(std::size_t n = 0) { return site.state().chats.at(n); }

  // The one that this test's daemon started: its profile's lock names it.
  void close_browser(int signal) const {
    const std::string lock = fs::read_symlink(box.home / "chat-pages/mine/SingletonLock");
    const pid_t browser = std::stoi(lock.substr(lock.rfind('-') + 1));
    const Fd ended = watch_process(browser);
    ASSERT_EQ(::kill(browser, signal), 0);
    wait_readable({ended.get()}, "the browser's end");
  }

  static void wait_for_text(Client& client, std::string_view text) {
    while (client.transcript().empty() || client.transcript().back().find(text) == npos) client.receive(text);
  }

  ChatSite site;
  Sandbox box;
};

TEST_F(ChatPage, MakesAnEditInTwoPhasesThatIsApprovedAndUndone) {
  const std::string before = "def total_price(items):\n    return 0\n";
  const std::string body = "    # *é* <b> & ```\n\n\treturn sum(i.__price__  for i in items) * 1";
  box.project.write("shop.py", before);
  box.project.write("hidden.py", "def denied_function():\n    pass\n");
  box.configure({{"permissions", parse_json(R"json({"deny": ["Read(hidden.py)"]})json")}});
  will_reply({"I need one file.\n\n" + block_calling("read", {{"path", "shop.py"}}),
              block_calling("edit", {{"path", "shop.py"}, {"old_string", "    return 0"}, {"new_string", body}}) +
                  block_calling("write", {{"path", "notes.txt"}, {"content", "Sums.\n"}}),
              "It **sums** now."});
  Client client = box.connect();
  client.start_turn("Make the total right");
  const Peek approval = client.wait_for_approval();
  EXPECT_THAT(serialize(approval.value()), HasSubstr("-    return 0"));
  EXPECT_EQ(box.project.read("shop.py"), before);
  client.approve(approval);
  client.approve(client.wait_for_approval());
  ASSERT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(box.project.read("shop.py"), "def total_price(items):\n" + body + '\n');
  EXPECT_EQ(box.project.read("notes.txt"), "Sums.\n");
  EXPECT_THAT(client.transcript(),
              ElementsAre("user: Make the total right", StartsWith("agent: I need one file."), "read: completed",
                          "edit: completed", "write: completed", "agent: It **sums** now."));
  EXPECT_THAT(notices(client), HasSubstr("terms may forbid"));

  ASSERT_THAT(chat(), SizeIs(6));
  EXPECT_THAT(chat()[0], AllOf(HasSubstr("two phases"), HasSubstr("total_price"), HasSubstr("Make the total right"),
                               Not(HasSubstr("return 0")), Not(HasSubstr("denied_function"))));
  EXPECT_THAT(chat()[2], AllOf(StartsWith("<tool_result"), HasSubstr("2|    return 0"), Not(HasSubstr("total right"))));
  EXPECT_EQ(site.state().loads, 1);
  EXPECT_THAT(site.state().user_agent, HasSubstr("HeadlessChrome"));  // As the browser names itself.

  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(box.project.read("shop.py"), before);
}

TEST_F(ChatPage, StreamsAReplyThroughAReloadAndAClosedBrowser) {
  will_reply({"Hello.", "One two \1three four \1five six \1seven."});
  Client client = box.connect();
  ASSERT_THAT(client.turn("Hi"), EndsWell());
  client.start_turn("Count");
  wait_for_text(client, "agent: One");
  for (const char* path : {"/c/0", "/"}) {  // A reload, and then the user wanders off.
    site.wait_for_hold();
    const int loads = site.with([&](State& state) {
      state.go_to = path;
      return state.loads;
    });
    site.wait_until([&](const State& state) { return state.loads >= loads + (path[1] == 'c' ? 1 : 2); });
    site.release();
  }
  wait_for_text(client, "five");
  close_browser(SIGKILL);
  site.release();
  ASSERT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(client.transcript().back(), "agent: One two three four five six seven.");
  EXPECT_THAT(site.state().chats, ElementsAre(SizeIs(4)));
}

TEST_F(ChatPage, DoesNotTakeASlowReloadForTheEndOfAReply) {
  describe({{"settle_ms", is_sanitized ? 6'000 : 2'000}});
  will_reply({"One two \1three."});
  Client client = box.connect();
  client.start_turn("Count");
  wait_for_text(client, "agent: One");
  site.wait_for_hold();
  site.with([](State& state) { std::tie(state.go_to, state.loading, state.lagging) = std::tuple("/c/0", 80, 8); });
  site.wait_until([](const State& state) { return state.lagging == 0; });
  site.release();
  ASSERT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(client.transcript().back(), "agent: One two three.");
}

TEST_F(ChatPage, NeverGoesOnInTheChatOfAnotherSessionThatEndsAlike) {
  site.with([](State& state) { state.has_one_address = true; });
  will_reply({"Done.", "Done.", "Yes.", "No."});
  Client first = box.connect();
  first.turn("Apples");
  EXPECT_EQ(box.tenon({"run", "Pears"}).out, "Done.\n");
  first.turn("Ripe?");
  first.turn("Sure?");
  EXPECT_THAT(chat(1), ElementsAre(HasSubstr("Pears"), "Done."));
  EXPECT_THAT(chat(2), ElementsAre(AllOf(HasSubstr("Apples"), HasSubstr("Ripe?")), "Yes.", "Sure?", "No."));
}

TEST_F(ChatPage, SendsOnlyWhatIsNewEvenAfterTheBrowserAndTheDaemonHaveGone) {
  describe({{"send", nullptr}});  // Enter sends.
  will_reply({"First.", "Other.", "Second.", "Third."});
  const json::value first = box.tenon_json({"run", "--output", "json", "One"});
  const std::string session(Peek(first)["session_id"].text());
  EXPECT_EQ(box.tenon({"run", "Elsewhere"}).out, "Other.\n");
  close_browser(SIGTERM);
  EXPECT_EQ(box.tenon({"run", "--resume", session, "Two"}).out, "Second.\n");
  box.stop_daemon();
  EXPECT_EQ(box.tenon({"run", "--resume", session, "Three"}).out, "Third.\n");
  EXPECT_THAT(chat(), ElementsAre(HasSubstr("One"), "First.", "Two", "Second.", "Three", "Third."));
}

TEST_F(ChatPage, TakesItsAddressAsItWasWritten) {
  const std::string host = site.url().substr(7, site.url().size() - 8);
  describe({{"url", "HTTP://" + host + "#editor"}, {"input", "#editor:target"}, {"send", ""}});
  site.with([](State& state) { state.has_one_address = true; });
  will_reply({"First.", "Second.", "Other."});
  Client client = box.connect();
  client.turn("One");
  client.turn("Two");
  EXPECT_EQ(box.tenon({"run", "Elsewhere"}).out, "Other.\n");
  EXPECT_THAT(site.state().chats, ElementsAre(ElementsAre(HasSubstr("One"), "First.", "Two", "Second."), SizeIs(2)));
}

TEST_F(ChatPage, StartsANewChatWithTheWholeHistoryAfterAnInterrupt) {
  will_reply({"First.", "Long and \1longer.", "Short."});
  Client client = box.connect();
  client.turn("Begin");
  client.start_turn("Ramble");
  wait_for_text(client, "Long");
  client.cancel();
  EXPECT_THAT(client.wait_for_turn_end(), Stops("cancelled"));
  site.wait_until([](const State& state) { return state.stops == 1; });
  EXPECT_THAT(client.turn("Be brief"), EndsWell());
  EXPECT_THAT(chat(1),
              ElementsAre(AllOf(HasSubstr("Begin\n\n<your_earlier_reply>\nFirst."), HasSubstr("Be brief")), "Short."));
}

TEST_F(ChatPage, HandsTheWindowToTheUserForASignInAChallengeAndALimit) {
  will_reply({"At last."});
  site.with([](State& state) { state.wall = "<form id=login><input id=editor></form>"; });
  EXPECT_THAT(box.tenon({"run", "Hi"}),
              AllOf(ExitsWith(1), testing::Field(&Outcome::err, HasSubstr("wants you to sign in"))));

  Client client = box.connect();
  client.start_turn("Hi");
  const auto step_in = [&](std::string_view what, std::string wall, std::string error) {
    const Peek question = client.wait_for_approval();
    EXPECT_THAT(serialize(question.value()), HasSubstr(std::string(what)));
    EXPECT_THAT(site.state().chats, IsEmpty());
    site.with([&](State& state) { std::tie(state.wall, state.error) = std::pair(wall, error); });
    client.approve(question);
  };
  step_in("wants you to sign in",
          "<button id=puzzle onclick=\"fetch('/stop/0', {method: 'POST'})\">I am human</button>", "");
  step_in("shows a challenge", "", "Too many messages");
  step_in("reached a limit", "", "");
  ASSERT_THAT(client.wait_for_turn_end(), EndsWell());
  EXPECT_EQ(client.transcript().back(), "agent: At last.");
  EXPECT_EQ(site.state().stops, 0);  // The challenge was never pressed.
}

TEST_F(ChatPage, NamesTheSelectorThatNoLongerFits) {
  will_reply({"Unseen."});
  for (const auto& [key, selector] :
       {std::pair{"input", "#prompt"}, {"input", "#a[["}, {"send", "#go"}, {"reply", ".message"}}) {
    describe({{key, selector}, {"wait_seconds", is_sanitized ? 20 : 3}});
    const Outcome run = box.tenon({"run", "Hi"});
    EXPECT_THAT(run, ExitsWith(1));
    EXPECT_THAT(run.err, AllOf(HasSubstr(fmt::format("\"{}\": \"{}\"", key, selector)), HasSubstr("sites/mine.json")));
  }
}

TEST_F(ChatPage, DoesNotTakeAReplyForWholeWhenItsSignOfWritingIsMissing) {
  describe({{"busy", "#writing"}, {"settle_ms", 600}});
  will_reply({std::string(is_sanitized ? 9'000 : 2'000, 'a')});
  EXPECT_THAT(box.tenon({"run", "Ramble"}).err, HasSubstr("\"busy\": \"#writing\""));
}

TEST_F(ChatPage, RunsNoCallThatThePageHasGarbledAndSplitsALongMessage) {
  describe({{"max_message", 20'000}});
  box.configure({{"mode", "bypass"}});
  will_reply({"OK",
              "<tool_call>\n<function=write>\n<parameter=path>\na.py\n</parameter>\n<parameter=content>\nif a:\n    b\n"
              "</parameter>\n</function>\n</tool_call>",
              "Sorry."});
  EXPECT_EQ(box.tenon({"run", std::string(15'000, 'a') + " The end"}).out, "Sorry.\n");
  EXPECT_FALSE(fs::exists(box.project / "a.py"));
  EXPECT_THAT(chat(), ElementsAre(AllOf(SizeIs(testing::Le(20'000)), HasSubstr("Reply with OK")), "OK",
                                  HasSubstr("The end"), testing::_, HasSubstr("outside a code block"), "Sorry."));
}

TEST(SiteFiles, AreListedAsUntriedAndNeverChosenUnasked) {
  const Sandbox box;
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, HasSubstr("no model is set up"));
  EXPECT_THAT(box.tenon({"models"}).err, HasSubstr("tenon models browser"));
  box.home.write("sites/claude.json", R"({"context": 50000})");
  const std::string list = box.tenon({"models", "browser"}).out;
  for (const std::string name : {"chatgpt +32k", "claude +50k", "gemini +32k"})
    EXPECT_THAT(list, ContainsRegex("browser/" + name + "[^\n]*untried against the real site"));
  box.home.write("config.json", R"({"model": "browser/claude"})");
  EXPECT_THAT(box.tenon({"doctor"}).out, ContainsRegex("ok +model +browser/claude"));
  EXPECT_FALSE(fs::exists(box.home / "chat-pages"));
}

TEST(SiteFiles, ThatAreWrongSayWhy) {
  const Sandbox box;
  const auto complaint = [&](const std::string& name) {
    return box.tenon({"run", "--model", "browser/" + name, "Hi"}).err;
  };
  EXPECT_THAT(complaint("../config"), AllOf(HasSubstr("no chat page"), HasSubstr("browser/chatgpt")));
  for (const auto& [text, why] : {std::pair{R"({"url": "localhost", "input": "a"})", "reply is missing"},
                                  {R"({"url": "localhost", "input": " ", "reply": "b"})", "input"},
                                  {R"({"imput": "a"})", "no key \"imput\""},
                                  {R"({"url": "file:///a", "input": "a", "reply": "b"})", "not an http"},
                                  {"{\n,", "line 2"}}) {
    box.home.write("sites/mine.json", text);
    EXPECT_THAT(complaint("mine"), AllOf(HasSubstr("sites/mine.json"), HasSubstr(why)));
  }
  box.home.write("sites/mine.json", "{}" + std::string((64 << 10) - 2, ' '));
  EXPECT_THAT(complaint("mine"), HasSubstr("url is missing"));
  box.home.write("sites/mine.json", "{}" + std::string((64 << 10) - 1, ' '));
  EXPECT_THAT(complaint("mine"), AllOf(HasSubstr("sites/mine.json"), HasSubstr("65536 bytes")));
}

}  // namespace
}  // namespace tenon::test
