// Taking back whole turns.
#include "undo.hpp"

#include <sys/inotify.h>

#include "storage/database.hpp"

namespace tenon::test {
namespace {

using namespace std::string_literals;
using Undo = UndoTest;
using P33_OnlyItsOwnWork = UndoTest;
using P34_ShellChanges = UndoTest;
using P35_TheRepositoryIsNotOurs = UndoTest;
using P36_NeverDeleteByAbsence = UndoTest;
using P37_DiskBudget = UndoTest;

TEST_F(P33_OnlyItsOwnWork, IsTakenBackAndCanBeRedone) {
  for (const char* name : {"a", "b", "c"}) project.write(name, numbered_lines(20));
  Client other = box.connect();
  turn({reads("a"), edits("a", "line 3.", "one")});
  turn(other, {runs("echo two >b")});
  project.write("a", numbered_lines(20, {{3, "one"}, {4, "mine"}}));
  project.write("c", "mine\n");
  const Tree before = tree();

  const Outcome unsure = box.tenon({"undo"});
  EXPECT_THAT(unsure, ExitsWith(1));
  EXPECT_THAT(unsure.err, AllOf(HasSubstr(client().session()), HasSubstr(other.session())));
  EXPECT_EQ(tree(), before);

  EXPECT_THAT(box.tenon({"undo", client().session()}), ExitsWith(0));
  EXPECT_EQ(project.read("a"), numbered_lines(20, {{4, "mine"}}));
  EXPECT_EQ(project.read("b") + project.read("c"), "two\nmine\n");
  EXPECT_THAT(box.tenon({"redo"}), ExitsWith(0));
  EXPECT_EQ(tree(), before);
}

TEST_F(P33_OnlyItsOwnWork, AsksWhereLinesOverlap) {
  project.write("a", numbered_lines(20));
  turn({runs("sed -i 's/^line 3.$/one/; s/^line 15.$/two/' a; echo new >b")});
  project.write("a", numbered_lines(20, {{3, "mine"}, {15, "two"}}));
  const Tree before = tree();

  const Outcome stopped = box.tenon({"undo"});
  EXPECT_THAT(stopped, ExitsWith(1));
  EXPECT_THAT(stopped.err, HasSubstr("a: line 3"));
  EXPECT_EQ(tree(), before);

  EXPECT_THAT(box.tenon({"undo", "--conflicts=overwrite"}), ExitsWith(0));
  EXPECT_EQ(project.read("a"), numbered_lines(20));
  EXPECT_THAT(box.tenon({"redo"}), ExitsWith(0));
  EXPECT_EQ(tree(), before);
}

TEST_F(P33_OnlyItsOwnWork, AsksAtATerminal) {
  project.write("a", numbered_lines(20));
  turn({runs("sed -i 's/^line 3.$/one/; s/^line 15.$/two/' a")});
  project.write("a", numbered_lines(20, {{3, "mine"}, {15, "two"}}));
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto undo = box.start({"tenon", "undo"}, &terminal);
  undo->wait_for("[k]eep");
  undo->type("k\n");
  EXPECT_THAT(undo->finish(), ExitsWith(0));
  EXPECT_EQ(project.read("a"), numbered_lines(20, {{3, "mine"}}));
}

TEST_F(P33_OnlyItsOwnWork, WithNoChangesNoFileIsTouched) {
  project.write("a", "1\n");
  EXPECT_THAT(box.tenon({"undo"}).out, HasSubstr("Nothing to undo"));
  turn({reads("a"), runs("cat a")});
  project.write("a", "mine\n");
  const auto written = fs::last_write_time(project / "a");
  EXPECT_THAT(box.tenon({"undo"}).out, HasSubstr("Nothing to undo"));
  EXPECT_THAT(box.tenon({"redo"}).out, HasSubstr("Nothing to redo"));
  EXPECT_EQ(fs::last_write_time(project / "a"), written);
}

TEST_F(P33_OnlyItsOwnWork, AnotherSessionsEditDuringACommandIsNotTheCommands) {
  const Pause pause;
  Client other = box.connect();
  start(client(), {pause.between("echo 1 >a", "echo 2 >>a")});
  pause.wait();
  turn(other, {writes("sub/b", "theirs\n")});
  pause.release();
  client().wait_for_turn_end();
  EXPECT_THAT(box.tenon({"undo", client().session()}), ExitsWith(0));
  EXPECT_THAT(tree(), ElementsAre(testing::Key("sub"), testing::Key("sub/b")));
}

TEST_F(P33_OnlyItsOwnWork, WhatChangedWhileTwoCommandsRanIsUncertain) {
  const Pause pause;
  Client other = box.connect();
  start(client(), {pause.between("echo 1 >a", "true")});
  pause.wait();
  turn(other, {runs("echo 2 >b")});
  pause.release();
  client().wait_for_turn_end();

  const Outcome stopped = box.tenon({"undo", client().session()});
  EXPECT_THAT(stopped, ExitsWith(1));
  EXPECT_THAT(stopped.err, AllOf(HasSubstr("b: another session"), Not(HasSubstr("a: "))));
  EXPECT_THAT(tree(), SizeIs(2));
  EXPECT_THAT(box.tenon({"undo", client().session(), "--uncertain=leave"}), ExitsWith(0));
  EXPECT_THAT(tree(), ElementsAre(testing::Key("b")));
  EXPECT_THAT(box.tenon({"undo", other.session(), "--uncertain=include"}), ExitsWith(0));
  EXPECT_THAT(tree(), IsEmpty());
}

TEST_F(P33_OnlyItsOwnWork, WhatChangedBesideAJobIsUncertain) {
  turn({runs("echo 1 >a; sleep 300 &"), runs("echo 2 >b"), writes("c", "3\n")});
  const Peek plan = changes("undo", {{"dryRun", true}});
  ASSERT_THAT(plan["uncertain"].items(), SizeIs(1));
  EXPECT_EQ(plan["uncertain"][0]["path"].text(), (project / "b").native());
  EXPECT_THAT(plan["files"].items(), SizeIs(3));
}

TEST_F(P34_ShellChanges, AreUndoneWithoutARepository) {
  shell("echo 1 >a; echo b >b; chmod 750 a; chmod 400 b");
  const Tree before = tree();
  turn({runs("sed -i s/1/2/ a; rm -f b; echo n > c")});
  expect_round_trip(before);
}

TEST_F(P34_ShellChanges, CoverEveryKindOfFile) {
  shell(
      "mkdir -p d/e empty swap; echo x >d/e/f; ln -s d link; ln -s nowhere dangling; echo s >swap/in; echo p >plain;"
      "chmod 711 d/e; echo h >hard; ln hard twin; : >nothing");
  project.write("binary", "\0\1\xFF\r\n"s);
  project.write("odd \n\xFF*name", "odd");
  const Tree before = tree();
  turn(
      {runs("mv d moved; rmdir empty; mkdir -p new/empty; ln -sfn moved link; rm dangling; printf '\\0\\2' >>binary;"
            "mv odd* -- -dash; rm -r swap; ln -s moved swap; rm plain; mkdir plain; echo in >plain/in; chmod 500 plain;"
            "echo more >>hard; echo something >nothing; chmod +x twin")});
  expect_round_trip(before);
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_TRUE(fs::equivalent(project / "hard", project / "twin"));
}

TEST_F(P34_ShellChanges, WhatCannotBeRestoredIsNamedFirst) {
  settings({{"max_file_mb", 1}, {"exclude", json::array{"data/"}}});
  shell(
      "echo '*.log' >.gitignore; echo l >x.log; mkdir data; echo d >data/d; echo KEY=hush-hush >.env; echo 1 >a;"
      "head -c 1100000 /dev/zero >big");
  turn({runs("rm x.log data/d .env big a")});
  const Outcome plan = box.tenon({"undo", "--dry-run"});
  EXPECT_THAT(plan.err, AllOf(HasSubstr("x.log: it is, or was, ignored"), HasSubstr("data/d: undo.exclude"),
                              HasSubstr(".env: no copy"), HasSubstr("big: it is larger")));
  EXPECT_FALSE(fs::exists(project / "a"));
  EXPECT_THAT(files_holding(box.home, "hush-hush"), IsEmpty());
  EXPECT_EQ(box.tenon({"undo"}).err, plan.err);
  EXPECT_EQ(project.read("a"), "1\n");
}

TEST_F(P34_ShellChanges, ATurnThatCannotBeUndoneIsNotPassedOverInSilence) {
  project.write(".env", "A=1\n");
  turn({writes("a", "1\n")});
  turn({runs("rm .env")});
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr(".env"));
  EXPECT_TRUE(fs::exists(project / "a"));
  box.tenon({"undo"});
  EXPECT_FALSE(fs::exists(project / "a"));
}

TEST_F(P34_ShellChanges, TheHomeFolderIsNotCopied) {
  box.shell.env["HOME"] = project.path();
  project.write("private", "not-to-be-copied");
  turn({runs("echo 1 >a"), writes("b", "2\n")});
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr("home folder"));
  EXPECT_THAT(tree(), ElementsAre(testing::Key("a"), testing::Key("private")));
  EXPECT_THAT(files_holding(box.home, "not-to-be-copied"), IsEmpty());
}

TEST_F(P35_TheRepositoryIsNotOurs, EvenIfTheDaemonIsKilledInTheMiddleOfAnUndo) {
  shell(
      "git='git -c user.name=n -c user.email=n@example.com -c gc.auto=0'; $git init -q; mkdir many; seq 30 >a;"
      "for n in $(seq 400); do echo $n >many/$n; done; $git add .; $git commit -qm one; echo s >>a; $git stash -q;"
      "echo staged >>a; $git add a; echo unstaged >>a; $git init -q inner; echo i >inner/i; $git -C inner add i");
  const Tree before = tree();
  turn({runs("sed -i s/^/x/ many/* a inner/i")});
  const Tree after = tree();

  const Fd events(::inotify_init1(IN_CLOEXEC));
  ::inotify_add_watch(events.get(), (project / "many").c_str(), IN_MOVED_TO);
  const auto undo = box.start({"tenon", "undo"});
  wait_readable({events.get()}, "the undo");
  box.kill_daemon();
  undo->finish();

  const bool finished = Peek(box.tenon_json({"diff", "--json"}))["files"].items().empty();
  EXPECT_EQ(tree(), finished ? before : after);
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(tree(), before);
}

TEST_F(P35_TheRepositoryIsNotOurs, NotEvenWhatAToolWroteThereIsUndone) {
  shell("git init -q");
  turn({writes(".git/info/note", "n\n"), runs("git init -q inner")});
  const Tree after = tree();
  EXPECT_THAT(box.tenon({"undo"}).err, AllOf(HasSubstr(".git/info/note"), HasSubstr("inner/.git")));
  EXPECT_EQ(tree(), after);
}

TEST_F(P36_NeverDeleteByAbsence, OfFilesThatWereIgnoredOrTooLarge) {
  settings({{"max_file_mb", 1}});
  shell(
      "git init -q; echo notes/ >.gitignore; echo '*.o' >>.gitignore; mkdir notes; echo n >notes/n; echo o >x.o;"
      "head -c 1100000 /dev/zero >big.bin");
  Tree expected = tree();
  turn({runs("rm .gitignore; echo small >big.bin; touch x.o")});
  expected["big.bin"] = tree()["big.bin"];
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(tree(), expected);
}

TEST_F(P36_NeverDeleteByAbsence, OfFilesThatACommandHid) {
  shell("mkdir notes; echo n >notes/n; echo m >notes/m");
  const Tree before = tree();
  turn({runs("echo more >>notes/m; echo notes/ >.gitignore")});
  expect_round_trip(before);
}

TEST_F(P36_NeverDeleteByAbsence, OfAFileThatWasMovedInFromElsewhere) {
  shell("echo build/ >.gitignore; mkdir build; echo only >build/copy");
  turn({runs("true")});
  turn({runs("mv build/copy copy")});
  const Outcome stopped = box.tenon({"undo"});
  EXPECT_THAT(stopped.err, HasSubstr("only copy"));
  EXPECT_EQ(project.read("copy"), "only\n");
}

TEST_F(P36_NeverDeleteByAbsence, MissingDataIsAnErrorThatChangesNothing) {
  shell("echo old-a >a; echo old-z >z");
  turn({runs("echo new >a; echo new >z; echo new >m")});
  box.stop_daemon();
  storage::Database(box.home / "undo.db").run("DELETE FROM blobs WHERE hash = ?", fingerprint("old-z\n"));
  const Tree after = tree();
  const Outcome outcome = box.tenon({"undo"});
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("/z is lost"));
  EXPECT_EQ(tree(), after);
}

TEST_F(P36_NeverDeleteByAbsence, AFolderStaysForWhatTheUserPutInIt) {
  turn({writes("new/deep/a", "1\n")});
  project.write("new/mine", "mine\n");
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_THAT(tree(), ElementsAre(testing::Key("new"), testing::Key("new/mine")));
}

TEST_F(P36_NeverDeleteByAbsence, OfWhatWasMadeFromAFileThatCannotComeBack) {
  settings({{"max_file_mb", 1}});
  shell("head -c 1100000 /dev/zero >big; echo A=1 >.env; echo '*.log' >.gitignore; echo l >x.log");
  for (const std::vector<Reply>& steps : {std::vector{runs("gzip big")},
                                          {runs("cp .env env"), runs("rm .env")},
                                          {runs("sed s/l/m/ x.log >log; rm x.log")}}) {
    turn(steps);
    const Tree after = tree();
    const Outcome stopped = box.tenon({"undo"});
    EXPECT_THAT(stopped, ExitsWith(1));
    EXPECT_THAT(stopped.err, AllOf(HasSubstr("cannot be brought back"), HasSubstr("made from a deleted file")));
    EXPECT_EQ(tree(), after);
  }
}

TEST_F(P36_NeverDeleteByAbsence, AMovedFolderIsNotSplitUnasked) {
  shell("git init -q app; echo 1 >app/a");
  turn({runs("mv app web")});
  const Tree after = tree();
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr("web/a: it was moved along"));
  EXPECT_THAT(box.tenon({"undo", "--uncertain=leave"}), ExitsWith(0));
  EXPECT_EQ(tree(), after);
}

TEST_F(P36_NeverDeleteByAbsence, OfTheOtherHalfOfAMove) {
  project.write("a", "1\n");
  const Tree before = tree();
  turn({runs("mv a b")});
  EXPECT_THAT(box.tenon({"undo", "--file", "nope"}), ExitsWith(1));
  EXPECT_THAT(box.tenon({"undo", "--file", "b"}), ExitsWith(0));
  EXPECT_EQ(tree(), before);
}

TEST_F(P34_ShellChanges, ComeBackThoughWhatTookTheirPlaceIsNotCovered) {
  settings({{"max_file_mb", 1}});
  shell("echo source >a; echo source >b");
  const Tree before = tree();
  turn({runs("head -c 1100000 /dev/zero >a; rm b; mkfifo b")});
  EXPECT_THAT(box.tenon({"undo", "--conflicts=overwrite"}).err, HasSubstr("b: it cannot be saved first"));
  shell("rm b");
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(1));
  EXPECT_THAT(box.tenon({"undo", "--conflicts=overwrite"}), ExitsWith(0));
  EXPECT_EQ(tree(), before);
}

TEST_F(P34_ShellChanges, OfIgnoredFilesDoNotCostAnEarlierTurn) {
  shell("printf '*.db\\n*.pyc\\nd\\n' >.gitignore; echo 1 >x.db; mkdir d");
  turn({writes("work", "good\n")});
  turn({runs("echo bad >x.db")});
  turn({runs("touch new.pyc")});
  EXPECT_THAT(box.tenon({"undo"}).out, HasSubstr("No file was altered"));
  turn({runs("rm .gitignore; echo n >d/new")});
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr("d: it is, or was, ignored"));
  EXPECT_TRUE(fs::exists(project / "work"));
}

TEST_F(P33_OnlyItsOwnWork, AndNoOtherNameOfAFile) {
  shell("echo A >a; echo B >b; echo C >c; echo D >d");
  const Tree before = tree();
  turn({runs("ln -f a b; ln -f a c; echo new >d")});
  const Scratch backup;
  fs::create_hard_link(project / "d", backup / "d");
  expect_round_trip(before);
  EXPECT_EQ(backup.read("d"), "new\n");
}

TEST_F(P33_OnlyItsOwnWork, AFileThatAnEditorSavesDuringACommandIsTheUsers) {
  const Pause pause;
  project.write("mine", "1\n");
  start(client(), {reads("mine"), pause.between("echo 1 >a", "echo 2 >>a")});
  pause.wait();
  project.write("mine", "2\n");
  client().call("_tenon/editor/saved", {{"path", (project / "mine").native()}});
  pause.release();
  client().wait_for_turn_end();
  EXPECT_THAT(box.tenon({"undo", "--uncertain=leave"}), ExitsWith(0));
  EXPECT_THAT(tree(), ElementsAre(testing::Pair("mine", HasSubstr(" 2"))));
}

TEST_F(P33_OnlyItsOwnWork, AnEditorsUnsavedTextIsAConflict) {
  turn({writes("a", "1\n")});
  client().call("_tenon/editor/buffer", {{"path", (project / "a").native()}, {"text", "typed"}});
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr("a: it has unsaved changes"));
  EXPECT_EQ(project.read("a"), "1\n");
}

TEST_F(Undo, ThatFoundNothingToDoIsVoidOnceTheChangesAreBack) {
  project.write("a", "old\n");
  turn({runs("echo new >a")});
  project.write("a", "old\n");
  EXPECT_THAT(box.tenon({"undo"}).out, HasSubstr("that way already"));
  project.write("a", "new\n");
  EXPECT_THAT(box.tenon({"undo"}).out, HasSubstr("change  a"));
  EXPECT_EQ(project.read("a"), "old\n");
}

TEST_F(P37_DiskBudget, HoldsOverManyTurnsBesideAHugeFile) {
  settings({{"max_mb", 4}});
  shell("truncate -s 5G huge");
  for (int n = 0; n < 200; ++n) turn({runs("head -c 60000 /dev/urandom >noise")});
  const Peek list = changes("list");
  EXPECT_THAT(list["turns"].items(), SizeIs(AllOf(testing::Gt(20), testing::Lt(70))));
  EXPECT_EQ(list["skipped"][0]["path"].text(), (project / "huge").native());

  const std::string last = project.read("noise");
  turn({runs("rm noise")});
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(project.read("noise"), last);
  EXPECT_THAT(box.tenon({"undo", "--all", "-n"}).err, HasSubstr("dropped"));
  box.stop_daemon();
  storage::Database(box.home / "undo.db").run("PRAGMA wal_checkpoint(TRUNCATE)");
  EXPECT_LE(fs::file_size(box.home / "undo.db"), 4U << 20);
}

TEST_F(P37_DiskBudget, ACommandThatDoesNotWaitIsNeverUndoneWrongly) {
  settings({{"wait_ms", 0}});
  shell("for n in $(seq 300); do echo $n >$n; done");
  turn({runs("sed -i s/^/x/ *")});
  const Peek done = changes("undo", {{"uncertain", "include"}});
  for (int n = 1; n <= 300; ++n) {
    const std::string text = project.read(std::to_string(n));
    EXPECT_THAT(text, AnyOf(fmt::format("{}\n", n), fmt::format("x{}\n", n)));
    EXPECT_TRUE(!text.starts_with('x') || !done["uncovered"].items().empty());
  }
}

TEST_F(P37_DiskBudget, NothingOfADeletedSessionStays) {
  turn({writes("a", "rare-words\n"), runs("echo rarer-words >b")});
  ASSERT_THAT(files_holding(box.home, "rarer-words"), Contains(testing::Property(&fs::path::stem, "undo")));
  client().call_on_session("session/delete");
  box.stop_daemon();
  box.tenon({"gc"});
  EXPECT_THAT(files_holding(box.home, "-words"), Each(testing::Property(&fs::path::stem, Not("undo"))));
}

TEST_F(Undo, GoesBackTurnByTurnAndForthAgain) {
  std::vector<Tree> trees{tree()};
  for (const Reply& step : {writes("a", "1\n"), runs("echo 2 >>a; cp a b"), runs("rm a")}) {
    turn({step});
    trees.push_back(tree());
    turn({runs("echo x >scratch"), runs("true")});
    trees.push_back(tree());
    turn({runs("rm scratch")});
    trees.push_back(tree());
  }
  restart();
  for (std::size_t n = trees.size() - 1; n > 0; --n) {
    changes("undo");
    EXPECT_EQ(tree(), trees[n - 1]);
  }
  for (std::size_t n = 1; n < trees.size(); ++n) {
    changes("redo");
    EXPECT_EQ(tree(), trees[n]);
  }
}

TEST_F(Undo, KnowsWhatTheUserChangedWhileNoDaemonRan) {
  project.write("a", "1\n");
  turn({runs("true")});
  box.stop_daemon();
  shell("echo 2 >a; echo mine >b");
  const Tree before = tree();
  restart();
  turn({runs("rm a b")});
  expect_round_trip(before);
}

TEST_F(Undo, OffersWhatACommandDidBeforeACrash) {
  project.write("a", "1\n");
  const Tree before = tree();
  const Pause pause;
  start(client(), {pause.between("rm a; echo n >b", "true")});
  pause.wait();
  box.kill_daemon();
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr("a: tenon stopped"));
  EXPECT_THAT(box.tenon({"undo", "--uncertain=include"}), ExitsWith(0));
  EXPECT_EQ(tree(), before);
}

TEST_F(Undo, CoversEditsOfIgnoredSecretAndOutsideFiles) {
  const Scratch elsewhere;
  shell("echo build/ >.gitignore; echo A=1 >.env");
  const Tree before = tree();
  turn({writes("build/x", "x\n"), reads(".env"), edits(".env", "A=1", "A=hush"),
        writes((elsewhere / "y").native(), "y")});
  EXPECT_THAT(box.tenon({"diff"}).out, AllOf(HasSubstr("secret file"), Not(HasSubstr("hush"))));
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_EQ(tree(), before);
  EXPECT_THAT(tree_of(elsewhere.path()), IsEmpty());
}

TEST_F(Undo, NeitherCopiesNorShowsPrivateKeys) {
  shell("echo hush >id_ed25519; echo A= >.env.example");
  turn({runs("rm id_ed25519 .env.example")});
  EXPECT_THAT(box.tenon({"diff"}).out, AllOf(HasSubstr("-A="), Not(HasSubstr("hush"))));
  EXPECT_THAT(files_holding(box.home, "hush"), IsEmpty());
}

TEST_F(Undo, NeverWritesThroughALinkThatTookAFoldersPlace) {
  shell("mkdir d other; echo 1 >d/a");
  turn({runs("rm d/a")});
  shell("rmdir d; ln -s other d");
  const Tree before = tree();
  EXPECT_THAT(box.tenon({"undo", "--conflicts=overwrite"}).err, HasSubstr("d: it is no longer a folder"));
  EXPECT_EQ(tree(), before);
}

TEST_F(Undo, LeavesTenonsOwnFolderAloneInsideAProject) {
  box.shell.env["TENON_HOME"] = project / "tenon";
  project.write("tenon/config.json", box.home.read("config.json"));
  plan({runs("echo 2 >a; echo x >tenon/x")});
  EXPECT_THAT(box.tenon({"run", "Go"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"undo"}).out, AllOf(HasSubstr("remove  a"), Not(HasSubstr("tenon"))));
  EXPECT_THAT(box.tenon({"daemon", "stop"}), ExitsWith(0));
}

TEST_F(Undo, CanBeSwitchedOff) {
  settings({{"enabled", false}});
  turn({writes("a", "1\n"), runs("echo 2 >b")});
  EXPECT_THAT(box.tenon({"undo"}).out, HasSubstr("Nothing to undo"));
  EXPECT_FALSE(fs::exists(box.home / "undo.db"));
}

TEST_F(Undo, ADamagedStoreStopsNoWork) {
  box.home.write("undo.db", std::string(5000, 'x'));
  turn({writes("a", "1\n"), runs("echo 2 >b")});
  EXPECT_THAT(tree(), SizeIs(2));
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr("undo.db is damaged"));
}

}  // namespace
}  // namespace tenon::test
