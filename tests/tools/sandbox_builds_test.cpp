// Real toolchains in the sandbox, with no network.
#include "sandbox_fixture.hpp"

namespace tenon::test {
namespace {

struct SandboxBuilds : Confined {
  // The toolchains are found as the tests' user finds them.
  bool has(const std::string& check) {
    const Environment own = current_environment();
    const std::string rustup = variable(own, "RUSTUP_HOME");
    configure({{"PATH", variable(own, "PATH")},
               {"RUSTUP_HOME", rustup.empty() ? variable(own, "HOME") + "/.rustup" : rustup},
               {"GOTOOLCHAIN", "local"},
               {"npm_config_update_notifier", "false"}});
    return outside("(" + check + ") >/dev/null 2>&1; echo $?").starts_with("0\n");
  }
};

TEST_F(SandboxBuilds, CMake) {
  if (!has("cmake --version && cc --version && make --version")) GTEST_SKIP() << "CMake, make or cc is not installed";
  dir.write("CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.16)\nproject(a C)\nenable_testing()\n"
            "add_executable(a a.c)\nadd_test(NAME a COMMAND a)\n");
  dir.write("a.c", "int main(void) { return 0; }\n");
  EXPECT_THAT(bash("cmake -B build && cmake --build build -j2 && ctest --test-dir build"),
              HasSubstr("100% tests passed"));
}

TEST_F(SandboxBuilds, Npm) {
  if (!has("npm --version")) GTEST_SKIP() << "npm is not installed";
  dir.write("lib/package.json", R"({"name": "lib", "version": "1.0.0"})");
  dir.write("lib/index.js", "console.log(6 * 7);");
  dir.write("package.json", R"json({"scripts": {"test": "node -r lib -e 0"}})json");
  EXPECT_THAT(bash("npm pack ./lib && npm install --offline --no-audit ./lib-1.0.0.tgz && npm test"),
              HasSubstr("\n42\n"));
}

TEST_F(SandboxBuilds, Cargo) {
  if (!has("cargo --version")) GTEST_SKIP() << "cargo is not installed";
  dir.write("Cargo.toml", "[package]\nname = \"a\"\nversion = \"0.1.0\"\n[lib]\ndoctest = false\n");
  dir.write("src/lib.rs", "#[test] fn adds() { assert_eq!(1 + 1, 2); }");
  EXPECT_THAT(bash("cargo test --offline"), HasSubstr("1 passed"));
}

TEST_F(SandboxBuilds, Pytest) {
  if (!has("pytest --version")) GTEST_SKIP() << "pytest is not installed";
  dir.write("test_a.py",
            "import multiprocessing\ndef test_a(tmp_path):\n  (tmp_path / 'f').touch()\n"
            "  assert multiprocessing.Pool(1).map(abs, [-1]) == [1]\n");
  EXPECT_THAT(bash("pytest -q"), HasSubstr("1 passed"));
}

TEST_F(SandboxBuilds, Go) {
  if (!has("go version")) GTEST_SKIP() << "go is not installed";
  dir.write("go.mod", "module a\n");
  dir.write("a.go", "package main\nfunc main() { println(6 * 7) }\n");
  EXPECT_THAT(bash("go build && ./a"), HasSubstr("42\n"));
}

}  // namespace
}  // namespace tenon::test
