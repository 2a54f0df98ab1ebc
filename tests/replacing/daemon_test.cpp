// Search and replace across files, through the real programs.
#include "../e2e/undo.hpp"

namespace tenon::test {
namespace {

struct Replacing : UndoTest {
  Replacing() {
    for (const char* name : {"a.c", "db/b.c", "src/c.c", "src/.env", ".claude/notes.md"})
      project.write(name, "old_name\r\n");
  }

  static Reply renames(std::string_view path = ".") {
    const json::object arguments{{"pattern", "old_name"}, {"replacement", "new_name"}, {"path", path}};
    return calls("call_tool", {{"name", "replace_in_files"}, {"arguments", arguments}});
  }

  std::string sent() const { return json::serialize(model.last_request().body); }
};

TEST_F(Replacing, IsUndoneAsOneChange) {
  const Tree before = tree();
  turn({renames()});
  EXPECT_THAT(files_holding(project, "new_name\r\n"), SizeIs(5));
  expect_round_trip(before);
}

TEST_F(Replacing, ShowsEveryDiffFirstAndLeavesWhatIsHeldBack) {
  box.configure({{"permissions", {{"deny", json::array{"Edit(db/**)"}}}}});
  client().new_session();
  client().set("mode", "ask");
  start(client(), {renames()});
  const Peek approval = client().wait_for_approval();
  EXPECT_THAT(json::serialize(approval.value()), AllOf(HasSubstr("/a.c"), HasSubstr("/src/c.c"), HasSubstr("+new_name"),
                                                       Not(HasSubstr("b.c")), Not(HasSubstr(".env"))));
  EXPECT_THAT(files_holding(project, "new_name"), IsEmpty());
  client().approve(approval);
  EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
  EXPECT_THAT(files_holding(project, "new_name"), testing::UnorderedElementsAre(project / "a.c", project / "src/c.c"));
  EXPECT_THAT(sent(), HasSubstr("Permissions kept the matches in .claude/notes.md, db/b.c as they are"));
}

TEST_F(Replacing, HoldsToTheMode) {
  const Scratch outside;
  outside.write("d.c", "old_name\n");
  client().new_session();
  client().set("mode", "plan");
  turn({renames()});
  EXPECT_THAT(files_holding(project, "new_name"), IsEmpty());
  client().set("mode", "accept-edits");
  turn({renames(), renames(outside.path().native())});
  EXPECT_THAT(files_holding(project, "new_name"), SizeIs(3));
  EXPECT_THAT(files_holding(outside, "new_name"), IsEmpty());
  EXPECT_THAT(sent(), HasSubstr("Use edit there"));
}

TEST_F(Replacing, ASearchSeesWhatACommandJustWrote) {
  const Reply seeks = calls("grep", {{"pattern", "fresh_text"}});
  turn({seeks, calls("grep", {{"pattern", "old_name"}}), runs("echo fresh_text >>a.c"), seeks});
  EXPECT_THAT(sent(), HasSubstr("a.c:2:fresh_text"));
}

TEST_F(Replacing, NeverCutsIntoAKey) {
  const std::string key(made_up_key);
  const auto replaces = [&](std::string_view pattern, std::string_view replacement) {
    project.write("k", "up = " + key + '\n');
    const json::object arguments{{"pattern", pattern}, {"replacement", replacement}, {"path", "k"}};
    turn({calls("call_tool", {{"name", "replace_in_files"}, {"arguments", arguments}})});
    return project.read("k");
  };
  EXPECT_EQ(replaces("up", "down"), "down = " + key + '\n');
  EXPECT_THAT(sent(), HasSubstr("Matches within a hidden key in k were kept"));
  EXPECT_EQ(replaces("= (made)(.*)", "= $2"), "up = " + key + '\n');
  EXPECT_EQ(replaces("\\b", "|"), "|up| = |" + key + "|\n");
  EXPECT_EQ(replaces("= (.*)", "= '$1'"), "up = '" + key + "'\n");
  EXPECT_EQ(replaces("= .*", "= getenv()"), "up = getenv()\n");
  EXPECT_THAT(sent(), Not(HasSubstr(key.substr(8))));
}

TEST_F(Replacing, NorDoesAnEditOfANotebook) {
  const auto edits_cell = [](const json::object& arguments) {
    json::object all = arguments;
    all["path"] = "a.ipynb";
    return calls("call_tool", {{"name", "notebook"}, {"arguments", all}});
  };
  project.write("a.ipynb",
                fmt::format(R"({{"nbformat": 4, "cells": [{{"cell_type": "raw", "source": "k={};"}}]}})", made_up_key));
  turn({reads("a.ipynb"), edits_cell({{"action", "edit"}, {"cell", 1}, {"old_string", "up"}, {"new_string", "down"}}),
        edits_cell({{"action", "edit"}, {"cell", 1}, {"old_string", "k="}, {"new_string", "key = "}})});
  EXPECT_THAT(project.read("a.ipynb"), HasSubstr(fmt::format("key = {};", made_up_key)));
  EXPECT_THAT(sent(), HasSubstr("old_string is in a key"));
}

}  // namespace
}  // namespace tenon::test
