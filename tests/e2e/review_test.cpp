// Changes by file and hunk, and what the model hears of them.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "undo.hpp"

namespace tenon::test {
namespace {

using namespace std::string_literals;

class Review : public UndoTest {
 public:
  std::vector<std::string> hunk_ids(json::object params = {}) {
    std::vector<std::string> ids;
    for (const json::value& file : changes("review", std::move(params))["files"].items()) {
      for (const json::value& hunk : Peek(file)["hunks"].items()) ids.emplace_back(Peek(hunk)["id"].text());
    }
    return ids;
  }
  static json::object only(const std::string& id) { return {{"ids", json::array{id}}}; }
};
using OutsideChanges = UndoTest;

TEST_F(Review, KeepsAndRejectsSingleHunksOfSeveralTurns) {
  project.write("a", numbered_lines(40));
  turn({reads("a"), edits("a", "line 2.", "first"), edits("a", "line 20.", "second")});
  turn({edits("a", "second", "third\nfourth"), edits("a", "line 40.", "fifth")});
  const std::vector<std::string> ids = hunk_ids();
  ASSERT_THAT(ids, SizeIs(3));
  client().wait_for("_tenon/changes/updated");

  changes("keep", only(ids[0]));
  EXPECT_THAT(hunk_ids(), ElementsAre(ids[1], ids[2]));
  EXPECT_TRUE(changes("undo", only(ids[1]))["applied"].is_true());
  EXPECT_EQ(project.read("a"), numbered_lines(40, {{2, "first"}, {40, "fifth"}}));
  EXPECT_THAT(hunk_ids(), ElementsAre(ids[2]));
  EXPECT_THAT(box.tenon({"undo", "--id", ids[1]}).err, HasSubstr("no change has the id"));

  turn({});
  EXPECT_THAT(told(), AllOf(HasSubstr("rejected and undid your changes to: a (only at lines 20-21)"),
                            Not(HasSubstr("outside"))));

  changes("redo", only(hunk_ids({{"undone", true}}).at(0)));
  EXPECT_EQ(project.read("a"), numbered_lines(40, {{2, "first"}, {20, "third\nfourth"}, {40, "fifth"}}));
  changes("undo", {{"all", true}});
  EXPECT_EQ(project.read("a"), numbered_lines(40, {{2, "first"}}));
  changes("undo");  // What was kept still goes with its turn.
  EXPECT_EQ(project.read("a"), numbered_lines(40));
}

TEST_F(Review, ATurnOrIdThatDoesNotExistIsAnError) {
  const auto fails_with = [&](const std::vector<std::string>& words, const std::string& cause) {
    const Outcome outcome = box.tenon(words);
    EXPECT_THAT(outcome, ExitsWith(1)) << words[0];
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << words[0];
  };
  fails_with({"undo", "--turn", "3"}, "no session");
  fails_with({"redo", "--id", "0123456789ab"}, "no session");

  turn({runs("echo new >a")});
  const std::int64_t number = changes("list")["turns"][0]["turn"].integer();
  for (const char* command : {"undo", "redo", "keep", "diff"}) {
    for (const std::int64_t wrong : {number + 1, number + 1'000})
      fails_with({command, "--turn", std::to_string(wrong)}, fmt::format("no turn {}", wrong));
  }
  EXPECT_THAT(client().turn("/revert 1000").error, HasSubstr("no checkpoint 1000"));
  fails_with({"undo", "--id", "0123456789ab"}, "`tenon diff` shows");
  fails_with({"redo", "--id", "0123456789ab"}, "`tenon diff --undone` shows");
  EXPECT_EQ(project.read("a"), "new\n");

  // The second has nothing left to do, which is no error.
  for (int time = 0; time < 2; ++time) EXPECT_THAT(box.tenon({"undo", "--turn", std::to_string(number)}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(project / "a"));
}

TEST_F(Review, AnIdOutlastsEditsElsewhereButNotOfItsOwnLines) {
  project.write("a", numbered_lines(40));
  turn({reads("a"), edits("a", "line 20.", "new")});
  const std::vector<std::string> ids = hunk_ids();
  project.write("a", "top\n" + numbered_lines(40, {{20, "new"}}));
  EXPECT_EQ(hunk_ids(), ids);
  project.write("a", numbered_lines(40, {{20, "mine"}}));
  EXPECT_THAT(box.tenon({"undo", "--id", ids.at(0)}), ExitsWith(1));
  EXPECT_EQ(project.read("a"), numbered_lines(40, {{20, "mine"}}));
}

TEST_F(Review, TakesFilesByNameWithTheFoldersMadeForThem) {
  turn({runs("mkdir -p d/e; echo 1 >d/e/a; echo 2 >d/b; echo 3 >c")});
  EXPECT_THAT(changes("review")["files"].items(), SizeIs(3));
  EXPECT_THAT(box.tenon({"keep", "--file", "c"}).out, HasSubstr("1 file"));
  EXPECT_THAT(box.tenon({"undo", "--file", "d/e/a"}), ExitsWith(0));
  EXPECT_THAT(tree(), ElementsAre(testing::Key("c"), testing::Key("d"), testing::Key("d/b")));
  EXPECT_THAT(box.tenon({"undo", "--file", "./d/"}), ExitsWith(0));
  EXPECT_THAT(tree(), ElementsAre(testing::Key("c")));
  EXPECT_THAT(box.tenon({"diff"}).out, IsEmpty());
}

TEST_F(Review, TheDiffIsAPatch) {
  project.write("a", numbered_lines(30));
  project.write("gone", "bye\n");
  const Tree before = tree();
  turn({runs("sed -i '2d; 25s/$/!/' a; rm gone; printf new >b")});
  const Scratch patch;
  patch.write("p", box.tenon({"diff"}).out);
  shell(fmt::format("git apply -R {}", (patch / "p").native()));
  EXPECT_EQ(tree(), before);
}

TEST_F(Review, HunksAreExactInEveryEncoding) {
  const auto utf16 = [](std::string_view text) {
    std::string bytes = "\xFF\xFE";
    for (const char c : text) bytes += c == '#' ? "\x41\x0A"s : std::string{c, '\0'};
    return bytes;
  };
  const auto ending = [](std::string_view newline) {
    return [newline](std::string_view text) {
      std::string bytes = "\xFC";
      for (const char& c : text) bytes += c == '\n' ? newline : std::string_view(&c, 1);
      return bytes;
    };
  };
  const Scratch next;
  for (const auto& encode :
       std::vector<std::function<std::string(std::string_view)>>{utf16, ending("\r\n"), ending("\r")}) {
    project.write("a", encode(numbered_lines(30)));
    next.write("a", encode(numbered_lines(30, {{2, "o#ne"}, {25, "t#wo"}})));
    turn({runs(fmt::format("cp {} a", (next / "a").native()))});
    project.write("a", encode(numbered_lines(30, {{2, "o#ne"}, {12, "mi#ne"}, {25, "t#wo"}})));
    changes("undo", only(hunk_ids().at(1)));
    EXPECT_EQ(project.read("a"), encode(numbered_lines(30, {{2, "o#ne"}, {12, "mi#ne"}})));
    changes("keep");
  }
}

TEST_F(Review, DuringATurnOnlyFilesAndHunksCanBeRejected) {
  start(client(), {writes("a", "1\n"), writes("b", "2\n"), holds() + reads("b")});
  model.wait_for_holds(1);
  EXPECT_THAT(box.tenon({"undo"}).err, HasSubstr("still running"));
  EXPECT_THAT(box.tenon({"undo", "--file", "a"}), ExitsWith(0));
  model.release();
  client().wait_for_turn_end();
  EXPECT_THAT(told(), HasSubstr("a (now removed)"));
  EXPECT_THAT(tree(), ElementsAre(testing::Key("b")));
}

TEST_F(Review, AnUndoneFileMustBeReadAgainBeforeItIsOverwritten) {
  project.write("a", "old\n");
  turn({reads("a"), writes("a", "new\n")});
  changes("undo");
  turn({writes("a", "newer\n")});
  EXPECT_THAT(model.last_request().last_result().text, HasSubstr("changed since you read it"));
}

TEST_F(Review, HasSlashCommands) {
  turn({writes("a", "1\n")});
  EXPECT_THAT(box.tenon({"run", "-c", "/diff"}).out, HasSubstr("+1"));
  EXPECT_THAT(box.tenon({"run", "-c", "/undo"}).out, HasSubstr("remove  a"));
  EXPECT_THAT(box.tenon({"run", "-c", "/redo a"}).out, HasSubstr("create  a"));
  EXPECT_THAT(box.tenon({"run", "-c", "/keep"}).out, HasSubstr("1 file"));
  EXPECT_THAT(box.tenon({"run", "-c", "/undo --force"}).err, HasSubstr("no option --force"));
}

TEST_F(OutsideChanges, AreToldOnceAtATurnsStartAndBetweenSteps) {
  const auto times_told = [&] {
    return std::ranges::count_if(model.last_request().user_texts, [](const std::string& text) {
      return text.find("outside this session") != text.npos;
    });
  };
  shell("echo 1 >a; echo 1 >b; echo 1 >unread");
  turn({reads("a"), reads("b"), edits("a", "1", "2"), runs("echo 2 >b")});
  shell("touch a; echo 2 >unread");
  turn({});
  EXPECT_EQ(times_told(), 0);

  shell("echo 3 >a");
  turn({reads("b")});
  EXPECT_THAT(told(), HasSubstr("since you read them: a."));
  EXPECT_EQ(client().wait_for("_tenon/files/changed")["params"]["paths"][0].text(), (project / "a").native());
  restart();
  turn({});
  EXPECT_EQ(times_told(), 1);

  start(client(), {holds() + reads("unread")});
  model.wait_for_holds(1);
  shell("rm b");
  model.release();
  client().wait_for_turn_end();
  EXPECT_THAT(told(), HasSubstr("since you read them: b."));
  EXPECT_EQ(times_told(), 2);
}

int any_in(int first, int end) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(first, end)); }

// Turns of tool calls and commands, with the user's edits in between.
class Mixture : public UndoTest {
 public:
  void try_one() {
    const Scratch folder;
    Shell there = box.shell;
    there.cwd = folder.path();
    Client client = box.connect(2, &there);
    folder.write("a", numbered_lines(12));
    folder.write("d/b", numbered_lines(12));

    struct Past {
      Tree before, after;
      int words = 0;  // That the user had written by then.
    };
    std::vector<Past> turns;
    for (int left = any_in(1, 5); left > 0; --left) {
      const Tree before = tree_of(folder.path());
      turn(client, any_steps());
      turns.push_back({before, tree_of(folder.path()), words_});
      while (any_in(0, 3) == 2) Process({"/bin/sh", "-c", any_command("mine", ++words_)}, there).finish();
    }

    for (; !turns.empty(); turns.pop_back()) {
      const Tree start = tree_of(folder.path());
      const Peek result = client.call_on_session("_tenon/changes/undo");
      const Tree undone = tree_of(folder.path());
      RC_ASSERT(result["uncertain"].items().empty());
      RC_ASSERT(result["uncovered"].items().empty());
      if (start == turns.back().after) RC_ASSERT(undone == turns.back().before);
      if (!result["applied"].is_true()) {
        RC_ASSERT(undone == start);
        RC_ASSERT(!result["conflicts"].items().empty());
        return;
      }
      for (const auto& [path, was] : turns.back().before) {
        const Tree& after = turns.back().after;
        const bool untouched = after.contains(path) && after.at(path) == was && start.contains(path);
        if (untouched) RC_ASSERT(undone.at(path) == start.at(path));
      }
      for (int word = turns.back().words + 1; word <= words_; ++word) {
        RC_ASSERT(!holds_word(start, word) || holds_word(undone, word));
      }
      client.call_on_session("_tenon/changes/redo");
      RC_ASSERT(tree_of(folder.path()) == start);
      client.call_on_session("_tenon/changes/undo");
      RC_ASSERT(tree_of(folder.path()) == undone);
    }
  }

 private:
  static bool holds_word(const Tree& tree, int word) {
    return std::ranges::any_of(
        tree, [&](const auto& each) { return each.second.find(fmt::format("mine-{}-", word)) != std::string::npos; });
  }

  static std::string any_name() {
    return *rc::gen::element<std::string>("a", "a", "c", "d", "d/b", "d/b", "d/e", "f/g");
  }

  static std::string any_command(std::string_view author, int number) {
    const auto form = *rc::gen::element<std::string>(
        "echo {word} >>{a}", "echo {word} >{a}", "sed -i '{line}s/.*/{word}/' {a}", "sed -i '{line}i{word}' {a}",
        "sed -i {line}d {a}", "printf '\\0{word}' >>{a}", "rm -rf {a}", "mv -T {a} {b}", "cp -RT {a} {b}",
        "chmod 750 {a}", "chmod 700 {a}", "mkdir -p {a}", "ln -sfT nowhere-{word} {a}");
    return fmt::format(fmt::runtime(form), fmt::arg("a", any_name()), fmt::arg("b", any_name()),
                       fmt::arg("line", any_in(1, 13)), fmt::arg("word", fmt::format("{}-{}-", author, number)));
  }

  std::vector<Reply> any_steps() {
    std::vector<Reply> steps{runs(fmt::format("echo {} >turn", ++steps_))};
    for (int left = any_in(1, 4); left > 0; --left) {
      const std::string name = any_name(), word = fmt::format("tool-{}", ++steps_);
      switch (any_in(0, 4)) {
        case 0: steps.push_back(reads(name) + writes(name, word + "\r\n")); break;
        case 1: steps.push_back(reads(name) + edits(name, fmt::format("line {}.", any_in(1, 13)), word)); break;
        default: steps.push_back(runs(any_command("shell", steps_) + "; " + any_command("again", steps_)));
      }
    }
    return steps;
  }

  int words_ = 0, steps_ = 0;
};

TEST_F(Mixture, IsUndoneAndRedoneExactlyOrNotAtAll) {
  EXPECT_TRUE(rc::check([&] { try_one(); }));
}

}  // namespace
}  // namespace tenon::test
