// What edit and write do to a file as a whole, and to its neighbours.
#include "tools/workspace/commit.hpp"

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "file_fixture.hpp"

namespace tenon::test {
namespace {

struct DiskTest : FileTest {
  struct stat status(const std::string& name) const {
    struct stat found{};
    EXPECT_EQ(::stat((dir / name).c_str(), &found), 0);
    return found;
  }
  mode_t mode(const std::string& name) const { return status(name).st_mode & 07777; }
  void set_mode(const std::string& name, mode_t bits) const { fs::permissions(dir / name, fs::perms(bits)); }

  // Runs it in a process of its own, whose limits go with it. Returns the wait status, 0 if no expectation failed.
  static int in_child(const std::function<void()>& work) {
    std::fflush(nullptr);
    const pid_t child = ::fork();
    if (child == 0) {
      work();
      std::fflush(nullptr);
      ::_exit(HasFailure() ? 1 : 0);
    }
    int wait_status = -1;
    ::waitpid(child, &wait_status, 0);
    return wait_status;
  }
};

using P9_LinksAndModes = DiskTest;
using P10_ChangedMeanwhile = DiskTest;
using Commit = DiskTest;

TEST_F(P9_LinksAndModes, ASymbolicLinkStays) {
  dir.write("real/cfg", "a");
  fs::create_symlink("real/cfg", dir / "cfg");
  fs::create_symlink("real/new", dir / "dangling");
  ok("read", {{"path", "cfg"}});
  ok("edit", change("a", "b", "cfg"));
  ok("write", content("c", "dangling"));
  EXPECT_TRUE(fs::is_symlink(dir / "cfg") && fs::is_symlink(dir / "dangling"));
  EXPECT_EQ(dir.read("real/cfg") + dir.read("real/new"), "bc");
}

TEST_F(P9_LinksAndModes, HardLinksStayOneFile) {
  given("f", "long a, b");
  fs::create_hard_link(dir / "f", dir / "twin");
  ok("edit", {{"edits", json::array{change("long a", "x"), change("b", "y", "twin")}}});
  EXPECT_EQ(dir.read("twin"), "x, y");
  EXPECT_EQ(status("f").st_ino, status("twin").st_ino);
}

TEST_F(P9_LinksAndModes, ModeAndOwnerStay) {
  const uid_t owner = ::geteuid() == 0 ? 1234 : ::geteuid();
  const gid_t group = ::geteuid() == 0 ? 4321 : ::getegid();
  for (const mode_t bits : {0755, 0600, 02750, 0666}) {
    given("f", "a");
    ASSERT_EQ(::chown((dir / "f").c_str(), owner, group), 0);
    set_mode("f", bits);
    ok("edit", change("a", "b"));
    EXPECT_EQ(std::tuple(mode("f"), status("f").st_uid, status("f").st_gid), std::tuple(bits, owner, group));
  }
}

TEST_F(P9_LinksAndModes, ExtendedAttributesStay) {
  given("f", "a");
  if (::setxattr((dir / "f").c_str(), "user.tag", "x\0y", 3, 0) != 0) GTEST_SKIP() << "no extended attributes here";
  ok("write", content("b"));
  std::string value(3, ' ');
  EXPECT_EQ(::getxattr((dir / "f").c_str(), "user.tag", value.data(), value.size()), 3);
  EXPECT_EQ(value, "x\0y"s);
}

TEST_F(P9_LinksAndModes, AReadOnlyFileIsRefused) {
  given("f", "a");
  set_mode("f", 0444);
  EXPECT_THAT(fails("edit", change("a", "b")), HasSubstr("read-only"));
  EXPECT_THAT(fails("write", content("b")), HasSubstr("read-only"));
  EXPECT_THROW(prepare("write", content("b")).preview(context), Error);
  EXPECT_EQ(dir.read("f"), "a");
}

TEST_F(P9_LinksAndModes, AFileThatCannotBeSwappedIsWrittenInPlace) {
  const uid_t owner = ::geteuid();
  given("f", "a");
  set_mode("f", 0666);
  for (const mode_t folder : {0555, 0777}) {
    set_mode(".", folder);
    EXPECT_EQ(0, in_child([&] {
                ASSERT_TRUE(owner != 0 || ::seteuid(65534) == 0);
                EXPECT_EQ(edited("a", "a", "b"), "b");
              }));
    EXPECT_EQ(status("f").st_uid, owner);
    EXPECT_EQ(names(), Names{"f"});
  }
}

TEST_F(P9_LinksAndModes, NewFilesAndFoldersGetTheSessionsUmask) {
  workspace.configure({.root = dir.path(), .umask = 002});
  const mode_t own = ::umask(077);
  ok("write", content("", "a/b/f"));
  ::umask(own);
  EXPECT_EQ(std::tuple(mode("a"), mode("a/b"), mode("a/b/f")), std::tuple(0775, 0775, 0664));
}

TEST_F(P10_ChangedMeanwhile, AWriteIsRefusedThoughSizeAndTimeAreTheSame) {
  given("f", "a=1\n");
  const tools::Call write = prepare("write", content("mine\n"));
  write.preview(context);
  const auto time = fs::last_write_time(dir / "f");
  dir.write("f", "a=2\n");
  fs::last_write_time(dir / "f", time);
  EXPECT_THAT(text(run(write), ToolStatus::failed), HasSubstr("changed since you read it"));
  EXPECT_EQ(dir.read("f"), "a=2\n");
}

TEST_F(P10_ChangedMeanwhile, AnEditKeepsTheChangeAndDoesNotCountAsSeeingIt) {
  given("f", "a=1\nb=1\n");
  dir.write("f", "a=1\nb=2\n");
  EXPECT_THAT(ok("edit", change("a=1", "a=3")), HasSubstr("that change was kept"));
  fails("write", content("a=4\nb=1\n"));
  ok("read", {{"path", "f"}, {"limit", 1}});
  fails("write", content("a=4\nb=1\n"));
  fails("edit", change_all("=", ":"));
  EXPECT_EQ(dir.read("f"), "a=3\nb=2\n");
  ok("read", {{"path", "f"}});
  ok("write", content("a=4\nb=2\n"));
}

TEST_F(P10_ChangedMeanwhile, AFileMadeMeanwhileIsKept) {
  const tools::Call write = prepare("write", content("mine"));
  EXPECT_FALSE(write.preview(context).at(0).old_text);
  dir.write("f", "theirs");
  text(run(write), ToolStatus::failed);
  EXPECT_EQ(dir.read("f"), "theirs");
}

TEST_F(P10_ChangedMeanwhile, ATouchBlocksNothing) {
  given("f", "a");
  fs::last_write_time(dir / "f", fs::last_write_time(dir / "f") + std::chrono::hours(1));
  ok("write", content("b"));
}

TEST_F(P10_ChangedMeanwhile, SessionsOnOtherThreadsLoseNoEdit) {
  constexpr int rounds = 15;
  dir.write("f", "a=0;b=0;c=0;");
  const auto count_up = [&](char name) {
    ToolSession session(dir.path());
    session.ok("read", {{"path", "f"}});
    for (int n = 0; n < rounds; ++n) {
      session.ok("edit", change(fmt::format("{}={};", name, n), fmt::format("{}={};", name, n + 1)));
    }
  };
  {
    const std::jthread a(count_up, 'a'), b(count_up, 'b'), c(count_up, 'c');
  }
  EXPECT_EQ(dir.read("f"), fmt::format("a={0};b={0};c={0};", rounds));
}

struct P11_FailedWrite : DiskTest {
  const std::string old_bytes = std::string(1 << 20, 'o'), new_bytes = std::string(1 << 20, 'n');

  // Past half a megabyte a write fails as on a full disk, or else kills the process on the spot.
  static void limit_files(bool kill) {
    const rlimit limit{1 << 19, 1 << 19};
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &limit), 0);
    std::signal(SIGXFSZ, kill ? +[](int) { ::raise(SIGKILL); } : SIG_IGN);
  }

  // As on a file system that has no unnamed files.
  static void lose_tmpfile() {
    std::array<sock_filter, 6> code{{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog program{code.size(), code.data()};
    ASSERT_EQ(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
  }

  int killed_while_writing(bool tmpfile) {
    given("f", old_bytes);
    return in_child([&] {
      if (!tmpfile) lose_tmpfile();
      limit_files(true);
      call("write", content(new_bytes));
    });
  }
};

TEST_F(P11_FailedWrite, AFullDiskChangesNothing) {
  given("f", old_bytes);
  given("small", "a");
  given("linked", "a");
  fs::create_hard_link(dir / "linked", dir / "twin");
  for (const bool tmpfile : {true, false}) {
    EXPECT_EQ(0, in_child([&] {
                if (!tmpfile) lose_tmpfile();
                limit_files(false);
                EXPECT_THAT(fails("write", content(new_bytes)), HasSubstr("Nothing was changed"));
                fails("write", content(new_bytes, "new/folder/g"));
                fails("edit", {{"edits", json::array{change("a", "b", "small"), change("a", new_bytes, "linked")}}});
              }));
    EXPECT_TRUE(dir.read("f") == old_bytes);
    EXPECT_EQ(dir.read("small") + dir.read("twin"), "aa");
    EXPECT_EQ(names(), (Names{"f", "small", "linked", "twin"}));
  }
}

TEST_F(P11_FailedWrite, AKillLeavesTheOldFileAndNothingElse) {
  EXPECT_EQ(WTERMSIG(killed_while_writing(true)), SIGKILL);
  EXPECT_TRUE(dir.read("f") == old_bytes);
  EXPECT_EQ(names(), Names{"f"});
}

TEST_F(P11_FailedWrite, WithoutUnnamedFilesTheNextWriteCleansUp) {
  EXPECT_EQ(WTERMSIG(killed_while_writing(false)), SIGKILL);
  EXPECT_TRUE(dir.read("f") == old_bytes);
  EXPECT_EQ(names().size(), 2);
  EXPECT_EQ(0, in_child([&] {
              lose_tmpfile();
              ok("write", content("a"));
              ok("write", content("b", "g"));
            }));
  EXPECT_EQ(dir.read("f") + dir.read("g"), "ab");
  EXPECT_EQ(names(), (Names{"f", "g"}));
}

TEST_F(Commit, MakesAllChangesOrTakesThemBack) {
  for (const char* name : {"changed", "removed", "last"}) dir.write(name, "old");
  set_mode("removed", 0750);
  std::vector<tools::FileChange> changes{{dir / "changed", "old", "new"},
                                         {dir / "sub/made", std::nullopt, "new"},
                                         {dir / "removed", "old", std::nullopt},
                                         {dir / "last", "what it never held", std::nullopt}};
  EXPECT_THROW(tools::commit(changes, 022), Error);
  EXPECT_EQ(names(), (Names{"changed", "removed", "last"}));
  EXPECT_EQ(dir.read("changed") + dir.read("removed"), "oldold");
  EXPECT_EQ(mode("removed"), 0750);

  changes.pop_back();
  tools::commit(changes, 022);
  EXPECT_EQ(names(), (Names{"changed", "sub", "sub/made", "last"}));
  EXPECT_EQ(dir.read("changed"), "new");
}

}  // namespace
}  // namespace tenon::test
