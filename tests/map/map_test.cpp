#include <random>

#include "project.hpp"
#include "protocol/types/text.hpp"

namespace tenon::test {
namespace {

using namespace testing;

MATCHER_P2(HasBefore, first, second, "") { return arg.find(first) < arg.find(second); }

struct Map : MappedProject {
  std::string map(const json::object& arguments = {}) { return call("repo_map", arguments); }

  void write_shop() const {
    write("shop/audit.py", "def rotate_audit_log():\n    pass\n");
    write("shop/money.py", "class Money:\n    def convert_currency(self): pass\n");
    write("shop/tax.py", "def regional_rate(): pass\n");
    write("shop/invoice.py", "from .tax import regional_rate\ndef print_invoice():\n    regional_rate()\n");
    for (int n = 0; n < 30; ++n) {
      write(fmt::format("shop/page{}.py", n),
            fmt::format("from shop.money import Money\ndef page{}():\n    Money()\n", n));
    }
  }
};

TEST_F(Map, PutsWhatIsUsedMostFirst) {
  write_shop();
  EXPECT_THAT(map(), StartsWith("34 source files\nshop/money.py\n  1 class Money:\n"));
}

TEST_F(Map, FollowsTheTaskAndWhatItsCodeUses) {
  write_shop();
  EXPECT_THAT(map({{"task", "Printing invoices is broken"}}),
              AllOf(HasSubstr("files\nshop/invoice.py (imports tax.py)\n  2 def print_invoice():\nshop/tax.py\n")));
  EXPECT_THAT(map({{"task", "See /srv/app/shop/audit.py."}}), HasSubstr("files\nshop/audit.py\n"));
  EXPECT_THAT(map({{"task", "convertCurrency"}}), HasSubstr("  1 class Money:\n    2 def convert_currency(self):\n"));
}

TEST_F(Map, ResolvesImportsInEachLanguage) {
  write("sh/main.sh", "source \"$root/sh/lib.sh\"\nmain() { :; }\n");
  write("sh/lib.sh", "say() { :; }\n");
  write("c/src/main.c", "#include <ring/ring.h>\n#include \"../own.h\"\nint main() {}\n");
  write("c/include/ring/ring.h", "struct ring {};\n");
  write("c/own.h", "void own();\n");
  write("go/main.go", "package main\nimport \"host.example/x/go/store\"\nfunc main() {}\n");
  write("go/store/disk.go", "package store\nfunc Open() {}\n");
  write("java/app/Main.java", "import static lib.Tools.help;\nclass Main {}\n");
  write("java/lib/Tools.java", "class Tools {}\n");
  write("web/app.tsx", "import { a } from './parts';\nimport b from '@/util/b.js';\nfunction App() {}\n");
  write("web/parts/index.ts", "export function a() {}\n");
  write("web/util/b.ts", "export function b() {}\n");
  write("py/pack/deep/one.py", "import json\nfrom .. import two\ndef one(): pass\n");
  write("py/pack/json.py", "def other(): pass\n");
  write("py/pack/two.py", "def two(): pass\n");
  write("rs/src/lib.rs", "mod net;\nfn run() {}\n");
  write("rs/src/net/mod.rs", "use crate::wire::Frame;\nfn send() {}\n");
  write("rs/src/wire.rs", "struct Frame;\n");
  const std::string text = map();
  for (const char* heading : {"main.sh (imports lib.sh)", "main.c (imports ring.h, own.h)", "main.go (imports store/)",
                              "Main.java (imports Tools.java)", "app.tsx (imports parts/, b.ts)",
                              "one.py (imports two.py)", "lib.rs (imports net/)", "mod.rs (imports wire.rs)"}) {
    EXPECT_THAT(text, HasSubstr(heading));
  }
}

TEST_F(Map, TellsNamesakesApartByImports) {
  for (int n = 0; n < 8; ++n) write(fmt::format("old{}.py", n), "def parse(text): pass\n");
  write("reader.py", "def unused(): pass\ndef parse(stream): pass\n");
  write("user.py", "import reader\nreader.parse(1)\n");
  write("tests/test_x.py", "def helper(): pass\n");
  EXPECT_THAT(map(), AllOf(HasBefore("parse(stream)", "parse(text)"), HasBefore("parse(text)", "helper")));
}

TEST_F(Map, StaysWithinItsBudgetAndFolder) {
  write_shop();
  write("other/thing.py", "def thing(): pass\n");
  for (const int tokens : {100, 150, 400}) {
    EXPECT_THAT(map({{"tokens", tokens}}).size(), AllOf(Le(3 * tokens), Gt(2 * tokens)));
  }
  EXPECT_EQ(map({{"path", "other"}}), "1 source file\nother/thing.py\n  1 def thing():\n");
  EXPECT_THAT(map({{"path", "other/thing.py"}}), HasSubstr("is no folder"));
}

TEST_F(Map, LeavesOutWhatIsDeniedIgnoredOrNoSource) {
  write("open.py", "def shown(): pass\n");
  write("vault/combination.py", "def hidden_by_rule(): pass\n");
  write(".env.sh", "hidden_as_secret() { :; }\n");
  write(".gitignore", "out/\n");
  write("out/made.py", "def hidden_by_git(): pass\n");
  write("binary.py", std::string("def hidden_in_binary(): pass\n\0\0", 31));
  write("packed.js", "function hidden_in_bundle(){}" + std::string(9'000, ';'));
  box.home.write("far.py", "def hidden_behind_link(): pass\n");
  fs::create_symlink(box.home / "far.py", box.project / "link.py");
  EXPECT_THAT(map(), HasSubstr("hidden_by_rule"));
  box.configure({{"mode", "bypass"}, {"permissions", {{"deny", json::array{"Read(vault/**)"}}}}});
  EXPECT_THAT(map({{"task", "hidden"}}), AllOf(HasSubstr("shown"), Not(HasSubstr("hidden"))));
  EXPECT_THAT(command("/map hidden"), AllOf(HasSubstr("shown"), Not(HasSubstr("hidden")), Not(HasSubstr("vault"))));
}

TEST_F(Map, SaysSoWhenThereIsNoCode) { EXPECT_THAT(command("/map"), HasSubstr("No definitions were found")); }

TEST_F(Map, CostsNothingUntilItIsUsed) {
  write_shop();
  EXPECT_THAT(call("tool_search", {{"query", "repository overview"}}), HasSubstr("repo_map"));
  EXPECT_FALSE(fs::exists(box.home / "code"));
}

TEST_F(Map, OutlinesAFileInRead) {
  write_shop();
  EXPECT_THAT(call("read", {{"path", "shop/money.py"}, {"outline", true}}),
              HasSubstr("1-2 class Money:\n  2 def conv"));
}

// Writes of one size at one instant, renames and removals, and daemons that are killed or find their cache damaged.
TEST_F(Map, AfterAnyChangesIsThatOfAFreshCopy) {
  std::minstd_rand random(7);
  const auto any_path = [&] { return fmt::format("p{}/m{}.py", random() % 3, random() % 10); };
  const auto change = [&] {
    const std::string path = any_path();
    std::error_code missing;
    switch (random() % 6) {
      case 0: fs::remove(box.project / path, missing); break;
      case 1: fs::rename(box.project / path, box.project / any_path(), missing); break;
      default:
        const auto digit = [&] { return random() % 10; };
        write(path, fmt::format("from p1.m{} import job_{}\ndef job_{}():\n  job_{}()\n", digit(), digit(), digit(),
                                digit()));
    }
  };
  for (int n = 0; n < 100; ++n) change();
  for (int round = 0; round < 12; ++round) {
    for (int n = 0; n < 3; ++n) change();
    if (round % 4 == 3) kill_daemon();
    if (round == 7) {
      for (const auto& folder : fs::directory_iterator(box.home / "code"))
        box.home.write(folder.path() / "tags-1.db", "junk");
    }
    const std::string kept = map({{"task", "job 3"}});
    const Scratch copy;
    fs::copy(box.project.path(), copy.path(), fs::copy_options::recursive);
    Shell there = box.shell;
    there.cwd = copy.path();
    ASSERT_EQ(box.tenon({"run", "/map job 3"}, &there).out, "```\n" + kept + "```\n") << "round " << round;
  }
}

}  // namespace
}  // namespace tenon::test
