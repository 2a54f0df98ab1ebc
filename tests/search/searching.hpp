// Searches one folder both with the index and without, which must make no difference.
#pragma once

#include <thread>

#include "../tools/fixture.hpp"
#include "tools/search/indexed/catalogue.hpp"

namespace tenon::test {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::StartsWith;

// Its own session has the folder for its home, and so never uses the index.
struct Searching : InScratch, ToolSession {
  // The ripgrep under test is the first on the tests' own PATH.
  Searching() : ToolSession(dir.path()) {
    const std::string path = variable(current_environment(), "PATH");
    runner.configure({{"PATH", path}, {"HOME", home.path()}}, 022);
    home.write("runs", "");
    home.write("bin/rg", fmt::format("#!/bin/sh\necho >>\"$HOME/runs\"\nPATH='{}' exec rg \"$@\"\n", path));
    fs::permissions(home / "bin/rg", fs::perms::owner_all);
    indexed.runner.configure({{"PATH", home / "bin"}, {"HOME", home.path()}}, 022);
    indexed.workspace.configure({.root = dir.path(), .home = home.path()});
  }

  std::shared_ptr<tools::Catalogue> catalogue() const { return indexed.workspace.index()->kept<tools::Catalogue>(); }
  std::size_t ripgrep_runs() const { return home.read("runs").size(); }  // For `indexed`.

  // A file that was written in the last tick of the clock gets no filter yet.
  void warm() const {
    home.write("now", "now");
    while (!tools::Stamp::at(home / "now").settled()) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    catalogue()->wait_until_prepared();
    catalogue()->with_files(*indexed.workspace.index(), dir / "", {}, [](tools::FileList&) {});
    catalogue()->prepare(indexed.workspace.index(), dir / "", true);
    catalogue()->wait_until_prepared();
  }

  // Takes the index as it is.
  std::string compare(const std::string& tool, const json::object& arguments) {
    indexed.context.output_limit = context.output_limit;
    indexed.workspace.configure({.root = dir.path(), .home = home.path(), .encoding = workspace.options().encoding});
    const std::string with_index = text_of(indexed.call(tool, arguments).content);
    std::string without = text_of(call(tool, arguments).content);
    EXPECT_EQ(with_index, without) << tool << ' ' << json::serialize(arguments);
    return without;
  }

  std::string grep(const std::string& pattern, json::object more = {}) {
    more["pattern"] = pattern;
    warm();
    return compare("grep", more);
  }

  std::string glob(const std::string& pattern, const std::string& path = "") {
    warm();
    return compare("glob", {{"pattern", pattern}, {"path", path}});
  }

  void write_all(std::initializer_list<const char*> names, std::string_view bytes = "x\n") const {
    for (const char* name : names) dir.write(name, bytes);
  }

  void shell(const std::string& script) const {
    home.write("script", "exec >/dev/null 2>&1\n" + script + "\ntrue");
    const std::string line =
        fmt::format("cd {0} && exec env -i PATH=\"$PATH\" HOME={1} GIT_CONFIG_NOSYSTEM=1 sh {1}/script",
                    dir.path().native(), home.path().native());
    EXPECT_EQ(std::system(line.c_str()), 0);
  }

  Scratch home;
  ToolSession indexed{dir.path()};
};

struct SearchTest : ::testing::Test, Searching {};

}  // namespace tenon::test
