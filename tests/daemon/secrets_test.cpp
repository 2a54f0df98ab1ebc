#include "daemon/session/secrets.hpp"

#include <thread>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "daemon/models/key_programs.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/words.hpp"

namespace tenon::session {
namespace {

RC_GTEST_PROP(Secrets, AreHiddenWhereverTheTextIsCut, ()) {
  const std::string key = "sk-sk-made-up-0123456789", other = "made-up-other-key-42";
  Secrets secrets;
  secrets.add({key, other, "short"});
  std::string text, expected;
  for (int left = *rc::gen::inRange(0, 12); left > 0; --left) {
    const std::string part =
        *rc::gen::elementOf(std::vector<std::string>{key, other, key.substr(0, 9), "s", "short", "é\n"});
    text += part;
    expected += part == key || part == other ? "[TENON-HIDDEN-KEY]" : part;
  }
  std::string held, shown;
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    size = *rc::gen::inRange<std::size_t>(1, 30);
    shown += secrets.pass(held, text.substr(at, size));
  }
  RC_ASSERT(shown + held == expected);
  RC_ASSERT(secrets.hidden(text) == expected);
}

RC_GTEST_PROP(Secrets, AreNeverSplitByShortening, ()) {
  const std::string key = "123456:made-up_key.0123456789";
  Secrets secrets;
  secrets.add({key});
  std::string text;
  while (text.size() < 2'000)
    text += key + *rc::gen::elementOf(std::vector<std::string>{" ", "\n", "&k=", "\",\"", "é"});
  const std::string shown = secrets.hidden(shortened(text, *rc::gen::inRange<std::size_t>(0, 2'000)));
  RC_ASSERT(!holds(shown, "made") && !holds(shown, "123456") && !holds(shown, "6789"));
}

TEST(Secrets, StayHiddenFromAWorkerWhileOthersAreAdded) {
  Secrets secrets;
  secrets.add({"made-up-first-key-42"});
  const std::jthread worker([&] {
    for (int n = 0; n < 500; ++n) ASSERT_EQ(secrets.hidden("made-up-first-key-42"), "[TENON-HIDDEN-KEY]");
  });
  for (int n = 0; n < 500; ++n) secrets.add({"a-longer-key-that-is-made-up-" + std::to_string(n)});
}

TEST(KeyProgram, IsEndedAtItsTimeout) {
  const models::KeyProgram program{.arguments = {"/bin/sleep", "300"}, .timeout = std::chrono::seconds(1)};
  EXPECT_THAT([&] { program.run({}, {}); }, testing::ThrowsMessage<Error>("did not finish in 1 s"));
}

}  // namespace
}  // namespace tenon::session
