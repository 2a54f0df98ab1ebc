#include "protocol/types/text.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "protocol/types/error.hpp"

namespace tenon {
namespace {

TEST(Text, InvalidBytesBecomeReplacementCharacters) {
  EXPECT_EQ(to_utf8("a\xFF\xFEz"), "a\uFFFD\uFFFDz");
  EXPECT_EQ(to_utf8("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");  // A surrogate.
  EXPECT_EQ(to_utf8("日本\xE8"), "日本\uFFFD");
}

TEST(Text, PrintableDropsWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1B[2J\x1B[31;1mb\x1B]52;c;aGk=\ac\x1B]0;title\x1B\\d\u009B1m\b\x7F"), "abcd1m");
  EXPECT_EQ(printable("one\r\ntwo\rthree\t."), "one\ntwo\nthree\t.");
}

TEST(Text, AnUnfinishedEscapeHidesNothing) { EXPECT_EQ(printable("\x1B]FAILED\nnext\x1B"), "FAILED\nnext"); }

TEST(Text, SummaryIsTheFirstLine) {
  EXPECT_EQ(summary("\n  Fix it\nplease", 80), "Fix it…");
  EXPECT_EQ(summary("日本語", 7), "日本…");
  EXPECT_EQ(summary("whole\r\n", 80), "whole");
}

TEST(Text, BadBase64IsRefused) { EXPECT_THROW(from_base64("ab!d"), BadInput); }

TEST(Text, FingerprintsAreXxh3) { EXPECT_EQ(fingerprint(""), "99aa06d3014798d86001c324468d497f"); }

RC_GTEST_PROP(Text, PrintableIsValidAndWithoutControls, (const std::string& bytes)) {
  const std::string text = printable(bytes);
  RC_ASSERT(is_utf8(text));
  for (const unsigned char c : text) RC_ASSERT(c >= ' ' || c == '\n' || c == '\t');
  RC_ASSERT(printable(text) == text);
}

RC_GTEST_PROP(Text, HeadAndTailSplitNoCharacter, (const std::string& bytes, unsigned char limit)) {
  const std::string text = to_utf8(bytes) + "😀é";
  for (const std::string_view part : {head(text, limit), tail(text, limit)}) {
    RC_ASSERT(is_utf8(part));
    RC_ASSERT(part.size() <= limit);
  }
}

RC_GTEST_PROP(Text, Base64RoundTrips, (const std::string& bytes)) { RC_ASSERT(from_base64(to_base64(bytes)) == bytes); }

}  // namespace
}  // namespace tenon
