// Notes across sessions, and the model's search of earlier ones.
#include "e2e.hpp"

namespace tenon::test {
namespace {

TEST(Memory, ReachesTheNextSessionOfTheRepositoryAndNoOther) {
  const ScriptedModel model{calls("memory", {{"action", "note"}, {"text", "Deploy with ship.sh"}}) +
                                calls("memory", {{"action", "note"}, {"text", "Prefers tabs"}, {"user", true}}),
                            says("Noted."), says("Below."), says("Elsewhere.")};
  const Sandbox box(model);
  box.project.write(".git/HEAD", "");
  box.project.write("src/a.c", "");
  const Outcome noted = box.tenon({"run", "Remember"});
  EXPECT_THAT(noted.err, AllOf(HasSubstr("Remember: Deploy with ship.sh"), HasSubstr("for all projects: Prefers")));
  EXPECT_THAT(model.request(0).user_texts, ElementsAre("Remember"));

  const Scratch other;
  Shell shell = box.shell;
  shell.cwd = box.project / "src";
  box.tenon({"run", "Hi"}, &shell);
  EXPECT_THAT(model.request(2).user_text(), AllOf(HasSubstr("ship.sh"), HasSubstr("Prefers tabs")));
  shell.cwd = other.path();
  box.tenon({"run", "Hi"}, &shell);
  EXPECT_THAT(model.request(3).user_text(), AllOf(Not(HasSubstr("ship.sh")), HasSubstr("Prefers tabs")));
}

TEST(Memory, StaysWhenItsFolderBecomesPartOfARepository) {
  const Sandbox box;
  box.project.write("src/a.c", "");
  Shell below = box.shell;
  below.cwd = box.project / "src";
  box.tenon({"memory", "add", "Deploy with ship.sh"}, &below);
  box.project.write(".git/HEAD", "");
  EXPECT_THAT(box.tenon({"memory"}, &below).out, HasSubstr("ship.sh"));
}

TEST(Memory, OpensAFoldAndForgets) {
  const ScriptedModel model{calls("memory", {{"action", "recall"}, {"id", 1}, {"last", 2}}),
                            calls("memory", {{"action", "forget"}, {"id", 1}}),
                            calls("memory", {{"action", "recall"}, {"text", "^fact [12] "}, {"regex", true}}),
                            says("Done.")};
  const Sandbox box(model);
  Client client = box.connect();
  for (int n = 1; n <= 200; ++n) {
    client.call("_tenon/memory/add",
                {{"cwd", box.shell.cwd.string()}, {"text", fmt::format("Fact {} of the build", n)}});
  }
  EXPECT_THAT(client.turn("Go"), EndsWell());
  EXPECT_THAT(model.request(0).user_text(), AllOf(HasSubstr("#1-"), Not(HasSubstr("Fact 1 ")), HasSubstr("Fact 200")));
  EXPECT_EQ(model.request(1).last_result().text, "#1 \"Fact 1 of the build\"\n#2 \"Fact 2 of the build\"\n");
  EXPECT_EQ(model.request(3).last_result().text, "#2 \"Fact 2 of the build\"\n");
}

TEST(Memory, IsManagedFromTheCommandLine) {
  const Sandbox box;
  EXPECT_EQ(box.tenon({"memory", "add", "Use", "pnpm"}).out, "Saved as note 1.\n");
  box.tenon({"memory", "add", "--user", "No emoji"});
  EXPECT_THAT(box.tenon({"memory", "edit", "1", "Use yarn"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"memory"}).out, AllOf(HasSubstr("project  Use yarn"), HasSubstr("user     No emoji")));
  EXPECT_THAT(box.tenon_json({"memory", "list", "--json", "yarn"}).as_array(), SizeIs(1));
  EXPECT_THAT(box.tenon({"memory", "delete", "1"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"memory", "delete", "1"}), ExitsWith(1));
  EXPECT_THAT(box.tenon({"memory", "add"}), ExitsWith(2));
  EXPECT_THAT(box.tenon_json({"memory", "--json"}).as_array(), SizeIs(1));
}

TEST(Memory, TakesNoKey) {
  const std::string text = fmt::format("The key is {}", made_up_key);
  const ScriptedModel model{calls("memory", {{"action", "note"}, {"text", text}}), says("Sorry.")};
  const Sandbox box(model);
  box.tenon({"run", "Go"});
  EXPECT_THAT(model.request(1).last_result().text, HasSubstr("holds a key"));
  EXPECT_THAT(box.tenon({"memory", "add", text}).err, HasSubstr("holds a key"));
  box.tenon({"memory", "add", "Harmless"});
  EXPECT_THAT(box.tenon({"memory", "edit", "1", text}).err, HasSubstr("holds a key"));
  EXPECT_THAT(files_holding(box.home, made_up_key), IsEmpty());
}

TEST(HistoryTool, KeepsToItsProjectUnlessAllowed) {
  const Scratch other;
  const ScriptedModel model([&](const Request& request) {
    const std::string& prompt = request.user_texts.back();
    if (!request.results.empty() || !prompt.starts_with('{')) return says("We chose the blue one.");
    return calls(Calls{"history", prompt});
  });
  const Sandbox box(model);
  Shell elsewhere = box.shell;
  elsewhere.cwd = other.path();
  Client here = box.connect(), there = box.connect(2, &elsewhere);
  here.turn("Which walrus is ours?");
  there.turn("Which walrus is theirs?");
  const auto result_of = [&](const json::object& arguments, const std::string& mode = "ask") {
    box.tenon({"run", "--mode", mode, serialize(arguments)});
    return model.last_request().last_result().text;
  };
  EXPECT_THAT(result_of({{"query", "walrus"}}),
              AllOf(HasSubstr(here.session()), Not(HasSubstr("theirs")), Not(HasSubstr("query"))));
  EXPECT_THAT(result_of({{"session", here.session()}, {"entry", 1}}), AllOf(HasSubstr("ours?"), HasSubstr("blue one")));
  EXPECT_THAT(result_of({{"session", there.session()}}), HasSubstr("There is no session"));
  const json::object wider{{"query", "walrus"}, {"folder", other.path().string()}};
  EXPECT_THAT(result_of(wider), HasSubstr("Refused"));
  EXPECT_THAT(result_of(wider, "bypass"), HasSubstr("theirs"));
}

}  // namespace
}  // namespace tenon::test
