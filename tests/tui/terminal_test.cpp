// The real program on a terminal.
#include <csignal>

#include "storage/store.hpp"
#include "tests/support/harness/witness.hpp"
#include "window.hpp"

namespace tenon::test {
namespace {

constexpr std::string_view has_focus = "enter chooses";

std::string numbered(std::string_view pattern, int from, int to) {
  std::string text;
  for (int n = from; n <= to; ++n) text += fmt::format(fmt::runtime(pattern), n);
  return text;
}

void send(Window& window, std::string_view text) {
  window.wait_until_ready();
  window.type(fmt::format("{}\r", text));
}

// Sends it, and waits for the end of its turn.
void converse(Window& window, std::string_view text, std::string_view reply) {
  send(window, text);
  window.wait_for(reply);
  window.wait_until_idle();
}

void expect_modes_restored(std::string_view bytes) {
  for (const auto& [on, off] : {std::pair("[?2004h", "[?2004l"),
                                {"[?1004h", "[?1004l"},
                                {"[>1u", "[<u"},
                                {"[>4;1m", "[>4m"},
                                {"[?1049h", "[?1049l"}}) {
    EXPECT_EQ(occurrences(bytes, on), occurrences(bytes, off)) << on;
  }
  EXPECT_GT(bytes.rfind("[?25h") + 1, bytes.rfind("[?25l") + 1);
  EXPECT_THAT(bytes, Not(HasSubstr("[?1000h")));
}

TEST(Terminal, DoesATaskWithAnApproval) {
  const ScriptedModel model{thinks("Look first.\nThen act.") + reads("a.py"), edits("a.py", "old", "new"),
                            says("It is **fixed**.")};
  const Sandbox box(model);
  box.project.write("a.py", "size = old\n");
  Window window(box, {"tenon", "Fix it"});
  window.wait_for(has_focus);
  EXPECT_THAT(window.screen(), AllOf(HasSubstr("❯ Fix it"), HasSubstr("● Read a.py"), HasSubstr("1 + size = new"),
                                     Not(HasSubstr("Then act."))));
  EXPECT_THAT(window.bytes, AllOf(HasSubstr("]9;tenon: "), HasSubstr("]8;;file://")));
  window.type("\r");
  window.wait_for("It is fixed.");
  window.wait_for("% context");
  EXPECT_EQ(box.project.read("a.py"), "size = new\n");

  window.type("\x18\x0f");
  window.wait_for("Then act.");
  EXPECT_THAT(window.bytes, HasSubstr("]52;c;" + to_base64("It is **fixed**.")));
  window.type("q\x04");
  EXPECT_EQ(window.wait_for_exit(), 0);
  EXPECT_EQ(occurrences(window.everything(), "size = new"), 1);
  EXPECT_THAT(window.screen(), AllOf(HasSubstr("tenon --resume"), Not(HasSubstr("Ask anything"))));
}

TEST(Terminal, DeclinesWithANoteAndAnswersAQuestion) {
  const ScriptedModel model{writes("a.txt", numbered("line {}\n", 1, 60)),
                            calls("ask", {{"question", "Which one?"}, {"choices", {"Red", "Blue", "Green"}}}),
                            says("Fine.")};
  const Sandbox box(model);
  Window window(box, {"tenon", "Write it"});
  window.wait_for(has_focus);
  EXPECT_THAT(window.everything(), AllOf(HasSubstr("+ line 1\n"), HasSubstr("+ line 60\n"), HasSubstr("lines above")));
  window.type(fmt::format("{}\tuse tabs\r", up));
  window.wait_for("❯ 1. Red");
  window.type("2\r");
  window.wait_for("Fine.");
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("use tabs"));
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("Blue"));
  EXPECT_FALSE(fs::exists(box.project / "a.txt"));
}

TEST(Terminal, AsksForTrustAndKeepsAnApprovedPlanInView) {
  const ScriptedModel model{calls("present_plan", {{"plan", "Split the **parser**."}}), says("Begun.")};
  const Sandbox box(model, "plan");
  box.project.write(".tenon/config.json", R"({"mode": "auto"})");
  Window window(box, {"tenon", "Plan it"});
  window.wait_for("❯ 1. Trust them");
  window.type("2\r");
  window.wait_for("❯ 1. Yes");
  window.type("\r");
  window.wait_for("Begun.");
  window.wait_for("accept-edits ·");
  EXPECT_EQ(occurrences(window.everything(), "Split the parser."), 1);
}

TEST(Terminal, AsksForTrustBeforeThePrompt) {
  const ScriptedModel model{};
  const Sandbox box(model);
  box.project.write(".tenon/config.json", R"({"mode": "auto"})");
  Window window(box);
  window.wait_for("❯ 1. Trust them");
  window.type("\r");
  window.wait_for("auto ·");
}

TEST(Terminal, ShowsAndInterruptsTheUsersCommand) {
  const Witness work;
  const ScriptedModel model{};
  const Sandbox box(model);
  Window window(box);
  send(window, "!" + work.watch("echo $((6 * 7)); echo >&9; sleep 300"));
  work.wait_until_ready();
  window.wait_for("│ 42");
  window.type(escape);
  window.wait_for("Interrupted.");
  work.wait_until_gone();
}

TEST(Terminal, HidesAPasswordAndSpellsOutAFilesName) {
  const ScriptedModel model{
      calls("bash", {{"command", "read -sp Secret$((1 + 1)) a; echo ${#a} long"}, {"terminal", true}}),
      writes("e\x1b[31mvil.py", "")};
  const Sandbox box(model);
  Window window(box, {"tenon", "Log in"});
  window.wait_for(has_focus);
  window.type("\r");
  window.wait_for("│ Secret2");
  window.type("\x14hunter2");
  window.wait_for("•••••••");
  window.type("\r");
  window.wait_for("7 long");
  EXPECT_THAT(window.bytes, Not(HasSubstr("hunter")));
  window.wait_for("Write e␛[31mvil.py?");
}

TEST(Terminal, AQueuedMessageIsOnlyHeldAfterACrash) {
  const ScriptedModel model{says("See `a.txt:1`.\n\n") + holds()};
  const Sandbox box(model);
  box.project.write("a.txt", "");
  Window window(box, {"tenon", "Go on"});
  window.wait_for("See a.txt:1.");
  window.type("later\t");
  window.wait_for("queued: later");
  box.kill_daemon();
  window.wait_for("held");
  EXPECT_EQ(occurrences(window.screen(), "later"), 1);
  EXPECT_THAT(window.bytes, HasSubstr("]8;;file://" + (box.project / "a.txt").string()));
}

TEST(Terminal, SteersQueuesAndGivesBackWhatAnInterruptWithdraws) {
  const ScriptedModel model{says("Starting.") + holds() + reads("a.txt"), says("Steered.") + holds()};
  const Sandbox box(model);
  Window window(box, {"tenon", "Go on"});
  window.wait_for("Starting.");
  window.type("later\tsooner\r");
  window.wait_for("queued: later");
  window.wait_for("next: sooner");
  model.release();
  window.wait_for("Steered.");
  EXPECT_THAT(model.request(1).user_text(), AllOf(HasSubstr("sooner"), Not(HasSubstr("later"))));
  window.type("\x1b");
  window.wait_for("Interrupted.");
  window.wait_for("❯ later");
}

TEST(Terminal, RunsCommandsAndChangesOptions) {
  const ScriptedModel model{};
  const Sandbox box(model);
  Window window(box);
  send(window, "/goal Ship it");
  window.wait_for("The goal: Ship it");
  window.type("/hel\r");
  window.wait_for("/compact");
  window.type("\x1b[Z");
  window.wait_for("accept-edits ·");
  window.type("/effort\rxhi\r");
  window.wait_for("· xhigh");
  window.type("/nonsense\r");
  window.wait_for("there is no command /nonsense");
  window.wait_for("❯ /nonsense");
  window.type("\x03?");
  window.wait_for("shift+tab");
  EXPECT_EQ(occurrences(window.everything(), "❯ /goal Ship it"), 1);
}

TEST(Terminal, RecallsPromptsRewindsAndFindsSessions) {
  const ScriptedModel model{says("About walruses."), says("First reply."), says("Second reply.")};
  const Sandbox box(model);
  ASSERT_THAT(box.tenon({"run", "An older prompt"}), ExitsWith(0));
  Window window(box);
  converse(window, "Hello", "First reply.");
  window.type(fmt::format("{0}{0}", up));
  window.wait_for("❯ An older prompt");
  window.type(fmt::format("\x15{0}{0}", escape));
  window.wait_for("Rewind to");
  window.type(fmt::format("\r{}\r again\r", down));
  window.wait_for("Second reply.");
  EXPECT_THAT(model.request(2).user_text(), HasSubstr("Hello again"));
  EXPECT_THAT(model.request(2).assistant_texts, IsEmpty());
  EXPECT_EQ(occurrences(window.everything(), "Second reply."), 1);
  window.type("/sessions\rolder\r");
  window.wait_for("About walruses.\n");
}

TEST(Terminal, ReviewsHunkByHunk) {
  const std::string middle = numbered("line {}\n", 1, 20);
  const ScriptedModel model{reads("a.txt"), writes("a.txt", "TOP\n" + middle + "END\n"), says("Changed.")};
  const Sandbox box(model, "accept-edits");
  box.project.write("a.txt", "top\n" + middle + "end\n");
  Window window(box);
  converse(window, "Shout", "Changed.");
  window.type("/changes\r");
  window.wait_for("1 of 2");
  window.type("y");
  window.wait_for("1 of 1");
  window.type("n");
  window.wait_until_ready();
  EXPECT_EQ(box.project.read("a.txt"), "TOP\n" + middle + "end\n");
}

TEST(Terminal, CompletesFilesAndRunsTheUsersCommand) {
  const ScriptedModel model{says("Read.")};
  const Sandbox box(model);
  box.project.write("src/notes.txt", "walrus\n");
  Window window(box);
  send(window, "!echo $((6 * 7))");
  window.wait_for("│ 42\n");
  window.type("See @notes");
  window.wait_for("❯ src/notes.txt");
  window.type("\t\r");
  window.wait_for("Read.");
  EXPECT_THAT(model.request(0).user_text(), AllOf(HasSubstr("See @src/notes.txt"), HasSubstr("walrus")));
}

TEST(Terminal, SendsACommandToTheBackgroundTypesIntoItAndStopsIt) {
  const ScriptedModel model{
      calls("bash", {{"command", "echo $((1 + 1)) started; read a; echo got $a; sleep 600"}, {"terminal", true}}),
      says("Left running.")};
  const Sandbox box(model, "bypass");
  Window window(box, {"tenon", "Start it"});
  window.wait_for("│ 2 started");
  window.type("\x14hello\r");
  window.wait_for("│ got hello");
  window.type("\x02");
  window.wait_for("Left running.");
  window.type("/jobs\r\rstop\r");
  window.wait_for("stopped");
}

TEST(Terminal, LeavesATurnRunningAndComesBackToIt) {
  const ScriptedModel model{says("One.\n\nTwo") + holds() + says(" and three.")};
  const Sandbox box(model);
  Window first(box, {"tenon", "Count up"});
  first.wait_for("Two");
  first.type("\x04");
  EXPECT_EQ(first.wait_for_exit(), 0);
  EXPECT_THAT(first.screen(), HasSubstr("tenon attach"));
  Window second(box, {"tenon", "attach"});
  second.wait_for("Two");
  model.release();
  second.wait_for("Two and three.");
  EXPECT_EQ(occurrences(second.everything(), "One."), 1);
}

TEST(Terminal, GoesOnAfterTheDaemonDiesOrStops) {
  const ScriptedModel model{says("Before.") + holds(), says("After."), says("Again.")};
  const Sandbox box(model);
  Window window(box, {"tenon", "Say it"});
  window.wait_for("Before.");
  box.kill_daemon();
  window.wait_for("The daemon stopped");
  converse(window, "More", "After.");
  box.stop_daemon();
  window.wait_for("the daemon has stopped");
  EXPECT_EQ(box.daemon_pid(), 0);
  converse(window, "Last", "Again.");
  for (const char* once : {"❯ Say it", "❯ More", "After."})
    EXPECT_EQ(occurrences(window.everything(), once), 1) << once;
}

TEST(Terminal, TextFromModelsAndToolsStaysText) {
  const std::string hostile = "\x1b]52;c;QQ==\a\x1b[2J\x1b]2;owned\a";
  const ScriptedModel model{thinks(hostile) + says(hostile) + runs(R"(printf '\033[2J\033]2;owned\007')"),
                            reads(hostile), says("Over.")};
  const Sandbox box(model, "bypass");
  Window window(box, {"tenon", "Title " + hostile});
  window.wait_for("Over.");
  window.type("\x0f");
  window.wait_for("esc closes");
  for (const char* raw : {"\x1b]52", "\x1b[2J", "\x1b]2;owned"}) EXPECT_THAT(window.bytes, Not(HasSubstr(raw)));
}

TEST(Terminal, TakesAnImageByPathAndTextFromAnEditor) {
  const ScriptedModel model{says("Seen.")};
  const Sandbox box(model);
  box.project.write(
      "a b.png",
      from_base64("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="));
  Window window(box, {"tenon"}, {{"EDITOR", "sed -i s/cat/dog/"}});
  window.wait_until_ready();
  window.paste("a\\ b.png");
  window.type("a cat\x07");
  window.wait_for("a dog[a b.png]");
  window.type("\r");
  window.wait_for("Seen.");
  EXPECT_EQ(model.request(0).images, 1);
}

TEST(Terminal, FirstRunTakesAKeyAndAModel) {
  const ScriptedModel model{says("Ready.")};
  Sandbox box;

  Window window(box);
  window.wait_for("Paste an API key");
  // Only now, as an address alone counts as a model that is set up.
  box.configure({{"providers", {{"anthropic", {{"url", model.url()}}}}}});
  window.type("API key\ranthropic\r");
  window.wait_for("Key for anthropic");
  window.paste(made_up_key);
  window.type("\r");
  window.wait_for("anthropic/claude");
  window.type("\r");
  converse(window, "Hello", "Ready.");
  EXPECT_EQ(model.request(0).key, made_up_key);
  EXPECT_THAT(window.bytes, Not(HasSubstr(made_up_key)));
}

TEST(Terminal, ALocalServerIsOfferedOnlyOnTheFirstRun) {
  const HttpServer server([](const HttpRequest& request, HttpConnection& connection) {
    const bool lists = request.target == "/api/v0/models";
    connection.start_response(lists || request.target == "/v1/chat/completions" ? 200 : 404, {});
    connection.write_chunk(
        lists ? R"({"data":[{"id":"warm","type":"llm","state":"loaded","loaded_context_length":65536}]})"
              : "data: {\"choices\":[{\"delta\":{\"content\":\"Local.\"},\"finish_reason\":\"stop\"}]}\n\n"
                "data: [DONE]\n\n");
    connection.end_response();
  });
  Sandbox box;
  box.shell.env["TENON_LOCAL_PORTS"] += fmt::format(",lmstudio={}", server.port().number);
  Window first(box);
  first.wait_for("lmstudio/warm");
  EXPECT_THAT(first.screen(), HasSubstr("Choose a model"));
  first.type("\r");
  converse(first, "Hello", "Local.");

  Window second(box, {"tenon", "Hello again"});
  second.wait_for("Local.");
  EXPECT_THAT(second.everything(), Not(HasSubstr("needs a model")));
}

TEST(Terminal, ColoursFollowTheThemeOrAreLeftOut) {
  const ScriptedModel model{};
  const Sandbox box(model);
  box.home.write("terminal.json", "\xEF\xBB\xBF{\r\n// Mine.\r\n\"theme\": \"mine\",\r\n}\r\n");
  box.home.write("themes/mine.json", R"({"base": "light", "accent": "#010203"})");
  Window themed(box, {"tenon"}, {{"COLORTERM", "truecolor"}}), bare(box, {"tenon"}, {{"NO_COLOR", "1"}});
  themed.wait_until_ready();
  bare.wait_until_ready();
  EXPECT_THAT(themed.bytes, HasSubstr("38;2;1;2;3m"));
  EXPECT_THAT(bare.bytes, Not(ContainsRegex(";[34][0-8][;m]")));
  box.home.write("terminal.json", R"({"them": "dark"})");
  Window wrong(box);
  EXPECT_EQ(wrong.wait_for_exit(), 2);
  EXPECT_THAT(wrong.bytes, AllOf(HasSubstr("terminal.json"), HasSubstr("\"them\"")));
}

TEST(Terminal, ADumbTerminalGetsOnlyLines) {
  const ScriptedModel model{writes("a.txt", "text\n"), says("It is **written**.")};
  const Sandbox box(model);
  Window window(box, {"tenon"}, {{"TERM", "dumb"}});
  window.type("Write it\n");
  window.wait_for("[y/N]");
  window.type("y\n");
  window.wait_for("It is written.");
  window.type("\x04");
  EXPECT_EQ(window.wait_for_exit(), 0);
  EXPECT_THAT(window.bytes, AllOf(HasSubstr("Done: Write a.txt"), Not(HasSubstr("\x1b"))));
}

TEST(Terminal, KeepsWhatIsTypedAtOnceAndSaysWhyItCannotStart) {
  const ScriptedModel model{says("Heard.")};
  const Sandbox box(model);
  Window early(box);
  early.wait_until("raw mode", [&] { return early.is_raw(); });
  early.type("Quick words\r");
  early.wait_for("Heard.");
  EXPECT_THAT(model.request(0).user_texts, Contains("Quick words"));
  Window wrong(box, {"tenon", "--mode", "reckless"});
  EXPECT_EQ(wrong.wait_for_exit(), 2);
  EXPECT_THAT(wrong.screen(), AllOf(HasSubstr("reckless"), Not(HasSubstr("Ask anything"))));
  expect_modes_restored(wrong.bytes);
}

TEST(Terminal, AMistypedCommandIsNoPrompt) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"tenon", "sesions"},
                                             {"tenon", "sesions", "--json"},
                                             {"tenon", "deamon", "stop"},
                                             {"tenon", "--mode", "ask", "sessions"}}) {
    Window window(box, command);
    EXPECT_EQ(window.wait_for_exit(), 2) << window.bytes;
  }
  EXPECT_THAT(box.tenon({"Not on a terminal"}), ExitsWith(2));
  EXPECT_THAT(box.tenon({}).out, HasSubstr("Subcommands"));
  EXPECT_EQ(box.daemon_pid(), 0);
  Window(box, {"tenon", "--", "hello"}).wait_for("Hello.");
}

TEST(P55_SteadyScreen, ALongSessionShowsItsEndAndEchoesKeysWhileStreaming) {
  const ScriptedModel model{says("Begun."), says(numbered("Paragraph {}.\n\n", 1, 40)) + holds() + says("End.")};
  Sandbox box(model);
  box.configure({{"compact_at", 0}});
  const std::string session(Peek(box.tenon_json({"run", "--output", "json", "Begin"}))["session_id"].text());
  box.stop_daemon();
  {
    storage::Store store(box.home / "tenon.db");
    store.database().transaction([&] {
      Seq seq = store.last(session);
      for (int n = 1; n <= 5'000; ++n) {
        store.append(session, ++seq, UserMessage{fmt::format("u{}", n), {Text{fmt::format("Q{}?", n)}}});
        store.append(session, ++seq, AssistantMessage{.id = fmt::format("a{}", n), .text = fmt::format("A{}.", n)});
        store.append(session, ++seq, TurnEnd{});
      }
    });
  }
  Window window(box, {"tenon", "--continue"});
  window.wait_for("A5000.");
  EXPECT_LT(window.bytes.size(), 20'000U);
  send(window, "More");
  window.wait_for("Paragraph 40.");
  const std::size_t before = window.bytes.size();
  window.type("x");
  window.wait_for("❯ x");
  EXPECT_THAT(window.bytes.substr(before), Not(HasSubstr("Paragraph")));
  model.release();
  window.wait_for("End.");
  for (const char* once : {"A5000.", "Paragraph 1.", "Paragraph 40."})
    EXPECT_EQ(occurrences(window.everything(), once), 1) << once;
  EXPECT_THAT(window.bytes, Not(ContainsRegex("\x1b\\[[23]J")));
}

TEST(P55_SteadyScreen, AnySizeOfWindowKeepsTheDraft) {
  const ScriptedModel model{says("| a | b |\n|---|---|\n| 日本 | 語 |\n\nDone.")};
  const Sandbox box(model);
  Window window(box);
  converse(window, "Hello", "Done.");
  for (const auto& [columns, rows] : {std::pair(30, 10), {5, 2}, {200, 50}}) {
    window.resize(columns, rows);
    const std::size_t before = window.bytes.size();
    window.type("ab");
    window.wait_until("a frame", [&] { return window.bytes.size() > before; });
  }
  window.wait_for("❯ ababab");
  EXPECT_EQ(occurrences(window.everything(), "❯ Hello"), 1);
}

// A tmux server of its own, with tenon in its one pane.
class Tmux {
 public:
  explicit Tmux(const Sandbox& box) : box_(box), window(box, command("-f /dev/null new-session tenon")) {}
  Tmux(const Tmux&) = delete;
  Tmux& operator=(const Tmux&) = delete;
  ~Tmux() { run("kill-server"); }

  std::string run(std::string_view arguments) const { return box_.start(command(arguments))->finish().out; }
  std::string pane() const { return run("capture-pane -p -J -S -"); }

 private:
  std::vector<std::string> command(std::string_view arguments) const {
    return {"/bin/sh", "-c", fmt::format("exec tmux -u -S '{}' {}", (box_.home / "tmux").string(), arguments)};
  }

  const Sandbox& box_;

 public:
  Window window;
};

TEST(P55_SteadyScreen, InTmuxAScrolledViewStaysAndAResizeRepeatsNothing) {
  const std::string command = "cmake" + numbered(" -DOPTION_{}=ON", 1, 12);
  const ScriptedModel model{says(numbered("Line {} of it.\n\n", 1, 30)) + holds() +
                            says(fmt::format("1. Run:\n   ```sh\n   {}\n   ```\n\nThe end.", command))};
  const Sandbox box(model);
  Tmux tmux(box);
  send(tmux.window, "Hello");
  tmux.window.wait_for("Line 30 of it.");
  tmux.run("copy-mode \\; send-keys -X history-top");
  tmux.window.wait_until("the top", [&] { return tmux.window.screen().find("❯ Hello") != std::string::npos; });
  Client watcher = box.attach(std::string(Peek(box.tenon_json({"sessions", "--json"}))[0]["session_id"].text()));
  model.release();
  watcher.wait_for("the end", [](Peek frame) { return frame["params"]["update"]["state"].text() == "idle"; });
  EXPECT_THAT(tmux.run("display -p '#{pane_in_mode}'"), StartsWith("1"));
  tmux.run("send-keys -X cancel");
  tmux.window.wait_for("The end.");
  tmux.window.wait_until_idle();

  const std::string draft = numbered("draft{} ", 1, 14);
  tmux.window.type(draft);
  tmux.window.wait_for("draft14");
  for (const int columns : {40, 100}) {
    tmux.window.resize(columns, 24);
    tmux.window.wait_until("the new width", [&] {
      return tmux.window.screen().find(columns == 40 ? "\n  draft6 " : "\n  draft14") != std::string::npos;
    });
  }
  const std::string pane = tmux.pane();
  for (const char* once : {"❯ Hello", "Line 1 of", "Line 30 of", "The end.", "draft1 ", "draft14"})
    EXPECT_EQ(occurrences(pane, once), 1) << once << pane;
  EXPECT_THAT(pane, Not(ContainsRegex("\\[[?>0-9]|\\]8;")));
  EXPECT_THAT(pane, ContainsRegex('\n' + command + " *\n")) << "P56: a long command is one line, with no margin";
}

TEST(P56_Paste, SubmitsNothingAndIsSentIntact) {
  const ScriptedModel model{says("Got it.")};
  const Sandbox box(model);
  Window window(box);
  window.wait_until_ready();
  window.type("日本語");
  window.wait_for("❯ 日本語");
  EXPECT_EQ(window.cursor().col, 8);
  window.type("\x1b[D");
  window.wait_until("the caret to move", [&] { return window.cursor().col == 6; });
  window.type("\x05");
  window.paste(numbered("\tline {}  \r", 1, 500));
  window.wait_for("日本語[Pasted 500 lines]");
  window.type("\033e\x7f!");
  window.wait_for("line 500  !");
  EXPECT_THAT(model.requests(), IsEmpty());
  window.type("\r");
  window.wait_for("Got it.");
  EXPECT_THAT(model.request(0).user_texts, Contains("日本語" + numbered("\tline {}  \n", 1, 499) + "\tline 500  !"));
}

TEST(P57_StrayKeys, GoToTheDraftAndApproveNothing) {
  const ScriptedModel model{says("Hm.") + holds() + writes("a.txt", "text"), says("Left alone.")};
  const Sandbox box(model);
  Window window(box, {"tenon", "Write it"});
  window.wait_for("Hm.");
  window.type("ye");
  window.wait_for("❯ ye");
  model.release();
  window.wait_for("alt+a to answer");
  window.type("s, and then 1\r\r");
  window.wait_for(has_focus);
  window.type("yes\r");  // Nor do letters answer it once it has the focus.
  window.wait_for("next: yes\n");
  window.wait_for(has_focus);
  EXPECT_FALSE(fs::exists(box.project / "a.txt"));
  window.type(escape);
  window.wait_for("Left alone.");
  EXPECT_THAT(model.request(1).user_text(), HasSubstr("yes, and then 1"));
  EXPECT_FALSE(fs::exists(box.project / "a.txt"));
}

TEST(P57_StrayKeys, NorDoADigitOrTheKeyThatQueues) {
  const ScriptedModel model{writes("a.txt", "text"), says("Left alone."), says("Queued.")};
  const Sandbox box(model);
  Window window(box, {"tenon", "Write it"});
  window.wait_for(has_focus);
  window.type("3 files are enough\t\r");
  window.wait_for("queued: 3 files are enough");
  window.wait_for("❯ 1. Allow once");
  window.type(escape);
  window.wait_for("Queued.");
  EXPECT_FALSE(fs::exists(box.project / "a.txt"));
  EXPECT_THAT(box.tenon({"permissions"}).out, Not(HasSubstr("Edit")));
}

TEST(P57_StrayKeys, TheModesAreRestoredAfterExitOrACrash) {
  const ScriptedModel model{};
  const Sandbox box(model);
  for (const int signal : {0, SIGTERM, SIGABRT}) {
    Window window(box, {"/bin/sh", "-c", "ulimit -c 0; exec tenon"});
    window.wait_until_ready();
    window.type("\x0f");
    window.wait_for("esc closes");
    EXPECT_TRUE(window.is_raw());
    signal == 0 ? window.type("q\x03\x03") : static_cast<void>(::kill(window.pid(), signal));
    EXPECT_EQ(window.wait_for_exit(), signal == 0 ? 0 : 128 + signal);
    EXPECT_FALSE(window.is_raw());
    expect_modes_restored(window.bytes);
  }
}

TEST(P57_StrayKeys, TheModesAreRestoredWhileSuspended) {
  const ScriptedModel model{};
  const Sandbox box(model);
  Window window(box, {"/bin/sh", "-mc", "tenon; echo Suspended; read line; fg"});
  window.wait_until_ready();
  window.type("draft\x1a");
  window.wait_for("Suspended");
  EXPECT_FALSE(window.is_raw());
  expect_modes_restored(window.bytes);
  window.type("\n");
  window.wait_for("❯ draft");
  EXPECT_TRUE(window.is_raw());
}

}  // namespace
}  // namespace tenon::test
