#include "tools/workspace/diff.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/basics/scratch.hpp"

namespace tenon::test {
namespace {

using tools::make_diff;

std::string patched(std::string_view before, const std::string& hunks) {
  if (hunks.empty()) return std::string(before);
  const Scratch dir;
  dir.write("f", before);
  dir.write("diff", "--- f\n+++ f\n" + hunks);
  const std::string command =
      fmt::format("cd '{}' && patch --binary --fuzz=0 --force f diff >log", dir.path().native());
  EXPECT_EQ(std::system(command.c_str()), 0);
  EXPECT_EQ(dir.read("log"), "patching file f\n");  // It would report a hunk that it had to move.
  return dir.read("f");
}

std::string any_lines() {
  const auto line = rc::gen::element<std::string>("a\n", "b\n", "c\n", "\n", "a\r\n", "-- x\n", "\\\n", "end");
  std::string text;
  for (const auto& each : *rc::gen::container<std::vector<std::string>>(line)) text += each;
  return text;
}

std::string numbered(std::string_view word, int count) {
  std::string text;
  for (int n = 0; n < count; ++n) text += fmt::format("{} {}\n", word, n);
  return text;
}

std::size_t changed_lines(std::string_view before, std::string_view after) {
  std::size_t count = 0;
  for (const auto& change : tools::diff_lines(tools::split_lines(before), tools::split_lines(after))) {
    count += change.old_end - change.old_begin + change.new_end - change.new_begin;
  }
  return count;
}

RC_GTEST_PROP(Diff, PatchTurnsTheOldTextIntoTheNew, ()) {
  const std::string shared = any_lines(), before = any_lines() + shared + any_lines(),
                    after = any_lines() + shared + any_lines();
  RC_ASSERT(patched(before, make_diff("f", before, after).hunks) == after);
}

RC_GTEST_PROP(Diff, IsTheShortest, ()) {
  const std::string before = any_lines(), after = any_lines();
  const auto a = tools::split_lines(before), b = tools::split_lines(after);
  std::vector common(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t x = 0; x < a.size(); ++x) {
    for (std::size_t y = 0; y < b.size(); ++y) {
      common[x + 1][y + 1] = a[x] == b[y] ? common[x][y] + 1 : std::max(common[x][y + 1], common[x + 1][y]);
    }
  }
  RC_ASSERT(changed_lines(before, after) == a.size() + b.size() - 2 * common.back().back());
}

TEST(Diff, ShowsNewAndEmptiedFiles) {
  EXPECT_EQ(make_diff("f", std::nullopt, "a").hunks, "@@ -0,0 +1,1 @@\n+a\n\\ No newline at end of file\n");
  EXPECT_EQ(make_diff("f", "a\n", "").hunks, "@@ -1,1 +0,0 @@\n-a\n");
  EXPECT_EQ(make_diff("f", "a\n", "a\n").hunks, "");
}

TEST(Diff, StaysFineWithThousandsOfScatteredChanges) {
  std::string before, after;
  for (int n = 0; n < 3000; ++n) {
    before += fmt::format("keep {0}\nold {0}\n", n);
    after += fmt::format("keep {0}\nnew {0}\n", n);
  }
  EXPECT_EQ(changed_lines(before, after), 6000);
  EXPECT_TRUE(patched(before, make_diff("f", before, after).hunks) == after);
}

TEST(Diff, CopesWithHugeTextsThatShareNothing) {
  const FileDiff diff = make_diff("f", numbered("old", 200'000), numbered("new", 200'000));
  EXPECT_TRUE(diff.hunks.starts_with("@@ -1,200000 +1,200000 @@\n-old 0\n"));
  EXPECT_TRUE(diff.hunks.ends_with("too large to show\n"));
}

TEST(Diff, HoldsOnlyTheChangedPartsOfALargeFile) {
  const std::string middle = numbered("line", 40'000);
  const FileDiff diff = make_diff("f", "a\n" + middle + "y\n", "b\n" + middle + "z\n");
  EXPECT_EQ(diff.old_text, "a\nline 0\nline 1\nline 2\nline 39997\nline 39998\nline 39999\ny\n");
  EXPECT_EQ(diff.new_text, "b\nline 0\nline 1\nline 2\nline 39997\nline 39998\nline 39999\nz\n");

  const std::string half(1 << 20, 'x'), margin(200, 'x');
  EXPECT_EQ(make_diff("f", half + "old" + half, half + "new" + half).new_text, margin + "new" + margin);
}

}  // namespace
}  // namespace tenon::test
