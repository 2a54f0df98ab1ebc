// The manual's recipe for several hosts, as it stands there, with the real parallel, rsync and sshd.
#include <fmt/ranges.h>

#include "automation.hpp"

namespace tenon::test {
namespace {

// A machine with a daemon, a model and a project of its own.
struct Machine {
  Machine(const fs::path& folder, Script script) : model(std::move(script)) {
    std::vector<std::string> command{fs::path(TENON_SOURCE_DIR) / "tests/support/sshd", folder};
    Environment variables = box.shell.env;
    variables["PATH"] = TENON_BIN_DIR ":" + variables["PATH"];
    variables.erase("HOME");
    for (const auto& [name, value] : variables) command.push_back(fmt::format("{}={}", name, value));
    sshd = std::make_unique<Process>(command, Shell{folder.parent_path(), current_environment()});
    sshd->wait_for("ssh_config");
  }

  const ScriptedModel model;
  Sandbox box{model};
  std::unique_ptr<Process> sshd;
};

std::string recipe() {
  const std::string page = read_file(fs::path(TENON_SOURCE_DIR) / "docs/batches.md", 100'000).value_or("");
  const std::size_t start = page.rfind("```sh\n", page.find("| parallel ")) + 6;
  return "shards=4\n" + page.substr(page.find('\n', start), page.find("```", start) - page.find('\n', start));
}

TEST(Hosts, ShareABatchAndSurviveTheLossOfOne) {
  const Scratch here;
  const Sandbox user;
  if (in_shell("PATH=$PATH:/usr/sbin; for p in sshd parallel rsync jq; do command -v $p || exit; done", user.shell)
          .status != 0)
    GTEST_SKIP() << "This needs sshd, parallel, rsync and jq";
  const Machine steady(here / "steady", does_the_job);
  Machine doomed(here / "doomed", [count = 0](const Request& request) mutable {
    return ++count == 1 ? does_the_job(request) : holds();
  });
  here.write("ssh_config", here.read("steady/ssh_config") + here.read("doomed/ssh_config"));
  here.write("hosts", "steady\ndoomed\n");
  here.write("tasks.txt", numbered_jobs(12));
  Shell shell = user.shell;
  shell.cwd = here.path();
  shell.env["PARALLEL_SSH"] = "ssh -F ssh_config";

  Process spread({"/bin/sh", "-c", recipe()}, shell);
  spread.close_input();
  doomed.model.wait_for_holds(2);
  doomed.sshd->close_input();
  doomed.model.wait_for_holds(0);  // What it was doing for nobody has stopped.
  ASSERT_THAT(spread.finish(), ExitsWith(0));

  const std::string merged = here.read("results.jsonl");
  EXPECT_EQ(fmt::format("{}\n", fmt::join(column({0, merged}, "input"), "\n")), numbered_jobs(12));
  EXPECT_THAT(column({0, merged}, "stop"), Each("end"));
  EXPECT_THAT(steady.model.requests(), SizeIs(12));

  EXPECT_THAT(in_shell(recipe(), shell), ExitsWith(0));  // Nothing is left to do.
  EXPECT_EQ(here.read("results.jsonl"), merged);
}

}  // namespace
}  // namespace tenon::test
