// The other built-in servers, wherever they happen to be installed.
#include "fixture.hpp"

namespace tenon::test {
namespace {

class OtherServers : public LspTest {
 public:
  // rustup has a rust-analyzer even where that is not installed.
  bool runs_with(const std::string& name, const std::string& argument) const {
    return !program(name).empty() && Process({program(name), argument}, box.shell).finish().status == 0;
  }

  // `owner` defines "answer", and `user` calls it on line 3, after a wide character.
  void expect_rename_and_errors(const std::string& owner, const std::string& user) {
    trust();
    EXPECT_THAT(result_of({looks_up("references", {{"symbol", "answer"}})}),
                AllOf(HasSubstr(owner + ':'), HasSubstr(user + ":3:")));
    EXPECT_THAT(result_of({renames(user, 3, "answer", "reply")}),
                AllOf(HasSubstr("Renamed"), Not(HasSubstr("errors"))));
    EXPECT_THAT(project.read(owner), HasSubstr(" reply("));
    EXPECT_THAT(project.read(user), HasSubstr("\"😀\", reply(1)"));
    EXPECT_THAT(result_of({reads(user), edits(user, "reply(1)", "reply(1, 2)")}),
                AllOf(HasSubstr("New errors"), HasSubstr(user + ":3:")));
  }
};

TEST_F(OtherServers, TypeScript) {
  if (!runs_with("typescript-language-server", "--version")) GTEST_SKIP() << "It is not installed.";
  project.write("a.ts", "export function answer(n: number) {\r\n  return n;\r\n}\r\n");
  project.write("b.ts", "import { answer } from './a';\n\nconsole.log(\"😀\", answer(1));\n");
  expect_rename_and_errors("a.ts", "b.ts");
}

TEST_F(OtherServers, Gopls) {
  if (!runs_with("gopls", "version")) GTEST_SKIP() << "It is not installed.";
  project.write("go.mod", "module a\n\ngo 1.21\n");
  project.write("z.go", "package a\r\n\r\nfunc answer(n int) int { return n }\r\n");
  project.write("b.go", "package a\n\nvar X, Y = \"😀\", answer(1)\n");
  expect_rename_and_errors("z.go", "b.go");
}

TEST_F(OtherServers, RustAnalyzer) {
  if (!runs_with("rust-analyzer", "--version")) GTEST_SKIP() << "It is not installed.";
  project.write("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
  project.write("src/lib.rs", "pub mod b;\r\npub fn answer(n: i32) -> i32 { n }\r\n");
  project.write("src/b.rs", "use crate::answer;\n\npub fn f() -> (&'static str, i32) { (\"😀\", answer(1)) }\n");
  expect_rename_and_errors("src/lib.rs", "src/b.rs");
}

}  // namespace
}  // namespace tenon::test
