#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "protocol/types/text.hpp"
#include "tools/shell/output.hpp"

namespace tenon::tools {
namespace {

RC_GTEST_PROP(ShellOutput, ReadsTheSameHoweverItArrives, ()) {
  const std::string bytes = "a\u00E9\x1B[31m\u65E5\u672C\x1B[0m\U0001F600.";
  Backlog backlog;
  std::string read;
  for (std::size_t at = 0, size = 0; at < bytes.size(); at += size) {
    const std::uint64_t place = backlog.end();
    size = *rc::gen::inRange<std::size_t>(1, 6);
    backlog.add(bytes.substr(at, size));
    read += backlog.since(place, 100);
  }
  RC_ASSERT(read == printable(bytes));
}

RC_GTEST_PROP(ShellOutput, IsPrintableAndBounded, (const std::vector<std::string>& pieces)) {
  const auto limit = *rc::gen::inRange<std::size_t>(0, 300);
  Excerpt excerpt(limit);
  LiveOutput live;
  for (const std::string& piece : pieces) {
    excerpt.add(piece);
    live.add(piece);
    const std::string shown = live.take({});
    RC_ASSERT(printable(shown) == shown);
  }
  const std::string text = excerpt.text();
  RC_ASSERT(printable(text) == text);
  RC_ASSERT(text.size() <= limit + 100);
}

TEST(ShellOutput, LivePiecesMayBeCutAnywhere) {
  const std::string_view bytes = "é日\x1B[1;31m😀\x1B[0m\r\nend\n";
  for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
    LiveOutput live;
    live.add(bytes.substr(0, cut));
    const std::string first = live.take({});
    live.add(bytes.substr(cut));
    EXPECT_EQ(first + live.take({}), "é日😀\nend\n") << cut;
  }
}

TEST(ShellOutput, OnlyTheFirstLivePieceIsDueAtOnce) {
  const auto now = Clock::now();
  LiveOutput live;
  EXPECT_GT(live.due(), now);
  live.add("a");
  EXPECT_LE(live.due(), now);
  EXPECT_EQ(live.take(now), "a");
  live.add(std::string(100'000, 'b'));
  EXPECT_GT(live.due(), now);
  EXPECT_LT(live.take(now).size(), 5000);
}

}  // namespace
}  // namespace tenon::tools
