// The index must never change an answer, whatever is sought and whatever happened to the files.
#include <random>

#include "searching.hpp"

namespace tenon::test {
namespace {

class RandomProject : public Searching {
 public:
  explicit RandomProject(unsigned seed) : random_(seed) {
    if (seed % 4 != 0) shell("git init -q --template=");
    for (int n = 0; n < 20; ++n) write();
    shell(commit);
  }

  void change() {
    if (chance(3)) return write();
    if (chance(12)) return lose_reports();
    const std::string command = pick(
        {"mv -T {0} {1}", "mv -T {3} {4}", "rm -rf {3}", "rm {0}", "cat {0} >>{1}", "ln -s $PWD/{3} {0}", "ln {0} x.h",
         "echo '{2}' >>.gitignore", "echo '{2}' >>{3}/.gitignore", "rm .gitignore", "echo '{2}' >>{3}/.ignore",
         "echo '{2}' >.rgignore", "test -d .git && mkdir -p .git/info && echo '{2}' >.git/info/exclude",
         "git add -f {0}", commit, commit, "git checkout -qf HEAD~", "git checkout -qf -", "git checkout -q -- ."});
    const std::string rule =
        pick({"*.o", "!*.o", "/a", "b/", "**/c", "a/*.c", "x.*", "!x.c", "[yz].*", "a/**/y*", "/*.h"});
    shell(fmt::format(fmt::runtime(command), file(), file(), rule, folder(), folder()));
  }

  void search() {
    json::object arguments;
    const bool lists = chance(6);
    const std::string glob =
        pick({"*.c", "*.{h,o}", "a/**", "**/b/*", "x*", "!*.c", "!b", "!a/b", "!*.{c,h}", "!**/c/**"});
    if (chance(5)) arguments["path"] = folder();
    if (lists) {
      arguments["pattern"] = glob;
    } else {
      arguments["literal"] = chance(8);
      arguments["pattern"] = arguments["literal"].as_bool() ? word() + pick({"", "(", ".", " ", "$"}) : pattern(0);
      if (chance(4)) arguments["glob"] = glob;
      if (chance(4)) arguments["ignore_case"] = true;
      if (chance(4)) arguments["context"] = 1 + random_() % 2;
      if (chance(6)) arguments["files_only"] = true;
    }
    context.output_limit = chance(8) ? 60 : 50'000;
    const std::size_t runs = ripgrep_runs();
    const bool has_hits = !compare(lists ? "glob" : "grep", arguments).starts_with("No matches");
    ++searches;
    if (ripgrep_runs() == runs && has_hits) ++hits_by_index;
  }

  bool chance(unsigned one_in) { return random_() % one_in == 0; }

  int searches = 0, hits_by_index = 0;

 private:
  static constexpr const char* commit = "git add -A; git -c user.name=t -c user.email=t@example.invalid commit -qm t";

  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[random_() % choices.size()]; }
  std::string folder() { return pick({"a", "b", "a/b", "a/b/c", "a.b", ".c"}); }
  std::string file() { return (chance(4) ? "" : folder() + '/') + pick({"x.c", "y.c", "x.h", "z.o", "y.txt"}); }

  std::string word() {
    return pick({"alpha", "Alpha", "beta", "BETA_2", "gamma_ray", "kelvins", "delta7", "grün", "GRÜN", "中文字", "ab"});
  }

  void write() {
    const std::string ending = chance(4) ? "\r\n" : "\n";
    std::string text = chance(10) ? "\xEF\xBB\xBF" : "";
    for (auto lines = random_() % 12; lines > 0; --lines) {
      for (auto words = random_() % 4; words > 0; --words) {
        text += word() + pick({" ", " ", "", "(", ".", "_", "\t", "é", "٣", "\xC2\xA0", "42", "$", "-"});
      }
      if (chance(60))
        text += pick({"\xFF",
                      "\xE2\x84\xAA"
                      "elvin\xC5\xBF"});
      if (lines > 1 || !chance(4)) text += ending;
    }
    if (chance(20)) text += '\0';
    const std::string path = file();
    std::error_code in_the_way;
    if (fs::create_directories((dir / path).parent_path(), in_the_way); !in_the_way && !fs::is_symlink(dir / path))
      dir.write(path, text);
  }

  // Two files take turns, or the kernel would merge the reports.
  void lose_reports() {
    const int queue = std::stoi(read_file("/proc/sys/fs/inotify/max_queued_events", 100).value_or("0"));
    write_all({"busy0", "busy1"});
    for (int n = 0; n < std::min(queue, 100'000) + 10; ++n)
      fs::permissions(dir / fmt::format("busy{}", n % 2), fs::perms::owner_all);
    write();
    write();
  }

  std::string pattern(int depth) {
    std::string text = chance(8) ? pick({"^", "\\b", "(?i)"}) : "";
    if (depth > 0 && text == "(?i)") text = "";
    if (chance(4)) text += loose_piece();
    if (depth < 2 && chance(5)) {
      text += pick({"(", "(?:"}) + pattern(depth + 1);
      text += '|' + pattern(depth + 1);
      text += pick({")", ")", ")+", ")?", "){1,2}"});
    } else {
      text += word();
    }
    if (chance(2)) text += loose_piece();
    if (chance(5)) text += word();
    if (chance(6)) text += pick({"$", "\\b"});
    return text;
  }

  std::string loose_piece() {
    const std::string piece = pick({".", "\\w", "\\W", "\\d", "\\D", "\\s", "\\S", "[a-z]", "[^a-z]", "[_ é]",
                                    "[^\\s(]", "[\\w.-]", "\\(", "\\.", "\\x20", " ", "é", "\\$", "[[:alpha:]]"});
    return piece + pick({"", "", "", "*", "+", "?", "{2}", "*?"});
  }

  std::mt19937 random_;
};

unsigned seeds_to_try(unsigned quick) {
  return variable(current_environment(), "TENON_FULL") == "1" ? 15 * quick : quick;
}

TEST(IndexedSearch, EqualsRipgrepWhileFilesAndRulesChange) {
  int searches = 0, hits_by_index = 0;
  for (unsigned seed = 1; seed <= seeds_to_try(4) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomProject project(seed);
    for (int round = 0; round < 25; ++round) {
      if (!project.chance(4)) project.warm();  // Else the changes race with the making of filters.
      project.change();
      project.change();
      for (int n = 0; n < 3; ++n) project.search();
    }
    searches += project.searches;
    hits_by_index += project.hits_by_index;
  }
  EXPECT_GT(hits_by_index, searches / 5);
}

TEST(IndexedSearch, EqualsRipgrepForAnyPattern) {
  for (unsigned seed = 1001; seed <= 1000 + seeds_to_try(2) && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomProject project(seed);
    project.warm();
    for (int n = 0; n < 120; ++n) project.search();
    EXPECT_GT(project.hits_by_index, project.searches / 5);
  }
}

}  // namespace
}  // namespace tenon::test
