// When servers start, and when they end.
#include "fixture.hpp"

namespace tenon::test {
namespace {

const Reply outlines_main = looks_up("symbols", {{"path", "main.c"}});
constexpr std::string_view outline_of_main = "2: function main";

TEST_F(Clangd, NothingStartsUntilTheProjectIsTrusted) {
  serve_c_with("exec " + program("clangd"));
  EXPECT_THAT(box.tenon({"config", "set", "--project", "retries", "1"}), ExitsWith(0));
  plan({reads("main.c"), edits("main.c", "2, 3", "two, 3"), outlines_main});
  EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
  EXPECT_THAT(result(), HasSubstr("--trust"));
  EXPECT_THAT(box.tenon({"run", "/lsp on"}), Not(ExitsWith(0)));
  EXPECT_THAT(box.tenon({"doctor"}).out, HasSubstr("once you trust this project"));

  turn({reads("main.c"), edits("main.c", "two", "2"), edits("main.c", "3", "4")});
  EXPECT_THAT(notices(client()), HasSubstr("clangd could check edits here"));
  EXPECT_THAT(started(), IsEmpty());

  plan({outlines_main});
  EXPECT_THAT(box.tenon({"run", "--trust", "Go"}), ExitsWith(0));
  EXPECT_EQ(result(), outline_of_main);
  EXPECT_THAT(box.tenon({"trust", "revoke"}), ExitsWith(0));
  wait_until_gone(started().at(0));
  EXPECT_THAT(result_of({outlines_main}), HasSubstr("/lsp on"));
}

TEST_F(Clangd, TheFirstEditAsksOnceAndIsChecked) {
  box.configure({{"mode", "ask"}});
  start(client(), {reads("main.c"), edits("main.c", "2, 3", "two, 3")});
  client().approve(client().wait_for_approval());
  const Peek question = client().wait_for_approval();
  EXPECT_THAT(serialize(question.value()), HasSubstr("Let clangd run in this project"));
  client().approve(question);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_THAT(result(), HasSubstr("main.c:3: Use of undeclared identifier"));
  restart();
  EXPECT_EQ(result_of({outlines_main}), outline_of_main);
}

TEST_F(Clangd, CallsSideBySideAskOnceAndANoIsKept) {
  start(client(), {outlines_main + looks_up("symbols", {{"path", "shape.c"}})});
  client().choose(client().wait_for_approval(), "reject");
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  restart();
  EXPECT_THAT(result_of({outlines_main}), HasSubstr("has not let them run"));
  EXPECT_THAT(command("/lsp on"), HasSubstr("not running"));
  EXPECT_EQ(result_of({outlines_main}), outline_of_main);
  EXPECT_THAT(command("/lsp"), HasSubstr("running, with 1 file open"));
}

TEST_F(Clangd, InTheSandboxItCannotQuoteASecretFile) {
  if (box.tenon({"doctor"}).out.find("bubblewrap\n") == npos) GTEST_SKIP() << "There is no sandbox.";
  trust();
  box.configure({{"mode", "auto"}});
  project.write(".env", "hunter2hunter2 x;\n");
  const Reply includes = writes("leak.c", "#include \".env\"\nint f(void) { return nil; }\n");
  EXPECT_THAT(result_of({includes}), AllOf(HasSubstr("New errors"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(command("/lsp"), HasSubstr("running in the sandbox"));
  lsp_settings({{"sandbox", false}});
  EXPECT_THAT(result_of({looks_up("diagnostics", {{"path", "leak.c"}})}), HasSubstr("hunter2"));
}

TEST_F(Clangd, NorOneThatIsMadeOrReplacedLater) {
  if (box.tenon({"doctor"}).out.find("bubblewrap\n") == npos) GTEST_SKIP() << "There is no sandbox.";
  trust();
  box.configure({{"mode", "auto"}});
  project.write(".gitignore", ".env\n");
  EXPECT_EQ(result_of({outlines_main}), outline_of_main);
  for (const char* name : {"made.c", "replaced.c"}) {
    project.write("draft", "hunter2hunter2 x;\n");
    fs::rename(project / "draft", project / ".env");
    EXPECT_THAT(result_of({writes(name, "#include \".env\"\nint f(void) { return nil; }\n")}),
                AllOf(HasSubstr("New errors"), Not(HasSubstr("hunter2"))));
  }
}

TEST_F(Clangd, BesideAContainerItIsConfinedInEveryMode) {
  if (box.tenon({"doctor"}).out.find("bubblewrap\n") == npos) GTEST_SKIP() << "There is no sandbox.";
  trust();
  box.configure({{"container", json::object{{"image", "never-started"}}}});
  EXPECT_EQ(result_of({outlines_main}), outline_of_main);
  EXPECT_THAT(command("/lsp"), HasSubstr("running in the sandbox"));
}

TEST_F(Clangd, IsSharedRestartedAndEndsWithAKilledDaemon) {
  trust();
  serve_c_with(fmt::format("env >{}; exec {}", (notes / "env").native(), program("clangd")));
  Shell other = box.shell;
  other.env["TMUX_PANE"] = "%7";
  Client second = box.connect(2, &other);
  turn({outlines_main});
  turn(second, {outlines_main});
  ASSERT_THAT(started(), SizeIs(1));
  EXPECT_THAT(notes.read("env"), Not(HasSubstr(made_up_key)));

  ::kill(started()[0], SIGKILL);
  EXPECT_EQ(result_of({outlines_main}), outline_of_main);
  ASSERT_THAT(started(), SizeIs(2));
  box.kill_daemon();
  wait_until_gone(started()[1]);
}

TEST_F(Clangd, StopsWhenIdleAndComesBack) {
  trust();
  serve_c_with("exec " + program("clangd"), {{"idle_seconds", 1}});
  turn({outlines_main});
  wait_until_gone(started().at(0));
  EXPECT_THAT(command("/lsp"), HasSubstr("stopped, as it was idle"));
  EXPECT_EQ(result_of({outlines_main}), outline_of_main);
}

TEST_F(Clangd, OneThatKeepsFailingRestsAndEditsGoOn) {
  trust();
  serve_c_with("echo no licence >&2; exit 3");
  EXPECT_THAT(result_of({outlines_main}), AllOf(HasSubstr("exit status 3"), HasSubstr("no licence")));
  EXPECT_THAT(result_of({outlines_main, outlines_main}), HasSubstr("keeps failing"));
  EXPECT_EQ(result_of({reads("main.c"), edits("main.c", "2", "4")}), "Edited main.c at line 3.");
  EXPECT_THAT(started(), SizeIs(3));
  command("/lsp restart");
  EXPECT_THAT(result_of({outlines_main}), HasSubstr("clangd is not running"));
}

TEST_F(Clangd, OneThatHangsHoldsUpNeitherAnEditNorAnInterrupt) {
  trust();
  serve_c_with("exec sleep 600", {{"wait_ms", 50}});
  EXPECT_EQ(result_of({reads("main.c"), edits("main.c", "2", "4")}), "Edited main.c at line 3.");
  start(client(), {outlines_main});
  while (client().transcript().back().find("in_progress") == npos) client().receive("the call's start");
  client().cancel();
  EXPECT_THAT(client().wait_for_turn_end(), Stops("cancelled"));
}

TEST_F(Clangd, ServersOfYourOwnAreSetUpByName) {
  trust();
  project.write("kernel.cl", "int twice(int x) { return 2 * x; }\n");
  const json::object own{{"command", json::array(1, json::value(program("clangd")))},
                         {"extensions", json::array(1, "*.cl")}};
  const json::object lua{{"command", json::array(1, "no-such-server")}, {"extensions", json::array(1, "lua")}};
  lsp_settings({{"servers", json::object{{"cl", own}, {"lua", lua}, {"clangd", json::object{{"disabled", true}}}}}});
  EXPECT_EQ(result_of({looks_up("symbols", {{"path", "kernel.cl"}})}), "1: function twice");
  EXPECT_THAT(result_of({outlines_main}), HasSubstr("No language server is set up"));
  EXPECT_THAT(result_of({looks_up("symbols", {{"path", "a.lua"}})}), HasSubstr("no-such-server is not installed"));
  EXPECT_THAT(box.tenon({"doctor"}).out, HasSubstr("lua: no-such-server is not installed"));
}

TEST_F(Clangd, ARefusalStopsTheServersOfWorktreesToo) {
  trust();
  serve_c_with("exec " + program("clangd"));
  shell("git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first");
  EXPECT_THAT(box.tenon({"run", "/worktree new"}), ExitsWith(0));
  Shell there = box.shell;
  there.cwd = trim(shell("git worktree list --porcelain | sed -n 's/^worktree //p' | tail -n 1"));
  ASSERT_NE(there.cwd, project.path());
  Client in_worktree = box.connect(2, &there);
  turn(in_worktree, {outlines_main});
  EXPECT_EQ(result(), outline_of_main);
  command("/lsp off");
  wait_until_gone(started().at(0));
}

}  // namespace
}  // namespace tenon::test
