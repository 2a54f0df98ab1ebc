// The reading of commands, held against bash itself.
#include "daemon/policy/shell/script.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/basics/scratch.hpp"

namespace tenon::policy {
namespace {

// No program can be found and no loop or function be spelt, so bash only notes the names that it was to run.
const std::vector<std::string> pieces{
    "aa",      "bb",   "cc",       "aa ",          " bb ",   " cc",       " ",       " ",      "\n",
    "\n",      ";",    " && ",     " || ",         " | ",    "'",         "\"",      "\\",     "\\\n",
    "#",       "`",    "$",        "$(bb)",        "`cc`",   "\"$(aa)\"", "'bb'",    "\"cc\"", "(bb)",
    "{ cc; }", "${x}", "${x:-",    "${x#",         "}",      "{",         ",",       "x=",     " >f ",
    " 2>&1",   " -",   " <<'E'; ", " <<E 2>&1 | ", " <<E\n", " <<'E'\n",  " <<-E\n", "\nE\n",  "\n\tE\n",
    " <<<",    "! ",   "[ ",       " ]",           "[[ ",    " ]]",       "\r",      "\t",     "é"};

RC_GTEST_PROP(Scripts, ThatAreNotOpaqueShowAllThatBashRuns, ()) {
  std::mt19937_64 random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())));
  const test::Scratch folder;
  std::vector<std::pair<std::string, Script>> understood;
  std::string driver = "PATH=/nowhere; command_not_found_handle() { printf '%s\\0' \"$1\" >>\"ran$n\"; }\n";
  for (int tries = 0; tries < 60; ++tries) {
    std::string command;
    for (auto left = 1 + random() % 9; left > 0; --left) command += pieces[random() % pieces.size()];
    Script script = read_script(command);
    if (script.opaque || script.unusual) continue;
    folder.write(std::to_string(understood.size()), command);
    driver += fmt::format("(n={0}; : >ran{0}; . ./{0}; wait)\n", understood.size());
    understood.emplace_back(command, std::move(script));
  }
  folder.write("driver", driver);
  RC_ASSERT(std::system(fmt::format("cd '{}' && env -i bash driver </dev/null >/dev/null 2>&1", folder.path().native())
                            .c_str()) != -1);
  for (std::size_t n = 0; n < understood.size(); ++n) {
    const auto& [command, script] = understood[n];
    const std::string ran = folder.read(fmt::format("ran{}", n));
    for (std::size_t at = 0; at < ran.size(); at = ran.find('\0', at) + 1) {
      const std::string name = ran.c_str() + at;
      if (std::ranges::none_of(script.parts,
                               [&](const Part& part) { return !part.words.empty() && part.words[0].text == name; })) {
        RC_FAIL(fmt::format("bash ran {:?} in {:?}", name, command));
      }
    }
  }
}

RC_GTEST_PROP(Scripts, OfAnyBytesAreRead, (const std::string& bytes, const std::vector<std::uint8_t>& picks)) {
  std::string command = bytes;
  for (const std::uint8_t pick : picks) command.insert(pick % (command.size() + 1), pieces[pick % pieces.size()]);
  for (const Part& part : read_script(command).parts) RC_ASSERT(part.depth >= 0);
}

TEST(Scripts, ThatAreHugeOrDeepAreOpaque) {
  const auto times = [](std::string_view piece, int count) {
    std::string text;
    while (count-- > 0) text += piece;
    return text;
  };
  EXPECT_TRUE(read_script(times("$(", 30'000) + times(")", 30'000)).opaque);
  for (int size = 1000; size < 1030; ++size) EXPECT_TRUE(read_script("cat <<" + times("E", size) + "\na").opaque);
  EXPECT_TRUE(read_script(times("env ", 30'000) + "ls").opaque);
  EXPECT_TRUE(read_script(times("a && ", 20'000) + "a").opaque);
  EXPECT_TRUE(read_script("echo " + times("{a,b}", 100)).parts.at(0).words.at(1).varies);
}

TEST(Scripts, WhoseLoopsAndShellsMultiplyAreOpaque) {
  std::string command = "ls";
  for (int level = 0; level < 6; ++level) {
    std::string escaped;
    for (const char c : command) escaped.append(c == '"' || c == '\\' ? "\\" : "") += c;
    command = "for n in {a,b,c,d}{a,b,c,d}{a,b,c,d}; do sh -c \"" + escaped + "\"; done";
  }
  const Script script = read_script(command);
  EXPECT_TRUE(script.opaque);
  EXPECT_LT(script.parts.size(), 2 * max_parts);
}

TEST(Scripts, AreReadInALongQuotedWordWithBraces) {
  const Script script = read_script("sh -c 'echo {} " + std::string(5000, 'a') + "; marker'");
  EXPECT_FALSE(script.opaque);
  EXPECT_EQ(script.parts.back().program(), "marker");
}

}  // namespace
}  // namespace tenon::policy
