// Commands in a container of real Podman, with an image that has only BusyBox.
#include "../e2e/e2e.hpp"

namespace tenon::test {
namespace {

class InAContainer : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists("/usr/bin/podman") || !fs::exists("/bin/busybox")) GTEST_SKIP() << "Podman or BusyBox is missing";
    const std::string folder = engine_.path();
    engine_.write("storage.conf",
                  fmt::format("[storage]\ndriver='vfs'\nrunroot='{0}/run'\ngraphroot='{0}/graph'\n", folder));
    engine_.write("containers.conf",
                  fmt::format("[containers]\nnetns='none'\ndefault_ulimits=[]\n[engine]\nruntime='runc'\n"
                              "cgroup_manager='cgroupfs'\nevents_logger='none'\ntmp_dir='{}/tmp'\n",
                              folder));
    const Outcome made = shell(
        "mkdir -p image/bin && cp /bin/busybox image/bin && for name in sh cat sleep; do ln -s busybox "
        "image/bin/$name; "
        "done && tar -C image -c . | podman import -c ENV=OF_THE_IMAGE=yes - localhost/tiny && "
        "podman run --rm localhost/tiny /bin/sh -c :");
    if (made.status != 0) GTEST_SKIP() << "Podman cannot run a container here: " << made.err;
  }

  void use_in(Sandbox& box, std::string_view image = "localhost/tiny") const {
    box.shell.env.merge(variables());
    box.configure(
        {{"container", {{"image", image}, {"arguments", json::array{"--pull=never"}}}}, {"env", {{"GIVEN", "too"}}}});
  }

  Outcome shell(const std::string& line) const {
    return Process({"/bin/sh", "-c", line}, {engine_.path(), variables()}).finish();
  }

  // Returns when the engine has removed all.
  void await_none() const { EXPECT_THAT(shell("while podman ps -aq | grep .; do :; done"), ExitsWith(0)); }

 private:
  Environment variables() const {
    return {{"PATH", "/usr/sbin:/usr/bin:/bin"},
            {"HOME", engine_.path()},
            {"CONTAINERS_CONF", engine_ / "containers.conf"},
            {"CONTAINERS_STORAGE_CONF", engine_ / "storage.conf"}};
  }

  Scratch engine_;
};

TEST_F(InAContainer, CommandsSeeTheImageAndTheProjectAndCanBeUndone) {
  const ScriptedModel model{
      runs("echo $OF_THE_IMAGE,$GIVEN,$OF_THE_USER >made; echo kept >/state; test -e /usr/bin/git"),
      runs("cat /state; sleep 1000 &"), says("Done.")};
  Sandbox box(model, "bypass");
  use_in(box);
  box.shell.env["OF_THE_USER"] = "leaked";
  Client client = box.connect();
  EXPECT_THAT(client.turn("Go"), EndsWell());
  EXPECT_EQ(box.project.read("made"), "yes,too,\n");
  EXPECT_THAT(model.request(0).user_text(), HasSubstr("container of the image localhost/tiny"));
  EXPECT_THAT(model.request(2).http.body,
              AllOf(HasSubstr("Exit status 1"), HasSubstr("kept\\n"), HasSubstr("as job 1")));
  EXPECT_THAT(box.tenon({"undo"}), ExitsWith(0));
  EXPECT_FALSE(fs::exists(box.project / "made"));
  EXPECT_THAT(shell("podman ps -q").out, Not(IsEmpty()));
  box.kill_daemon();
  await_none();
}

TEST_F(InAContainer, CannotChangeWhatRunsOnThisMachine) {
  const ScriptedModel model{runs("echo changed >.git/config"), says("Failed."), runs("touch made"), says("Failed.")};
  Sandbox box(model, "bypass");
  use_in(box);
  box.project.write(".git/config", "");
  box.tenon({"run", "Go"});
  EXPECT_THAT(model.request(1).http.body, HasSubstr("Read-only file system"));
  box.shell.env["HOME"] = box.project.path();
  box.tenon({"run", "Go"});
  EXPECT_THAT(model.request(3).http.body, HasSubstr("holds your home folder"));
  box.stop_daemon();
  await_none();
}

TEST_F(InAContainer, IsNotTakenForTheSandbox) {
  const ScriptedModel model{runs("touch made"), says("Refused.")};
  Sandbox box(model, "auto");
  use_in(box);
  box.tenon({"run", "Go"});
  EXPECT_FALSE(fs::exists(box.project / "made"));
  EXPECT_THAT(model.request(1).http.body, HasSubstr("--allow"));
}

TEST_F(InAContainer, AMissingImageIsNamedAndNothingRunsOutside) {
  const ScriptedModel model{runs("touch made"), says("Failed.")};
  Sandbox box(model, "bypass");
  use_in(box, "localhost/absent");
  box.tenon({"run", "Go"});
  EXPECT_FALSE(fs::exists(box.project / "made"));
  EXPECT_THAT(model.request(1).http.body, ContainsRegex("the container did not start.*localhost/absent"));
}

}  // namespace
}  // namespace tenon::test
