// What the model is told, and that it only grows.
#include "e2e.hpp"

namespace tenon::test {
namespace {

using Prompt = EachFormat;
INSTANTIATE_TEST_SUITE_P(Formats, Prompt, all_formats);

TEST_P(Prompt, StartsSmallWithTheEverydayTools) {
  const ScriptedModel model{says("Hello.")};
  const Sandbox box(model, "ask", GetParam());
  box.tenon({"run", "Hi"});
  const Request request = model.request(0);
  EXPECT_THAT(request.tools, testing::IsSupersetOf({"read", "grep", "glob", "bash", "todo", "ask"}));
  using Names = std::vector<std::string>;
  EXPECT_THAT(request.tools,
              testing::IsSupersetOf(GetParam() == Format::responses ? Names{"apply_patch"} : Names{"write", "edit"}));
  EXPECT_LE(request.http.body.size(), 10240U);
  EXPECT_THAT(request.system + request.user_text(), HasSubstr(box.project.path()));
  const auto has_a_date = ContainsRegex("[0-9]{4}-[0-9]{2}-[0-9]{2}");
  EXPECT_THAT(request.system, has_a_date);
}

TEST_P(Prompt, OnlyGrowsWhateverHappensBetweenTurns) {
  const ScriptedModel model([](const Request& request) {
    const bool looked = request.calls.size() > request.assistant_texts.size();
    return thinks("Hm \"é\"\n") +
           (looked ? says("Done.") : calls({"read", R"({ "limit": 1e1, "path": "AGENTS.md" })"}));
  });
  Sandbox box(model, "ask", GetParam());
  box.project.write("AGENTS.md", "Use tabs.\n");
  Client first = box.connect();
  first.turn("First");
  box.project.write("AGENTS.md", "Use spaces.\n");
  first.set("mode", "bypass");
  first.turn("After an edit and a change of mode");
  box.attach(first.session(), 1).turn("From another client");
  box.stop_daemon();
  box.shell.env["TZ"] = "FAR-14";
  box.attach(first.session()).turn("After a stop, at one end of the day");
  box.kill_daemon();
  box.shell.env["TZ"] = "FAR+12";
  box.attach(first.session()).turn("After a kill, at the other");
  EXPECT_THAT(model.requests(), SizeIs(10));
  expect_prompt_only_grew(model);
}

TEST_P(Prompt, CarriesTheHistoryToAnotherModelAndBack) {
  const ScriptedModel model{thinks("Mine.") + reads("."), says("One."), thinks("Theirs.") + says("Two."),
                            says("Three.")};
  Sandbox box(model, "ask", GetParam());
  const Format other = GetParam() == Format::anthropic ? Format::chat : Format::anthropic;
  point_at(box.shell, model, other);
  Client client = box.connect();
  client.turn("First");
  client.set("model", vendor_of(other).model);
  client.turn("Second");
  client.set("model", vendor_of(GetParam()).model);
  EXPECT_THAT(client.turn("Third"), EndsWell());
  EXPECT_EQ(model.request(2).format, other);
  EXPECT_THAT(model.request(3).assistant_texts, ElementsAre("One.", "Two."));
  EXPECT_THAT(model.request(3).thoughts, Not(Contains("Theirs.")));
}

// The system text of a session in `folder` of the project.
class Instructions : public testing::Test {
 protected:
  std::string system_in(const fs::path& folder) {
    box.shell.cwd = box.project / folder;
    fs::create_directories(box.shell.cwd);
    EXPECT_THAT(box.connect().turn("Hi"), EndsWell());
    return model.last_request().system;
  }

  ScriptedModel model{always(says("Hello."))};
  Sandbox box{model};
};

TEST_F(Instructions, ComeFromTheRootDown) {
  box.project.write("repo/.git/HEAD", "ref: refs/heads/main\n");
  box.project.write("repo/AGENTS.md", "RULE-ROOT\n");
  box.project.write("repo/a/CLAUDE.md", "RULE-MIDDLE\n");
  box.project.write("repo/a/b/AGENTS.md", "RULE-HERE\n");
  box.project.write("repo/a/b/CLAUDE.md", "RULE-SHADOWED\n");
  box.project.write("repo/other/AGENTS.md", "RULE-SIBLING\n");
  EXPECT_THAT(system_in("repo/a/b"), AllOf(ContainsRegex("RULE-ROOT.*RULE-MIDDLE.*RULE-HERE"),
                                           Not(HasSubstr("RULE-SHADOWED")), Not(HasSubstr("RULE-SIBLING"))));
}

TEST_F(Instructions, WorkOutsideARepositoryAndHoweverTheyWereSaved) {
  box.project.write("AGENTS.md", "\xEF\xBB\xBFRULE-ONE\r\n\r\ngr\xFCn RULE-TWO\r\n");
  EXPECT_THAT(system_in(""), AllOf(HasSubstr("RULE-ONE"), HasSubstr("RULE-TWO"), Not(HasSubstr("\xEF\xBB\xBF"))));
  EXPECT_THAT(box.tenon({"run", "Hi"}).err, HasSubstr("AGENTS.md is not UTF-8"));
  box.project.write("AGENTS.md", "gr\xFCn RULE-TWO\n");
  box.project.write(".editorconfig", "[*]\ncharset = latin1\n");
  EXPECT_THAT(system_in(""), HasSubstr("grün RULE-TWO"));
}

TEST_F(Instructions, ThatAreNoFileDoNotStopTheSession) {
  fs::create_directory(box.project / "AGENTS.md");
  box.project.write("CLAUDE.md", "RULE-ONE\n");
  EXPECT_THAT(system_in(""), HasSubstr("RULE-ONE"));
}

TEST(Arguments, AreRepairedOrExplainedAndTheTurnGoesOn) {
  const ScriptedModel model{calls("bash", {{"cmd", "echo repaired"}, {"mood", "calm"}}), calls({"edit", "{}"}),
                            calls({"read", "not json"}), says("Done.")};
  const Sandbox box(model, "bypass");
  EXPECT_THAT(box.connect().turn("Go"), EndsWell());
  const auto results = model.request(3).results;
  EXPECT_THAT(results.at(0).text, AllOf(HasSubstr("repaired"), HasSubstr("mood")));
  EXPECT_THAT(results.at(1).text, HasSubstr("path"));
  EXPECT_TRUE(results.at(1).failed && results.at(2).failed);
}

TEST(Calls, RunInOrderAroundAChange) {
  const ScriptedModel model{reads("a.txt") + edits("a.txt", "one", "two") + reads("a.txt") + runs("echo three >a.txt") +
                                calls("grep", {{"pattern", "t.*"}}),
                            says("Done.")};
  const Sandbox box(model, "bypass");
  box.project.write("a.txt", "one\n");
  box.connect().turn("Go");
  const auto results = model.request(1).results;
  EXPECT_THAT(results.at(0).text, HasSubstr("one"));
  EXPECT_THAT(results.at(2).text, HasSubstr("two"));
  EXPECT_THAT(results.at(4).text, HasSubstr("three"));
}

TEST(Calls, WhatWasReadStaysReadOverARestart) {
  const ScriptedModel model{reads("a.txt"), says("Read."), edits("a.txt", "old", "new"), says("Done.")};
  const Sandbox box(model, "bypass");
  box.project.write("a.txt", "old\n");
  box.tenon({"run", "Read it"});
  box.stop_daemon();
  box.tenon({"run", "--continue", "Edit it"});
  EXPECT_EQ(box.project.read("a.txt"), "new\n");
}

}  // namespace
}  // namespace tenon::test
