#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "searching.hpp"
#include "tools/search/indexed/literals.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::test {
namespace {

struct IndexedGrep : SearchTest {
  // The answer, which must have come without ripgrep.
  std::string quickly(const std::string& pattern, json::object more = {}) {
    more["pattern"] = pattern;
    const std::size_t runs = ripgrep_runs();
    std::string answer = compare("grep", more);
    EXPECT_EQ(ripgrep_runs(), runs) << pattern;
    return answer;
  }

  std::string slowly(const std::string& pattern) {
    const std::size_t runs = ripgrep_runs();
    std::string answer = compare("grep", {{"pattern", pattern}});
    EXPECT_GT(ripgrep_runs(), runs) << pattern;
    return answer;
  }

  std::size_t filter_bytes() const {
    std::size_t bytes = 0;
    catalogue()->wait_until_prepared();
    catalogue()->with_files(*indexed.workspace.index(), dir / "", {}, [&](tools::FileList& files) {
      for (const auto& entry : files.below("")) bytes += entry.filter.bytes();
    });
    return bytes;
  }
};

TEST_F(IndexedGrep, TheFirstSearchIsRipgrepsAndStartsTheIndex) {
  dir.write("a.c", "int needle;\n");
  EXPECT_EQ(slowly("needle"), "a.c:1:int needle;");
  catalogue()->wait_until_prepared();
  EXPECT_EQ(quickly("needle"), "a.c:1:int needle;");
  EXPECT_EQ(quickly("absent"), "No matches.");
  EXPECT_EQ(slowly("n.e"), "a.c:1:int needle;");
}

TEST_F(IndexedGrep, GlobAloneMakesNoFilters) {
  dir.write("a.c", "int needle;\n");
  for (int n = 0; n < 2; ++n) {
    EXPECT_EQ(compare("glob", {{"pattern", "*.c"}}), "a.c");
    EXPECT_EQ(filter_bytes(), 0);
  }
  EXPECT_EQ(ripgrep_runs(), 1);
  warm();
  EXPECT_GT(filter_bytes(), 0);
}

TEST_F(IndexedGrep, SeesEachChangeAtOnce) {
  dir.write("d/a", "first\n");
  warm();
  dir.write("d/a", "other\n");
  EXPECT_EQ(quickly("other"), "d/a:1:other");
  warm();
  shell("mv d e; echo 'other too' >b; echo other >c; echo c >.gitignore");
  EXPECT_EQ(quickly("other"), "b:1:other too\ne/a:1:other");
  warm();
  shell("cp -p b $HOME/b; echo 'later too' >b; touch -r $HOME/b b");
  EXPECT_EQ(quickly("later"), "b:1:later too");
}

TEST_F(IndexedGrep, SeesAWriteThroughAMappingThatLeavesTheTimesAlone) {
  dir.write("a", "first\n");
  Fd file(::open((dir / "a").c_str(), O_RDWR | O_CLOEXEC));
  auto* const mapped = static_cast<char*>(::mmap(nullptr, 6, PROT_WRITE, MAP_SHARED, file.get(), 0));
  mapped[0] = 'F';
  warm();
  std::ranges::copy("other"s, mapped);
  ::munmap(mapped, 6);
  file.close();
  EXPECT_EQ(quickly("other"), "a:1:other");
}

TEST_F(IndexedGrep, SeesAWriteUnderANameOutsideTheProject) {
  shell("echo first >$HOME/shared; ln $HOME/shared a");
  warm();
  shell("echo other >>$HOME/shared");
  EXPECT_EQ(quickly("other"), "a:2:other");
}

TEST_F(IndexedGrep, SeesAWriteUnderANameThatIsIgnored) {
  shell("echo first >a; echo b >.gitignore");
  warm();
  shell("ln a b; echo other >>b");
  EXPECT_EQ(quickly("other"), "a:2:other");
}

TEST_F(IndexedGrep, LeavesAProjectOverItsCapToRipgrep) {
  catalogue()->max_filter_bytes = 4;
  dir.write("a", "some needle in a line that is long enough\n");
  warm();
  EXPECT_THAT(slowly("needle"), StartsWith("a:1:"));
  EXPECT_EQ(filter_bytes(), 0);
}

TEST_F(IndexedGrep, KnowsWordsDigitsAndCaseBeyondAscii) {
  dir.write("a", "éname\nname é\nsize٣\nGRÜNES\n中文名字\nname\xCC\x81\n");
  dir.write("b",
            "\xE2\x84\xAA"
            "ernel\n");
  warm();
  EXPECT_EQ(quickly("\\bname\\b"), "a:2:name é");
  EXPECT_EQ(quickly("size\\d$"), "a:3:size٣");
  EXPECT_EQ(quickly("^.name"), "a:1:éname");
  EXPECT_EQ(quickly("GRÜNES"), "a:4:GRÜNES");
  EXPECT_EQ(quickly("文名", {{"ignore_case", true}}), "a:5:中文名字");
  EXPECT_THAT(quickly("kernel", {{"ignore_case", true}}), StartsWith("b:1:"));
}

TEST_F(IndexedGrep, ReadsFilesAsTheyAreSaved) {
  dir.write(".editorconfig", "[*.old]\ncharset = latin1\n");
  dir.write("a.old", "gr\xFCnes\n");
  dir.write("le", "\xFF\xFEn\0a\0m\0e\0\r\0\n\0"s);
  dir.write("u8", "\xEF\xBB\xBFname\r\n");
  dir.write("binary", "name\n\0"s);
  dir.write("late", "name\n" + std::string(200'000, '\n') + "\0\nname\n"s);
  warm();
  EXPECT_EQ(quickly("^name$"), "late:1:name\nle:1:name\nu8:1:name");
  EXPECT_EQ(quickly("grünes"), "a.old:1:grünes");
  // Only now, as ripgrep looks further ahead for a NUL once it has met a long line.
  dir.write("long", std::string(1'000'000, 'a') + "middle" + std::string(1'000'000, 'b'));
  EXPECT_THAT(quickly("middle"), AllOf(StartsWith("long:1:…a"), HasSubstr("amiddleb")));
}

TEST_F(IndexedGrep, AsksRipgrepAboutWhatItCannotMatchItself) {
  dir.write("broken", "\xFF broken\n");
  dir.write("slow", "é" + std::string(60, 'a') + "!slow\n");
  dir.write("large", std::string(tools::max_file_size, 'x') + "\nlarge\n");
  dir.write("small", "small\n");
  warm();
  EXPECT_EQ(quickly("small"), "small:1:small");
  EXPECT_EQ(slowly("large"), "large:2:large");
  EXPECT_EQ(slowly(". broken"), "No matches.");
  EXPECT_EQ(slowly("é(\\w+)+slow"), "No matches.");
  EXPECT_THAT(slowly("small{"), HasSubstr("set literal"));
}

TEST_F(IndexedGrep, HeedsRipgrepsOwnIgnoreFiles) {
  write_all({"a.log", "b.log", "c", "d/e", "out/f", "tracked.log"}, "needle\n");
  shell(
      "git init -q; printf '*.log\\nout\\n' >.gitignore; git add -f tracked.log; printf 'c\\n!b.log\\nd' >.ignore; "
      "echo '!d' >.rgignore");
  warm();
  EXPECT_EQ(quickly("needle", {{"files_only", true}}), "b.log\nd/e");
  shell("echo '!out' >>.rgignore");
  EXPECT_THAT(slowly("needle"), HasSubstr("out/f"));
}

TEST_F(IndexedGrep, LeavesToRipgrepTheRulesThatItReadsOtherwiseThanGit) {
  write_all({"d/a.o", "d/b", "d/7"}, "needle\n");
  shell("git init -q; mkdir -p .git/info; echo b >$HOME/rules");
  for (const char* script :
       {"echo '*.{o,a}' >.ignore", "echo '*.{o,a}' >d/.gitignore", "echo '*.{o,a}' >.git/info/exclude",
        "echo '[[:digit:]]' >.gitignore", R"(printf 'b\t\n' >.gitignore)", R"(printf '\357\273\277b\n' >.gitignore)",
        R"(printf '# \374\nb\n' >.gitignore)", "ln -s $HOME/rules .gitignore",
        "git config core.excludesFile $HOME/rules"}) {
    SCOPED_TRACE(script);
    shell("rm -f .ignore .gitignore d/.gitignore .git/info/exclude; echo '# {}' >.gitignore");
    warm();
    quickly("needle");
    shell("rm .gitignore; "s + script);
    slowly("needle");
  }
}

TEST_F(IndexedGrep, LeavesDamagedUtf16ToRipgrep) {
  write_all({"plain"}, "name\n");
  dir.write("utf32", "\xFF\xFE\0\0n\0\0\0"s);
  warm();
  EXPECT_EQ(quickly("name"), "plain:1:name");
  dir.write("log", "\xFF\xFEn\0a\0m\0e\0\n\0x"s);
  warm();
  EXPECT_EQ(slowly("name"), "log:1:name\nplain:1:name");
}

TEST_F(IndexedGrep, CutsNoKeyInHalf) {
  const std::string key = "sk-made-up-" + std::string(60, 'k'), gap(100, ' ');
  dir.write("a", gap + key + gap + "needle" + gap + gap + std::string(40, ' ') + key + gap);
  warm();
  EXPECT_THAT(quickly("needle"), AllOf(StartsWith("a:1:…" + key), EndsWith(key + "…")));
}

TEST_F(IndexedGrep, StopsWhereMatchesAbound) {
  context.output_limit = 200;
  for (int n = 100; n < 300; ++n) dir.write(fmt::format("f{}", n), "a match\nmatch again\n");
  warm();
  EXPECT_THAT(quickly("match"), AllOf(StartsWith("f100:1:a match\nf100:2:"), HasSubstr("[Many more")));
}

TEST_F(IndexedGrep, NamesWhatMayNotBeReadAndShowsNothingOfIt) {
  struct : FakeHost {
    bool may_read(const fs::path& file) const override { return file.filename() != secret; }
    std::string reading_rules() const override { return secret; }
    std::string secret = "key";
  } strict;
  tools::Context guarded{indexed.workspace, indexed.runner, strict, {}};
  const auto search = [&](const char* pattern) {
    return text_of(prepare("grep", {{"pattern", pattern}}).run(guarded).content);
  };
  write_all({"d/key"}, "hidden\n");
  write_all({"d/other"}, "shown\n");
  warm();
  EXPECT_EQ(search("hidden"), "No matches.\n[Permissions left out d/key.]");
  EXPECT_EQ(search("absent"), search("hidden"));
  strict.secret = "other";
  EXPECT_EQ(search("shown"), "No matches.\n[Permissions left out d/other.]");
  EXPECT_EQ(ripgrep_runs(), 0);
}

TEST_F(IndexedGrep, SaysWhatItCouldNotRead) {
  if (::geteuid() == 0) GTEST_SKIP() << "root reads everything";
  write_all({"open", "shut/a"}, "needle\n");
  fs::permissions(dir / "shut", fs::perms::none);
  warm();
  EXPECT_THAT(quickly("needle"), HasSubstr("[Not all could be read: shut: Permission denied"));
  shell("chmod 700 shut; chmod 0 shut/a");
  EXPECT_THAT(quickly("needle"), HasSubstr("[Not all could be read: shut/a: Permission denied"));
}

TEST(SearchLiterals, AreWhatEveryMatchMustHave) {
  const auto best = [](const char* pattern) {
    const tools::Literals literals(tools::translate({pattern}).value());
    return literals.empty() ? std::set<std::string>() : std::set(literals.best().begin(), literals.best().end());
  };
  EXPECT_THAT(best("struct \\w+_Operations"), ElementsAre("_Operations"));
  EXPECT_THAT(best("(get|set)Name|other"), ElementsAre("getName", "other", "setName"));
  EXPECT_THAT(best("ÄÖ"), ElementsAre("ÄÖ"));
  EXPECT_THAT(best("longer|ab"), ElementsAre());
  EXPECT_THAT(best("(longer)?"), ElementsAre());
}

TEST(GramFilter, RulesOutMostTextsWithATwelfthOfTheirSize) {
  std::string text;
  for (int n = 0; n < 2000; ++n) text += fmt::format("value_{:x} = call({});\n", n * 7919, n);
  const tools::GramFilter filter(text);
  EXPECT_LE(filter.bytes(), text.size() / 12);
  int mistakes = 0;
  for (int n = 0; n < 1000; ++n) {
    EXPECT_TRUE(filter.may_hold(tools::GramFilter::grams_of(fmt::format("VALUE_{:x} =", n * 7919))));
    mistakes += filter.may_hold(tools::GramFilter::grams_of(fmt::format("other_{:x}", n * 7919))) ? 1 : 0;
  }
  EXPECT_LT(mistakes, 50);
}

}  // namespace
}  // namespace tenon::test
