#include "daemon/undo/merge.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace tenon::undo {
namespace {

using namespace std::string_view_literals;

std::string merged(std::string_view base, std::string_view ours, std::string_view theirs) {
  const std::optional<Merged> result = merge(base, ours, theirs, false);
  if (!result) return "binary";
  return result->conflict ? fmt::format("conflict at {}", result->conflict.value_or(0)) : result->bytes;
}

TEST(Merge, NeighboursDoNotConflict) {
  EXPECT_EQ(merged("a\nb\n", "A\nb\n", "a\nB\n"), "A\nB\n");
  EXPECT_EQ(merged("a\nb\n", "a\nb\nmine\n", "a\n"), "a\nmine\n");
  EXPECT_EQ(merged("a\nb\n", "a\nmine\nb\n", "a\nB\n"), "a\nmine\nB\n");
  EXPECT_EQ(merged("a\nb\n", "a\nB\n", "a\nB\n"), "a\nB\n");
}

TEST(Merge, OverlapsDo) {
  EXPECT_EQ(merged("a\nb\n", "a\nx\n", "a\ny\n"), "conflict at 2");
  EXPECT_EQ(merged("a\nb\n", "a\nx\nb\n", "a\ny\nb\n"), "conflict at 2");
  EXPECT_EQ(merged("a\nb\n", "a\nx\nb\n", ""), "conflict at 1");
  EXPECT_EQ(merged("a\n", "a\nmine\n", "a"), "conflict at 2");
  EXPECT_EQ(merged("a\n", "\0\n"sv, "b\n"), "binary");
}

std::string any_text() {
  std::string text;
  for (const auto& line : *rc::gen::container<std::vector<std::string>>(
           rc::gen::element<std::string>("a\n", "b\n", "\n", "c\r\n", "end"))) {
    text += line;
  }
  return text;
}

RC_GTEST_PROP(Merge, WithOneSideUnchangedGivesTheOther, ()) {
  const std::string base = any_text(), other = any_text();
  RC_ASSERT(merged(base, base, other) == other);
  RC_ASSERT(merged(base, other, base) == other);
  RC_ASSERT(merged(base, other, other) == other);
}

RC_GTEST_PROP(Merge, KeepsEveryLineThatEitherSideWrote, ()) {
  std::string base, ours, theirs, both;
  for (int n = 0, count = *rc::gen::inRange(0, 40); n < count; ++n) {
    const std::string line = fmt::format("{}\n", n), anchor = "=" + line;
    const std::string changed = *rc::gen::element<std::string>("", "x" + line, fmt::format("x{0}{0}", line), line);
    const bool by_us = *rc::gen::arbitrary<bool>();
    base += line + anchor;
    ours += (by_us ? changed : line) + anchor;
    theirs += (by_us ? line : changed) + anchor;
    both += changed + anchor;
  }
  RC_ASSERT(merged(base, ours, theirs) == both);
}

}  // namespace
}  // namespace tenon::undo
