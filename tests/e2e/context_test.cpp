// What clients add to a message: mentions, pins and the state of editors.
#include "e2e.hpp"

namespace tenon::test {
namespace {

std::size_t times_in(const Request& request, std::string_view text) {
  const std::string all = request.user_text();
  std::size_t count = 0;
  for (std::size_t at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++count;
  return count;
}

std::string path_in(const Sandbox& box, const char* name) { return box.project / name; }

TEST(Mentions, BringFilesFoldersAndLinesThatCanBeEdited) {
  const ScriptedModel model{says("Seen."), edits("a.c", "two", "2"), says("Done.")};
  const Sandbox box(model, "accept-edits");
  box.project.write("a.c", "\xEF\xBB\xBFone\r\ntwo\r\n");
  box.project.write("my notes.md", "n1\nn2\nn3\nn4\n");
  box.project.write("src/inner.c", "not shown");
  box.project.write("linked.c", "by link");
  EXPECT_THAT(
      box.tenon({"run", fmt::format("Look at @a.c, @\"my notes.md\"#L2-3, @src and [l](file://{}). Ask me@a.c @nobody",
                                    path_in(box, "linked.c"))}),
      ExitsWith(0));
  EXPECT_THAT(model.request(0).user_text(),
              AllOf(HasSubstr("1|one\n2|two"), HasSubstr("2|n2\n3|n3\n"), HasSubstr("inner.c"), HasSubstr("1|by link"),
                    Not(HasSubstr("n4")), Not(HasSubstr("not shown"))));
  box.stop_daemon();
  EXPECT_THAT(box.tenon({"run", "--continue", "Change it"}), ExitsWith(0));
  EXPECT_EQ(box.project.read("a.c"), "\xEF\xBB\xBFone\r\n2\r\n");
  expect_prompt_only_grew(model);
}

TEST(Mentions, AreSentAgainJustWhenTheModelHasAnotherText) {
  const ScriptedModel model(always(says("Yes.")));
  const Sandbox box(model);
  box.tenon({"run", "Hello"});
  box.project.write("g", "g-one\ng-two\n");
  for (const char* text : {"f-one", "f-two", "f-one", "f-one"}) {
    box.project.write("f", text);
    box.tenon({"run", "--continue", "@f @g:1 @g:2"});
  }
  EXPECT_EQ(times_in(model.request(4), "f-one"), 2U);
  EXPECT_EQ(times_in(model.request(4), "g-one"), 1U);
}

TEST(Pins, AreSentAgainWhenTheModelsChangeIsReverted) {
  const ScriptedModel model{writes("f", "the-models"), says("Done."), says("Oh.")};
  const Sandbox box(model, "accept-edits");
  box.project.write("f", "the-users");
  box.project.write(".env", "");
  Client client = box.connect();
  client.turn("/pin f");
  client.turn("Change it");
  EXPECT_EQ(box.project.read("f"), "the-models");
  box.project.write("f", "the-users");
  client.turn("Look");
  EXPECT_EQ(times_in(model.request(2), "the-users"), 2U);
  EXPECT_THAT(box.tenon({"run", "--continue", "/pin .env"}).err, HasSubstr("permission rules keep .env"));
}

TEST(Mentions, BringImagesAndAreBounded) {
  const ScriptedModel model{says("Seen.")};
  const Sandbox box(model);
  box.project.write("dot.gif", from_base64("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"));
  box.project.write("binary", std::string(100, '\0'));
  std::string lines, prompt = "@dot.gif @binary";
  for (int n = 0; n < 20'000; ++n) lines += "a line of text\n";
  for (int n = 0; n < 40; ++n) {
    box.project.write(fmt::format("{}.txt", n), lines);
    prompt += fmt::format(" @{}.txt", n);
  }
  EXPECT_THAT(box.tenon({"run", prompt}).err, AllOf(HasSubstr("binary was not attached"), HasSubstr("first 32")));
  EXPECT_EQ(model.request(0).images, 1);
  EXPECT_LT(model.request(0).user_text().size(), 60'000U);
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("Go on with offset="));
}

TEST(P40_PathRules, HoldForMentionsPinsAndEditors) {
  const ScriptedModel model{says("Nothing.")};
  Sandbox box(model, "bypass");
  box.configure({{"permissions", {{"deny", {"Read(.env)"}}}}});
  box.project.write(".env", "made-up-secret");
  fs::create_symlink(".env", box.project / "link");
  const std::string env = path_in(box, ".env");
  Client editor = box.connect();
  editor.new_session();
  editor.call_on_session("_tenon/pins/add", {{"path", "link"}});
  editor.call("_tenon/editor/buffer", {{"path", env}, {"text", "made-up-secret, unsaved"}});
  editor.call("_tenon/editor/view", {{"selection", {{"path", path_in(box, "link")}, {"text", "made-up-secret"}}}});
  editor.call("_tenon/editor/diagnostics",
              {{"path", env},
               {"diagnostics", json::array{json::object{{"severity", "error"}, {"message", "made-up-secret"}}}}});
  EXPECT_THAT(editor.turn(fmt::format("@.env @link @./.env:1 [e](file://{})", env)), EndsWell());
  EXPECT_THAT(model.request(0).user_text(), AllOf(HasSubstr("Permission rules"), Not(HasSubstr("made-up-secret"))));
}

TEST(Completion, FollowsTheProject) {
  const Sandbox box;
  box.project.write(".gitignore", "build/\n");
  box.project.write("build/notes.o", "");
  box.project.write("docs/my notes.md", "");
  Client client = box.connect();
  const auto complete = [&](const char* query) {
    return client.call("_tenon/files/complete", {{"cwd", box.project.path().string()}, {"query", query}})["matches"];
  };
  EXPECT_EQ(serialize(complete("notes").value()), R"([{"path":"docs/my notes.md","mention":"@\"docs/my notes.md\""}])");
  box.project.write("notes.txt", "");
  EXPECT_EQ(complete("notes")[0]["mention"].text(), "@notes.txt");
  EXPECT_TRUE(client.error_of("_tenon/files/complete", {{"cwd", "relative"}, {"query", ""}}));
}

TEST(Pins, AreSentAgainOnlyWhenTheyChange) {
  const ScriptedModel model(always(says("Yes.")));
  const Sandbox box(model);
  box.project.write("plan.md", "first-plan");
  box.tenon({"run", "Hello"});
  const auto say = [&](const char* text) { return box.tenon({"run", "--continue", text}); };
  EXPECT_THAT(say("/pin none.md").err, HasSubstr("there is no file none.md"));
  EXPECT_THAT(say("/pin @./plan.md").out, HasSubstr("`plan.md`"));
  say("One");
  box.stop_daemon();
  say("Two");
  EXPECT_EQ(times_in(model.request(2), "first-plan"), 1U);
  box.project.write("plan.md", "second-plan");
  say("Three");
  EXPECT_EQ(times_in(model.request(3), "second-plan"), 1U);
  expect_prompt_only_grew(model);

  say("/compact");
  say("Four");
  EXPECT_THAT(say("/summary").out, HasSubstr("second-plan"));
  EXPECT_EQ(times_in(model.requests().back(), "Pinned files"), 1U);
  const std::size_t sent = times_in(model.requests().back(), "second-plan");
  say("Five");
  EXPECT_EQ(times_in(model.requests().back(), "second-plan"), sent);

  EXPECT_THAT(say("/unpin plan.md").out, HasSubstr("No file is pinned"));
  box.project.write("plan.md", "third-plan");
  say("Six");
  EXPECT_EQ(times_in(model.requests().back(), "third-plan"), 0U);
}

TEST(Editors, AreDescribedWhenTheyChangeAndUntilTheyLeave) {
  const ScriptedModel model(always(says("Yes.")));
  const Sandbox box(model);
  const std::string file = path_in(box, "a.c");
  Client editor = box.connect(), stranger = box.connect();
  editor.call("_tenon/editor/view",
              {{"openFiles", json::array{path_in(box, "b.c")}},
               {"activeFile", file},
               {"selection", {{"path", file}, {"startLine", 3}, {"endLine", 4}, {"text", "chosen"}}}});
  editor.call("_tenon/editor/diagnostics",
              {{"path", file},
               {"diagnostics", json::array{json::object{{"line", 7}, {"severity", "error"}, {"message", "no x"}},
                                           json::object{{"severity", "hint"}, {"message", "a trifle"}}}}});
  EXPECT_THAT(editor.error_of("_tenon/editor/saved", {{"path", "a.c"}})["message"].text(), HasSubstr("absolute"));
  editor.turn("One");
  editor.turn("Two");
  for (const char* text : {"In front: a.c\nOpen: a.c, b.c", "lines 3-4 of a.c:\nchosen", "a.c:7: error: no x"})
    EXPECT_EQ(times_in(model.request(1), text), 1U) << text;
  EXPECT_EQ(times_in(model.request(1), "trifle"), 0U);
  stranger.turn("Elsewhere");
  EXPECT_EQ(model.request(2).user_text(), "Elsewhere");

  const std::string session = editor.session();
  editor.close();
  box.tenon({"run", "--resume", session, "Three"});
  EXPECT_EQ(times_in(model.request(3), "nothing selected now"), 1U);
}

struct P12_EditorBuffers : testing::Test {
  void begin(std::initializer_list<Reply> replies) {
    model = std::make_unique<ScriptedModel>(replies);
    box = std::make_unique<Sandbox>(*model, "bypass");
    box->project.write("m.c", "int a;\nint b;\n");
    box->project.write("other.c", "old\n");
    file = path_in(*box, "m.c");
    editor = std::make_unique<Client>(box->connect());
    editor->call("_tenon/editor/view", {{"openFiles", json::array{file}}});
  }
  void type(const char* text) { editor->call("_tenon/editor/buffer", {{"path", file}, {"text", text}}); }

  std::unique_ptr<ScriptedModel> model;
  std::unique_ptr<Sandbox> box;
  std::unique_ptr<Client> editor;
  std::string file;
};

TEST_F(P12_EditorBuffers, AreReadAndEditedInPlaceOfTheFile) {
  begin({reads("m.c"), edits("m.c", "int b;", "long b;"), reads("m.c"), says("Done."), edits("m.c", "long", "char"),
         says("Done.")});
  type("int mine;\nint b;\n");
  editor->start_turn("Go");
  const Peek request = editor->wait_for("_tenon/editor/replace");
  EXPECT_EQ(request["params"]["oldText"].text(), "int mine;\nint b;\n");
  EXPECT_EQ(request["params"]["newText"].text(), "int mine;\nlong b;\n");
  editor->respond(request, {{"applied", true}});
  EXPECT_THAT(editor->wait_for_turn_end(), EndsWell());
  EXPECT_THAT(model->request(2).last_result().text, HasSubstr("once the user saves"));
  EXPECT_THAT(model->request(3).last_result().text, StartsWith("1|int mine;\n2|long b;\n[With unsaved"));
  EXPECT_EQ(box->project.read("m.c"), "int a;\nint b;\n");

  box->project.write("m.c", "int mine;\nlong b;\n");
  editor->call("_tenon/editor/saved", {{"path", file}});
  editor->turn("Again");
  EXPECT_EQ(box->project.read("m.c"), "int mine;\nchar b;\n");
}

TEST_F(P12_EditorBuffers, WhatTheUserTypesMeanwhileStopsTheWholeEdit) {
  const json::array both{json::object{{"path", "other.c"}, {"old_string", "old"}, {"new_string", "new"}},
                         json::object{{"path", "m.c"}, {"old_string", "b"}, {"new_string", "c"}}};
  begin({reads("m.c") + reads("other.c"), calls("edit", {{"edits", both}}), writes("m.c", "gone"), says("Oh.")});
  type("int b;\n");
  editor->start_turn("Go");
  const Peek request = editor->wait_for("_tenon/editor/replace");
  type("int b; // typed\n");
  editor->respond(request, {{"applied", false}});
  editor->wait_for_turn_end();
  EXPECT_THAT(model->request(2).last_result().text, HasSubstr("changed in the user's editor"));
  EXPECT_THAT(model->request(3).last_result().text, HasSubstr("changed since you read it"));
  EXPECT_EQ(box->project.read("other.c"), "old\n");
}

TEST_F(P12_EditorBuffers, AreNeverDeletedOrOverwrittenUnseen) {
  const Reply deletes = calls("apply_patch", {{"input", "*** Begin Patch\n*** Delete File: m.c\n*** End Patch"}});
  begin({reads("m.c"), deletes, says("No."), edits("m.c", "int", "long"), says("No."), edits("m.c", "int a", "long a"),
         says("Yes.")});
  type("int a;\nint b;\n");
  editor->turn("Delete it");
  EXPECT_THAT(model->request(2).last_result().text, HasSubstr("save it first"));
  editor->call("_tenon/editor/buffer", {{"path", file}});
  editor->turn("Edit it");
  EXPECT_THAT(model->request(4).last_result().text, HasSubstr("save it first"));

  const std::string session = editor->session();
  editor->close();
  box->tenon({"run", "--resume", session, "Now"});
  EXPECT_EQ(box->project.read("m.c"), "long a;\nint b;\n");
}

TEST_F(P12_EditorBuffers, ACommandsChangeBeneathOneIsPointedOut) {
  begin({runs("sed -i s/a/cmd/ m.c"), reads("m.c"), says("Oh.")});
  type("int mine;\n");
  editor->turn("Go");
  EXPECT_THAT(model->request(1).last_result().text, HasSubstr("m.c changed on disk, but has unsaved changes"));
  EXPECT_THAT(model->request(2).last_result().text, AllOf(HasSubstr("int mine;"), HasSubstr("changed on disk")));
}

TEST_F(P12_EditorBuffers, ACleanOneIsToldToReloadAtOnce) {
  begin({reads("m.c"), edits("m.c", "int a", "long a"), holds() + runs("echo more >>m.c; echo x >other.c"),
         says("Done.")});
  editor->start_turn("Go");
  EXPECT_EQ(editor->wait_for("_tenon/editor/changed")["params"]["paths"].value(), json::array{file});
  model->release();
  EXPECT_EQ(editor->wait_for("_tenon/editor/changed")["params"]["paths"].value(), json::array{file});
  EXPECT_THAT(editor->wait_for_turn_end(), EndsWell());
}

TEST(Commands, AnAttachedFileIsNoPartOfOne) {
  const Sandbox box;
  Client client = box.connect();
  client.new_session();
  client.call_on_session("session/prompt", parse_json(R"({"prompt": [{"type": "text", "text": "/run cat >made <<END"},
      {"type": "resource", "resource": {"uri": "file:///a", "text": "attached"}}]})")
                                               .as_object());
  client.wait_for("the command's end",
                  [](Peek frame) { return frame["params"]["update"]["status"].text() == "completed"; });
  EXPECT_EQ(box.project.read("made"), "");
}

TEST(Commands, TheUsersOwnIsShownToTheModel) {
  const ScriptedModel model{says("I see.")};
  const Sandbox box(model);
  Client client = box.connect();
  EXPECT_THAT(client.turn("/run echo $((6 * 7)) | tee made"), EndsWell());
  EXPECT_EQ(box.project.read("made"), "42\n");
  client.turn("Well?");
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("It printed:\n42\n"));
  EXPECT_THAT(box.tenon({"run", "/run touch never"}).err, HasSubstr("for a person"));
  EXPECT_THAT(box.tenon({"run", "--background", "/cron add @daily Look"}).err, HasSubstr("takes a person"));
  box.tenon({"run", "--background", "/run touch never"});
  box.tenon({"run", "-c", "/run true"});
  EXPECT_FALSE(fs::exists(box.project / "never"));
}

}  // namespace
}  // namespace tenon::test
