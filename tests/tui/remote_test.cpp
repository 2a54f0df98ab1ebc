// --host, through a real sshd.
#include "clients/cli/command.hpp"
#include "window.hpp"

namespace tenon::test {
namespace {

// `there` is the other machine. `here` has no model, and a variable that must stay with it.
class Remote : public testing::Test {
 protected:
  void start(const ModelServer& model, std::string_view mode = "bypass") {
    there.emplace(model, mode);
    std::vector<std::string> command{TENON_SOURCE_DIR "/tests/support/sshd", host_.path() / "box"};
    for (const auto& [name, value] : there->shell.env) command.push_back(fmt::format("{}={}", name, value));
    sshd_ = std::make_unique<Process>(command, here.shell);
    sshd_->wait_for("ssh_config");
    host_.write("box/home/.profile", "echo Welcome\nPATH=" TENON_BIN_DIR ":$PATH\n");
    host_.write("bin/ssh",
                fmt::format("#!/bin/sh\nexec /usr/bin/ssh -F '{}' \"$@\"\n", (host_ / "box/ssh_config").native()));
    fs::permissions(host_ / "bin/ssh", fs::perms::owner_all);
    here.shell.env["PATH"] = (host_ / "bin").native() + ':' + here.shell.env["PATH"];
    here.shell.env["ONLY_HERE"] = "leaked";
    place = "box:" + there->project.path().native();
  }

  void SetUp() override {
    if (!fs::exists("/usr/sbin/sshd")) GTEST_SKIP() << "sshd is not installed";
  }

  void cut() {
    sshd_->type("\n");
    sshd_->wait_for("cut");
  }

  Sandbox here;
  std::optional<Sandbox> there;
  std::string place;

 private:
  Scratch host_;
  std::unique_ptr<Process> sshd_;
};

TEST_F(Remote, TheTerminalOutlastsADropInMidSentence) {
  ScriptedModel model{runs("echo \"[$ONLY_HERE]\" >made"), says("Half a ") + holds() + says("sentence."),
                      says("Again.")};
  start(model);
  Window window(here, {"tenon", "--host", place, "Make it"});
  window.wait_for("Half a");
  window.type("unsent words");
  cut();
  window.wait_for("The connection was lost.");
  window.wait_for("Connected again.");
  model.release();
  window.wait_for("sentence.");
  window.wait_until_idle();
  EXPECT_EQ(occurrences(window.everything(), "Half a"), 1) << window.everything();
  window.type("\r");
  window.wait_for("Again.");
  EXPECT_THAT(model.request(2).user_text(), HasSubstr("unsent words"));
  EXPECT_EQ(there->project.read("made"), "[]\n");
  EXPECT_EQ(here.daemon_pid(), 0);
}

TEST_F(Remote, AnApprovalWaitsThroughADrop) {
  const ScriptedModel model{runs("touch made"), says("Made.")};
  start(model, "ask");
  there->tenon({"run", "--background", "Make it"});
  Window window(here, {"tenon", "--host=" + place, "attach"});
  window.wait_for("enter chooses");
  cut();
  window.wait_for("Connected again.");
  window.wait_for("enter chooses");
  window.type("\r");
  window.wait_for("Made.");
  EXPECT_TRUE(fs::exists(there->project / "made"));
}

TEST_F(Remote, OtherCommandsRunThereWithTheirWordsIntact) {
  const ScriptedModel model{says("Heard.")};
  start(model);
  const std::string words = "it's \"$HOME\"; `id` \\ é\nand more";
  EXPECT_THAT(here.tenon({"--host", place, "run", words}).out, HasSubstr("Heard."));
  EXPECT_THAT(model.request(0).user_text(), HasSubstr(words));
  EXPECT_THAT(here.tenon({"--host", place, "run", "--no-such-flag"}), ExitsWith(2));
}

TEST_F(Remote, EveryCommandIsFoundAfterTheHost) {
  const ScriptedModel model{};
  start(model);
  for (const cli::Command& command : cli::all_commands()) {
    std::vector<std::string> words = asking_for_help(command.path);
    const std::string help = here.tenon(words).out;
    words.insert(words.begin(), {"--host", place});
    EXPECT_THAT(here.tenon(words).out, AllOf(HasSubstr(command.help), HasSubstr(help))) << command.path;
  }
}

TEST_F(Remote, SaysWhyItCannotBeReached) {
  const ScriptedModel model{says("Unused.")};
  start(model);
  EXPECT_THAT(here.tenon({"--host", "box:nowhere", "acp"}).err,
              AllOf(HasSubstr("cannot reach tenon on box"), HasSubstr("cannot enter nowhere")));
  EXPECT_THAT(here.tenon({"--host", "-oProxyCommand=x", "acp"}), ExitsWith(2));
}

}  // namespace
}  // namespace tenon::test
