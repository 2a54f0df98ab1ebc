// Export and import.
#include "e2e.hpp"
#include "storage/database.hpp"

namespace tenon::test {
namespace {

std::string imported(const Sandbox& box, const std::string& file) {
  const Outcome outcome = box.tenon({"import", file});
  EXPECT_THAT(outcome, ExitsWith(0));
  return std::string(trim(outcome.out));
}

json::object& first_of(json::value& file, std::string_view type) {
  for (json::value& record : file.at("entries").as_array()) {
    if (Peek(record)["entry"]["type"].text() == type) return record.at("entry").as_object();
  }
  throw std::logic_error("no such entry");
}

// Reads a file in each turn, then answers.
Reply reading_model(const Request& request) {
  const bool looked = request.calls.size() > request.assistant_texts.size();
  return thinks("Hm.") + (looked ? says(fmt::format("Answer {}.", request.calls.size())) : reads("a.txt"));
}

using Importing = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, Importing, all_formats);

TEST_P(Importing, GivesASessionThatGoesOnOnEveryBranch) {
  const ScriptedModel model(reading_model);
  const Sandbox from(model, "bypass", GetParam());
  const Sandbox to(model, "ask", GetParam());
  from.project.write("a.txt", "α\n");
  Client client = from.connect();
  for (const char* prompt : {"First", "Second", "/edit last Other"}) EXPECT_THAT(client.turn(prompt), EndsWell());
  from.tenon({"star"});
  const std::string file = to.project / "session.json";
  ASSERT_THAT(from.tenon({"export", "-o", file}), ExitsWith(0));

  const std::string id = imported(to, file);
  EXPECT_NE(id, client.session());
  EXPECT_EQ(to.attach(id).transcript(), from.attach(client.session()).transcript());
  EXPECT_THAT(to.tenon({"stars"}).out, HasSubstr("Answer 2."));
  EXPECT_EQ(Peek(to.tenon_json({"usage", "--json"}))["total"]["replies"].integer(), 0);
  EXPECT_THAT(to.tenon({"search", "second"}).out, HasSubstr(id));
  EXPECT_THAT(to.tenon({"run", "--resume", id, "Third"}), ExitsWith(0));
  EXPECT_THAT(model.last_request().user_text(), AllOf(HasSubstr("Other"), Not(HasSubstr("Second"))));
  EXPECT_THAT(model.last_request().system, HasSubstr(to.project.path()));
  EXPECT_THAT(to.tenon({"run", "--resume", id, "/switch 1"}), ExitsWith(0));
  EXPECT_THAT(to.tenon({"run", "--resume", id, "Fourth"}), ExitsWith(0));
  EXPECT_THAT(model.last_request().user_text(), HasSubstr("Second"));
}

TEST(Import, BringsNoModeAlongAndMendsATurnThatWasUnderWay) {
  const Witness command;
  const ScriptedModel model{runs(command.endless()), writes("b.txt", "b"), says("Refused.")};
  const Sandbox box(model);
  Client client = box.connect();
  client.new_session({{"mode", "bypass"}});
  client.start_turn("Go");
  command.wait_until_ready();
  ASSERT_THAT(box.tenon({"export", "-o", "session.json"}), ExitsWith(0));
  EXPECT_THAT(box.project.read("session.json"), HasSubstr("bypass"));
  box.tenon({"run", "--resume", imported(box, "session.json"), "Write"});
  EXPECT_THAT(model.request(2).last_result().text, HasSubstr("Refused"));
  EXPECT_FALSE(fs::exists(box.project / "b.txt"));
}

TEST(Import, IsAnnouncedToThoseWhoWatch) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model);
  box.tenon({"run", "First"});
  ASSERT_THAT(box.tenon({"export", "-o", "session.json"}), ExitsWith(0));
  Client watcher = box.connect();
  watcher.call("_tenon/sessions/watch", {});
  const std::string id = imported(box, "session.json");
  const Peek changed = watcher.wait_for("_tenon/sessions/changed")["params"];
  EXPECT_EQ(changed["sessionId"].text(), id);
  EXPECT_EQ(changed["title"].text(), "First");
}

TEST(Import, RefusesADamagedFileWhole) {
  const ScriptedModel model(reading_model);
  const Sandbox box(model);
  box.tenon({"run", "First"});
  const std::string text = box.tenon({"export", "--format", "json"}).out;
  const auto refusal = [&](const std::string& bytes) {
    box.project.write("bad.json", bytes);
    const Outcome outcome = box.tenon({"import", "bad.json"});
    EXPECT_THAT(outcome, ExitsWith(1));
    return outcome.err;
  };
  EXPECT_THAT(refusal(text.substr(0, text.size() / 2)), HasSubstr("bad.json was not imported"));
  EXPECT_THAT(refusal("[]"), HasSubstr("not a session"));
  json::value edited = json::parse(text);
  first_of(edited, "result")["call"] = "other";
  EXPECT_THAT(refusal(serialize(edited)), HasSubstr("changed or damaged"));

  using File = json::value;
  const auto media = json::parse(R"([{"type":"media","mime":"image/png","data":"AAAA"}])");
  const std::vector<std::pair<std::string, std::function<void(File&)>>> edits{
      {"version", [](File& file) { file.at("version") = 2; }},
      {"no message", [](File& file) { file.at("entries").emplace_array(); }},
      {"out of order", [](File& file) { file.at("entries").as_array().erase(file.at("entries").as_array().begin()); }},
      {"next call", [](File& file) { first_of(file, "result")["call"] = "other"; }},
      {"no result", [](File& file) { first_of(file, "result") = {{"type", "todos"}}; }},
      {"answers no message", [](File& file) { first_of(file, "user") = {{"type", "todos"}}; }},
      {"empty", [](File& file) { first_of(file, "user")["content"].emplace_array(); }},
      {"entry", [&](File& file) { first_of(file, "user")["content"] = media; }},
      {"no JSON object", [](File& file) { first_of(file, "assistant")["calls"].at(0).at("arguments") = "[]"; }},
      {"impossible", [](File& file) { first_of(file, "assistant")["usage"].at("input") = -1; }},
      {"earlier entry", [](File& file) { first_of(file, "turn_end") = {{"type", "branch"}, {"id", 2}, {"from", 99}}; }},
      {"supported", [](File& file) { first_of(file, "turn_end")["type"] = "future"; }},
  };
  for (const auto& [why, edit] : edits) {
    File file = json::parse(text);
    file.as_object().erase("checksum");
    edit(file);
    EXPECT_THAT(refusal(serialize(file)), HasSubstr(why));
  }
  EXPECT_THAT(box.tenon_json({"sessions", "--json"}).as_array(), SizeIs(1));

  std::string windows = "\xEF\xBB\xBF";
  for (const char c : text) windows += c == '\n' ? "\r\n" : std::string(1, c);
  box.project.write("windows.json", windows);
  imported(box, "windows.json");
}

TEST(Import, TakesMoreThanAFrameHolds) {
  const ScriptedModel model{says("Short.")};
  const Sandbox box(model);
  box.tenon({"run", "Hi"});
  json::value file = box.tenon_json({"export", "--format", "json"});
  file.as_object().erase("checksum");
  const std::size_t size = std::size_t{33} << 20;
  first_of(file, "assistant")["text"] = std::string(size, 'x');
  box.project.write("large.json", serialize(file));
  const auto piped = box.start({"tenon", "import", "-"});
  piped->type(box.project.read("large.json"));
  piped->close_input();
  const std::string id(trim(piped->finish().out));
  EXPECT_GT(box.tenon({"export", id, "--format", "json"}).out.size(), size);
}

TEST(Export, GoesOnPastAnUnreadableEntryOfAnyKind) {
  for (const std::string_view kind : {"prefix", "user", "assistant", "result", "branch"}) {
    SCOPED_TRACE(kind);
    const ScriptedModel model(reading_model);
    const Sandbox box(model);
    Client client = box.connect();
    for (const char* prompt : {"First", "Second", "/edit last Other"}) EXPECT_THAT(client.turn(prompt), EndsWell());
    box.stop_daemon();
    storage::Database(box.home / "tenon.db")
        .run("UPDATE entries SET body = '{' WHERE seq = (SELECT min(seq) FROM entries WHERE kind = ?)", kind);

    const Outcome page = box.tenon({"export"});
    EXPECT_THAT(page.out, AllOf(HasSubstr("Answer 1."), HasSubstr("Other"), Not(HasSubstr("Second"))));
    EXPECT_THAT(page.err, ContainsRegex("^Left out: [^\n]+ entry [0-9]+ [^\n]+\n$"));
    ASSERT_THAT(box.tenon({"export", "-o", "saved.json"}), ExitsWith(0));
    EXPECT_THAT(box.tenon({"run", "--resume", imported(box, "saved.json"), "Third"}), ExitsWith(0));
    EXPECT_THAT(model.last_request().user_text(), AllOf(HasSubstr("Other"), Not(HasSubstr("Second"))));
  }
}

TEST(Export, KeepsTextAsText) {
  const std::string markup = "<script>alert(1)</script> <img src=x onerror=y>";
  const ScriptedModel model{
      thinks(markup) + reads("a.txt"),
      says("**Bold** " + markup +
           "\n\n<iframe src=x>\n\n![a ![b](c)](https://example.com/a.png) [l](javascript:x)\x1B[2J")};
  const Sandbox box(model);
  box.project.write("a.txt", "````\n</pre>" + markup);
  box.tenon({"run", markup});
  ASSERT_THAT(box.tenon({"export", "-o", "page.html"}), ExitsWith(0));
  const std::string page = box.project.read("page.html");
  EXPECT_THAT(page, AllOf(HasSubstr("<strong>Bold</strong> &lt;script&gt;"), HasSubstr("&lt;iframe"),
                          HasSubstr("default-src 'none'"), HasSubstr("&lt;/pre&gt;")));
  for (const char* active : {"<script", "<img", "<iframe", "javascript:", "\x1B"})
    EXPECT_THAT(page, Not(HasSubstr(active)));
  EXPECT_THAT(box.tenon({"export"}).out,
              AllOf(HasSubstr("## Assistant"), HasSubstr("`````text\n"), Not(HasSubstr("\x1B"))));

  EXPECT_EQ(fs::status(box.project / "page.html").permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_THAT(box.tenon({"export", "-o", "a.txt"}).err, HasSubstr("exists already"));
  EXPECT_THAT(box.tenon({"export", "-o", "no/such.md"}), ExitsWith(1));
}

}  // namespace
}  // namespace tenon::test
