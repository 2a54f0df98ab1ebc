#include <csignal>
#include <thread>

#include "automation.hpp"

namespace tenon::test {
namespace {

struct Service : testing::Test {
  fs::path unit() const { return fs::path(box.shell.env.at("HOME")) / ".config/systemd/user/tenon.service"; }
  Sandbox box;
};

TEST_F(Service, HasAUnitThatSystemdTakes) {
  Shell odd = box.shell;
  odd.env["TENON_HOME"] = box.home / "50% \"off\"";
  EXPECT_THAT(box.tenon({"daemon", "install"}, &odd).out, HasSubstr("systemctl --user enable --now tenon"));
  EXPECT_THAT(read_file(unit(), 10'000).value_or(""), HasSubstr(R"(50%% \"off\"")"));

  if (in_shell("command -v systemd-analyze", box.shell).status != 0) GTEST_SKIP() << "systemd-analyze is not installed";
  odd.env["XDG_RUNTIME_DIR"] = box.project.path();
  const Outcome verdict = in_shell(fmt::format("systemd-analyze --user --man=no verify '{}'", unit().native()), odd);
  EXPECT_THAT(verdict, ExitsWith(0));
  EXPECT_THAT(verdict.err, Not(HasSubstr("tenon.service")));
}

TEST_F(Service, ReplacesOnlyItsOwnUnit) {
  EXPECT_THAT(box.tenon({"daemon", "install"}), ExitsWith(0));
  EXPECT_THAT(box.tenon({"daemon", "install"}), ExitsWith(0));
  in_shell(fmt::format("echo '[Service]' >'{}'", unit().native()), box.shell);
  EXPECT_THAT(box.tenon({"daemon", "install"}), ExitsWith(1));
  EXPECT_EQ(read_file(unit(), 10'000), "[Service]\n");
}

TEST_F(Service, TakesThePlaceOfADaemonThatDies) {
  EXPECT_THAT(box.tenon({"daemon", "start"}), ExitsWith(0));
  const pid_t first = box.daemon_pid();
  const auto service = box.start({"tenond", "--service"});
  ::kill(first, SIGKILL);
  for (const auto deadline = std::chrono::steady_clock::now() + patience; box.daemon_pid() != service->pid();) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_THAT(box.tenon({"daemon", "stop"}), ExitsWith(0));
  EXPECT_THAT(service->finish(), ExitsWith(0));  // So systemd leaves it stopped.
}

}  // namespace
}  // namespace tenon::test
