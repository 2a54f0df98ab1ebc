// A project, a scripted model, and the real clangd and pyright.
#pragma once

#include <csignal>
#include <iterator>
#include <sstream>

#include "../e2e/undo.hpp"
#include "daemon/lsp/kinds.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::test {

class LspTest : public UndoTest {
 public:
  LspTest() {
    box.shell.env.erase("TENON_LSP");
    box.shell.env["PATH"] += ":" TENON_SOURCE_DIR "/tests/node_modules/.bin";
    lsp_settings({});
  }

  // Empty if it is not installed.
  std::string program(const std::string& name) const {
    tools::Runner runner({});
    runner.configure(box.shell.env, 0);
    return lsp::locate_program(runner, name, "/nowhere").value_or("");
  }

  void lsp_settings(json::object settings) {
    settings.emplace("wait_ms", 60'000);  // Tests must not depend on the machine's speed.
    box.configure({{"lsp", settings}});
  }

  // In place of clangd: a script that notes its process id, and goes on with `script`.
  void serve_c_with(const std::string& script, json::object settings = {}) {
    const json::array command{"/bin/sh", "-c", fmt::format("echo $$ >>{}; {}", (notes / "pids").native(), script)};
    settings["servers"] = json::object{{"clangd", json::object{{"command", command}}}};
    lsp_settings(std::move(settings));
  }

  std::vector<pid_t> started() const {
    std::istringstream lines(read_file(notes / "pids", 1 << 20).value_or(""));
    return {std::istream_iterator<pid_t>(lines), {}};
  }

  static void wait_until_gone(pid_t pid) {
    if (const Fd process = watch_process(pid)) wait_readable({process.get()}, "the server to end");
  }

  void trust() { ASSERT_THAT(box.tenon({"trust", "grant"}), ExitsWith(0)); }

  std::string result() const { return model.last_request().last_result().text; }
  std::string result_of(const std::vector<Reply>& steps) {
    turn(steps);
    return result();
  }

  std::string command(std::string_view text) {
    EXPECT_THAT(client().turn(text), EndsWell());
    return client().transcript().back();
  }

  void wait_for_notice(std::string_view text) {
    while (notices(client()).find(text) == npos) client().receive(text);
  }

  Scratch notes;
};

class Clangd : public LspTest {
 public:
  void SetUp() override {
    if (program("clangd").empty()) GTEST_SKIP() << "clangd is not installed.";
    project.write("shape.h", "int area(int width, int height);\n");
    project.write("shape.c", "#include \"shape.h\"\nint area(int width, int height) {\n  return width * height;\n}\n");
    project.write("main.c", "#include \"shape.h\"\nint main(void) {\n  return area(2, 3);\n}\n");
  }
};

class Pyright : public LspTest {
 public:
  void SetUp() override {
    if (program("pyright-langserver").empty() || program("node").empty()) GTEST_SKIP() << "pyright is not installed.";
    project.write("shop.py",
                  "class Cart:\n    def total(self, tax: int) -> int:\n        \"\"\"With tax.\"\"\"\n"
                  "        return tax\n");
    project.write("till.py", "from shop import Cart\n\nprint(Cart().total(1))\n");
    trust();
  }
};

inline Reply looks_up(std::string_view action, json::object arguments) {
  arguments["action"] = action;
  return calls("call_tool", {{"name", "lsp"}, {"arguments", arguments}});
}

inline Reply renames(std::string_view path, int line, std::string_view symbol, std::string_view new_name) {
  const json::object arguments{{"path", path}, {"line", line}, {"symbol", symbol}, {"new_name", new_name}};
  return calls("call_tool", {{"name", "rename_symbol"}, {"arguments", arguments}});
}

}  // namespace tenon::test
