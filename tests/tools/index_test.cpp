#include "tools/workspace/index.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/basics/scratch.hpp"
#include "tools/workspace/repository.hpp"

namespace tenon::test {
namespace {

using testing::ElementsAre, testing::IsEmpty, testing::Key;
using tools::Index;
using Names = std::set<std::string>;

struct Indexed {
  void run(const std::string& command) const {
    const std::string line = fmt::format("cd {} && exec env -i PATH=\"$PATH\" HOME={} GIT_CONFIG_NOSYSTEM=1 sh {}",
                                         dir.path().native(), home.path().native(), (home / "script").native());
    home.write("script", "exec 2>/dev/null\n" + command + "\ntrue");
    EXPECT_EQ(std::system(line.c_str()), 0);
  }

  static Names files_of(Index& index) {
    Names names;
    EXPECT_TRUE(index.list("", [&](const Index::Entry& entry) {
      if (!entry.ignored && entry.kind != Index::Kind::folder) names.emplace(entry.path);
    }));
    return names;
  }
  Names files() { return files_of(index); }

  Names files_by_git() const {
    run("git ls-files -z --cached --others --exclude-standard >$HOME/list");
    const std::string list = home.read("list");
    Names names;
    for (std::size_t at = 0; at < list.size(); at = list.find('\0', at) + 1) {
      std::error_code error;
      const fs::file_status status = fs::symlink_status(dir / (list.c_str() + at), error);
      if (fs::exists(status) && !fs::is_directory(status)) names.emplace(list.c_str() + at);
    }
    return names;
  }

  Scratch dir, home;
  Index index{dir.path(), {home.path()}};
};

struct TheIndex : testing::Test, Indexed {};

TEST_F(TheIndex, FollowsEveryKindOfRule) {
  run("git init -q; mkdir -p a/b build docs/x ~/.config/git; touch a/b/k.o a/b/x.o a/x.o build/t build/u docs/x/y.md "
      "'#h' '!b' 'sp ' global local top a/top");
  dir.write(".gitignore",
            "\xEF\xBB\xBF*.o\r\n# note\r\n\r\nbuild/\r\n/top\r\ndocs/**/*.md\r\n\\#h\r\n\\!b\r\nsp\\  \r\n");
  dir.write("a/b/.gitignore", "!k.o");
  EXPECT_EQ(files(), files_by_git());
  for (const char* change :
       {"echo global >~/.config/git/ignore", "echo local >>.git/info/exclude", "git add -f build/t",
        "git update-index --index-version 4; git add -f a/x.o", "git rm -q --cached build/t",
        "echo top >~/mine; printf '[Core]\\n excludesFile = \"~/mine\" # c\\n' >~/.gitconfig", "rm a/b/.gitignore",
        "mv a z", "rm .gitignore"}) {
    const Names before = files();
    run(change);
    EXPECT_EQ(files(), files_by_git()) << change;
    EXPECT_NE(files(), before) << change;
  }
}

TEST_F(TheIndex, ANestedRepositoryHasItsOwnRules) {
  run("echo '*.o' >.gitignore; git init -q --object-format=sha256 in; echo '*.c' >in/.gitignore;"
      "touch x.o x.c in/x.o in/x.c in/t.c; git -C in add -f .gitignore t.c");
  EXPECT_THAT(files(), ElementsAre(".gitignore", "in/.gitignore", "in/t.c", "in/x.o", "x.c"));
}

TEST_F(TheIndex, AProjectInARepositoryTakesItsRulesUnlessItIsIgnoredAsAWhole) {
  run("git init -q; printf '*.o\\n/hidden\\n' >.gitignore; mkdir sub hidden; touch sub/a sub/a.o hidden/a hidden/a.o");
  Index sub(dir / "sub", {home.path()}), hidden(dir / "hidden", {home.path()});
  EXPECT_THAT(files_of(sub), ElementsAre("a"));
  EXPECT_THAT(files_of(hidden), ElementsAre("a", "a.o"));
}

TEST_F(TheIndex, TellsNewFilesFromThoseThatWereIgnored) {
  run("echo notes >.gitignore; mkdir notes; touch notes/old");
  index.follow([](const Index::Entry&) {});
  run("rm .gitignore; touch new passing; rm passing");
  const Index::Changes changes = index.take_changes().value_or(Index::Changes());
  ASSERT_THAT(changes, ElementsAre(Key(".gitignore"), Key("new"), Key("notes"), Key("notes/old")));
  EXPECT_FALSE(changes.at("new").existed);
  EXPECT_TRUE(changes.at("notes/old").existed);
  EXPECT_THAT(index.take_changes().value_or(changes), IsEmpty());
}

TEST_F(TheIndex, RescansWhenReportsWereLost) {
  EXPECT_THAT(files(), IsEmpty());
  const int queue = std::stoi(read_file("/proc/sys/fs/inotify/max_queued_events", 100).value_or("0"));
  for (int n = 0; n < std::min(queue, 100'000); ++n) dir.write(n % 2 == 0 ? "a" : "b", "");
  dir.write("d/late", "");
  EXPECT_THAT(files(), ElementsAre("a", "b", "d/late"));
}

TEST_F(TheIndex, OutlivesItsFolder) {
  dir.write("p/d/a", "");
  Index project(dir / "p", {home.path()});
  EXPECT_THAT(files_of(project), ElementsAre("d/a"));
  run("rm -r p");
  EXPECT_THAT(files_of(project), IsEmpty());
  run("mkdir -p p/d; touch p/d/b");
  EXPECT_THAT(files_of(project), ElementsAre("d/b"));
}

RC_GTEST_PROP(AnIndex, AgreesWithGitAfterAnyChanges, ()) {
  Indexed project;
  project.run("git init -q --template=; mkdir -p a/b c; touch x a/x a/b/x.o c/y.o");
  const auto name = rc::gen::element<std::string>("a", "a/b", "a/b/x.o", "a/x", "c", "c/b", "c/y.o", "x", "b");
  const auto pattern = rc::gen::element<std::string>("*.o", "!*.o", "/a", "a/", "b", "!b/", "**/b", "a/**", "a/*", "*",
                                                     "!*/", "!x", "a/**/x*", "[a-b]", "?", "*/x", "/*.o", "**");
  const auto command = rc::gen::element<std::string>(
      "touch {0}", "mkdir -p {0}", "rm -rf {0}", "mv -T {0} {1}", "echo '{2}' >>.gitignore", "echo '{2}' >>.gitignore",
      "echo '{2}' >>{0}/.gitignore", "git add -f {0}", "rm -rf {0}; mkdir {0}; touch {0}/x");
  for (int round = 0; round < 3; ++round) {
    project.files();
    std::string script;
    for (int n = 0; n < 3; ++n) script += fmt::format(fmt::runtime(*command), *name, *name, *pattern) + '\n';
    project.run(script);
    RC_ASSERT(project.files() == project.files_by_git());
  }
}

}  // namespace
}  // namespace tenon::test
