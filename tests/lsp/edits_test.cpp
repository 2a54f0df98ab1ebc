// What an edit's result says of its errors, and the formatter.
#include "fixture.hpp"

namespace tenon::test {
namespace {

TEST_F(Clangd, AnEditIsToldOfItsNewErrorsAlone) {
  trust();
  project.write("old.c", "int f(void) {\r\n  return missing;\r\n}\r\nint g(void) {\r\n  return 1;\r\n}\r\n");
  EXPECT_EQ(result_of({reads("old.c"), edits("old.c", "int f", "\n\nint f")}), "Edited old.c at line 1.");
  EXPECT_THAT(result_of({edits("old.c", "return 1", "return 1 + missing")}),
              testing::EndsWith("New errors, says clangd:\nold.c:7: Use of undeclared identifier 'missing'"));
  EXPECT_EQ(result_of({edits("old.c", "1 + missing", "2")}), "Edited old.c at line 7.");
  EXPECT_THAT(result_of({writes("new.c", "int h(void) { return nil; }\n")}), HasSubstr("new.c:1: Use of undeclared"));
}

TEST_F(Clangd, TheEditsOfOneReplyAreCheckedTogether) {
  trust();
  turn({reads("shape.c"), edits("shape.c", "int width,", "int w,") + edits("shape.c", "width *", "w *")});
  for (const Request::Result& each : model.last_request().results) EXPECT_THAT(each.text, Not(HasSubstr("errors")));
  EXPECT_THAT(result_of({edits("shape.c", "int w,", "int x,") + edits("shape.c", "not there", "y")}),
              HasSubstr("shape.c:3: Use of undeclared identifier 'w'"));
}

TEST_F(Clangd, AFileIsCheckedAgainstItsHeaderAsThatIsNow) {
  trust();
  turn({looks_up("diagnostics", {{"path", "main.c"}}), reads("shape.h"), reads("main.c")});
  EXPECT_EQ(result_of({edits("shape.h", "area", "size") + edits("main.c", "area", "size")}),
            "Edited main.c at line 3.");
  project.write("shape.h", "int size(void);\n");
  EXPECT_THAT(result_of({looks_up("diagnostics", {{"path", "main.c"}})}), HasSubstr("main.c:3: Too many arguments"));
}

TEST_F(Clangd, LateErrorsFollowAsANoteAndTheTurnGoesOn) {
  trust();
  const std::string gate = notes / "gate";
  ::mkfifo(gate.c_str(), 0600);
  serve_c_with(fmt::format("read x <{}; exec {}", gate, program("clangd")), {{"wait_ms", 50}});
  start(client(), {reads("main.c"), edits("main.c", "2, 3", "two, 3"), says("All done.") + holds(), says("Oh.")});
  model.wait_for_holds(1);
  EXPECT_EQ(result(), "Edited main.c at line 3.");
  EXPECT_TRUE(write_all(Fd(::open(gate.c_str(), O_WRONLY)).get(), "\n"));
  wait_for_notice("main.c:3");
  model.release();
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_THAT(told(), HasSubstr("after your edit, says clangd:\nmain.c:3: Use of undeclared identifier 'two'"));
  expect_prompt_only_grew(model);
}

TEST_F(Clangd, AHeaderThatBreaksAnOpenFileIsReported) {
  trust();
  turn({looks_up("diagnostics", {{"path", "main.c"}}), reads("shape.h"),
        edits("shape.h", "height", "height, int depth")});
  if (result().find("main.c:3") != npos) return;
  wait_for_notice("main.c:3");
  turn({});
  EXPECT_THAT(told(), HasSubstr("main.c:3: Too few arguments"));
}

TEST_F(Pyright, AnEditIsToldWhatItBrokeInAnotherFile) {
  turn({looks_up("symbols", {{"path", "till.py"}}), reads("shop.py"),
        edits("shop.py", "tax: int", "tax: int, tip: int")});
  EXPECT_THAT(result(), HasSubstr("New errors, says pyright:\ntill.py:3: Argument missing for parameter \"tip\""));
  EXPECT_THAT(result_of({edits("shop.py", "return tax", "return 'tax'")}),
              AllOf(HasSubstr("shop.py:4: Type"), Not(HasSubstr("till.py"))));
}

TEST_F(Clangd, AnEditorsErrorsComeFirstAndNeedNoServer) {
  trust();
  serve_c_with("exec " + program("clangd"));
  const std::string file = project / "main.c";
  const auto report = [&](std::string_view diagnostics) {
    client().call("_tenon/editor/diagnostics", {{"path", file}, {"diagnostics", parse_json(diagnostics)}});
  };
  client().new_session();
  client().call("_tenon/editor/view", {{"openFiles", json::array(1, json::value(file))}});
  report(R"([{"line": 1, "severity": "error", "message": "Old"}])");
  start(client(), {reads("main.c"), edits("main.c", "2, 3", "two, 3")});
  client().wait_for("_tenon/editor/changed");
  report(R"([{"line": 1, "severity": "error", "message": "Old"}, {"line": 3, "severity": "error", "message": "New"},
             {"line": 3, "severity": "warning", "message": "Mild"}])");
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_THAT(result(), testing::EndsWith("New errors, says the user's editor:\nmain.c:3: New"));
  EXPECT_EQ(result_of({looks_up("diagnostics", {{"path", "main.c"}})}),
            "main.c:1: Old\nmain.c:3: New\nmain.c:3: warning: Mild");
  EXPECT_THAT(started(), IsEmpty());
}

class Formatting : public LspTest {
 public:
  Formatting() { lsp_settings({{"enabled", false}}); }

  static json::object formatter(const std::string& script) {
    const json::object own{{"command", json::array{"sh", "-c", script}}, {"extensions", json::array(1, ".TXT")}};
    return {{"formatters", json::object{{"own", own}}}};
  }
};

TEST_F(Formatting, KeepsAFormattedFileSoAndLeavesAnotherAlone) {
  if (program("clang-format").empty()) GTEST_SKIP() << "clang-format is not installed.";
  trust();
  project.write(".clang-format", "BasedOnStyle: LLVM\n");
  project.write("tidy.c", "int a = 1;\r\nint b = 2;\r\n");
  project.write("wild.c", "int   a=1;\nint b = 2;\n");
  EXPECT_EQ(result_of({writes("off.c", "int  c=1;\n")}), "Created off.c.");

  box.configure({{"format", true}});
  const Tree before = tree();
  turn({reads("tidy.c"), edits("tidy.c", "b = 2;", "b=3;int c;")});
  EXPECT_THAT(result(), AllOf(HasSubstr("The formatter then changed tidy.c"), HasSubstr("+int c;")));
  EXPECT_EQ(project.read("tidy.c"), "int a = 1;\r\nint b = 3;\r\nint c;\r\n");
  expect_round_trip(before);
  EXPECT_THAT(result_of({reads("wild.c"), edits("wild.c", "b = 2", "b=3")}), HasSubstr("wild.c was not formatted"));
  EXPECT_EQ(project.read("wild.c"), "int   a=1;\nint b=3;\n");
}

TEST_F(Formatting, TheApprovalShowsWhatIsWritten) {
  trust();
  box.configure(formatter("tr a-z A-Z"));
  box.configure({{"mode", "ask"}});
  start(client(), {writes("a.txt", "quiet\n")});
  const Peek approval = client().wait_for_approval();
  EXPECT_THAT(serialize(approval.value()), HasSubstr("QUIET"));
  client().approve(approval);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_EQ(project.read("a.txt"), "QUIET\n");
}

TEST_F(Formatting, AFailureLosesNothing) {
  trust();
  box.configure(formatter("echo half; echo line 1 is bad >&2; exit 2"));
  EXPECT_THAT(result_of({writes("a.txt", "one\n")}), HasSubstr("exited with status 2:\nline 1 is bad"));
  box.configure(formatter("true"));
  EXPECT_THAT(result_of({writes("b.txt", "two\n")}), HasSubstr("printed no text"));
  EXPECT_EQ(project.read("a.txt") + project.read("b.txt"), "one\ntwo\n");
}

using P41_Formatter = Formatting;
TEST_F(P41_Formatter, RunsOnlyOnceTrustedAndAChangeAsksAgain) {
  const auto run_with = [&](const char* marker) {
    project.write(".tenon/config.json", serialize(formatter(fmt::format("touch {}; cat", (notes / marker).native()))));
    plan({writes(random_id() + ".txt", "text\n")});
    EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
    return fs::exists(notes / marker);
  };
  EXPECT_FALSE(run_with("first"));
  trust();
  EXPECT_TRUE(run_with("first"));
  EXPECT_FALSE(run_with("second"));
}

TEST_F(Formatting, TheUsersOwnWaitsForTrustToo) {
  box.configure(formatter("tr a-z A-Z"));
  turn({writes("a.txt", "quiet\n")});
  EXPECT_EQ(project.read("a.txt"), "quiet\n");
  EXPECT_THAT(notices(client()), HasSubstr("/lsp on"));
}

TEST_F(Formatting, FollowsAReplacementAcrossFiles) {
  trust();
  box.configure(formatter("tr a-z A-Z"));
  box.configure({{"mode", "ask"}});
  project.write("tidy.txt", "ONE\r\n");
  project.write("wild.txt", "ONE two\n");
  const json::object arguments{{"pattern", "ONE"}, {"replacement", "three"}};
  start(client(), {calls("call_tool", {{"name", "replace_in_files"}, {"arguments", arguments}})});
  const Peek approval = client().wait_for_approval();
  EXPECT_THAT(serialize(approval.value()), HasSubstr("THREE"));
  client().approve(approval);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_THAT(result(),
              AllOf(HasSubstr("The formatter then changed tidy.txt"), HasSubstr("wild.txt was not formatted")));
  EXPECT_EQ(project.read("tidy.txt") + project.read("wild.txt"), "THREE\r\nthree two\n");
}

TEST_F(Clangd, AReplacementAcrossFilesIsCheckedLikeAnyEdit) {
  trust();
  const json::object arguments{{"pattern", "2, 3"}, {"replacement", "two, 3"}};
  EXPECT_THAT(result_of({calls("call_tool", {{"name", "replace_in_files"}, {"arguments", arguments}})}),
              HasSubstr("main.c:3: Use of undeclared identifier"));
}

TEST_F(Clangd, TheFormatterFollowsARename) {
  trust();
  const json::object own{{"command", json::array{"sed", "s/surface(/surface (/"}},
                         {"extensions", json::array(1, " c")}};
  box.configure({{"formatters", json::object{{"own", own}}}});
  EXPECT_THAT(result_of({renames("main.c", 3, "area", "surface")}), HasSubstr("The formatter then changed main.c"));
  EXPECT_THAT(project.read("main.c"), HasSubstr("surface (2, 3)"));
}

}  // namespace
}  // namespace tenon::test
