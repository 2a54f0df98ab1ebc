// Each session has the folder, environment and account of its own client.
#include "e2e.hpp"
#include "tests/support/model/authority.hpp"

namespace tenon::test {
namespace {

// Says what a command sees, and then finishes.
Reply report(const Request& request) {
  if (request.calls.size() > request.assistant_texts.size()) return says("Done.");
  return runs(R"sh(echo "$WHO|$ONLY_A|$(umask)|$PWD|$(own-tool)")sh");
}

// A client's shell with its own folder and program.
Shell shell_of(const Sandbox& box, const std::string& who, mode_t umask) {
  Shell shell = box.shell;
  box.project.write(who + "/bin/own-tool", "#!/bin/sh\necho tool-" + who + "\n");
  fs::permissions(box.project / who / "bin/own-tool", fs::perms::owner_all);
  shell.cwd = box.project / who;
  shell.umask = umask;
  shell.env["WHO"] = who;
  shell.env["PATH"].insert(0, (shell.cwd / "bin").string() + ":");
  return shell;
}

class P20_WhoseEnvironment : public testing::Test {
 protected:
  P20_WhoseEnvironment() { a.env["ONLY_A"] = "1"; }

  std::string seen() const {
    const std::string result = model.last_request().last_result().text;
    return result.substr(0, result.find('\n'));
  }

  ScriptedModel model{report};
  Sandbox box{model, "bypass"};
  Shell a = shell_of(box, "a", 022), b = shell_of(box, "b", 077);
  std::string as_a = fmt::format("a|1|0022|{}|tool-a", a.cwd.string());
  std::string as_b = fmt::format("b||0077|{}|tool-b", b.cwd.string());
};

TEST_F(P20_WhoseEnvironment, NotThatOfWhoStartedTheDaemon) {
  box.tenon({"run", "Report"}, &a);
  EXPECT_EQ(seen(), as_a);
  box.tenon({"run", "Report"}, &b);
  EXPECT_EQ(seen(), as_b);
}

TEST_F(P20_WhoseEnvironment, NotThatOfAClientThatAttaches) {
  Client owner = box.connect(2, &b);
  owner.turn("Report");
  a.cwd = b.cwd;
  Client guest = box.connect(2, &a);
  guest.attach(owner.session());
  guest.turn("Report");
  EXPECT_EQ(seen(), as_b);
}

TEST_F(P20_WhoseEnvironment, NotThatOfWhoRestartedTheDaemon) {
  box.tenon({"run", "Report"}, &b);
  box.kill_daemon();
  box.tenon({"run", "Report"}, &a);
  box.tenon({"run", "--continue", "Report"}, &b);
  EXPECT_EQ(seen(), as_b);
}

TEST(P20_WhoseUmask, AppliesToNewFilesAndFolders) {
  const ScriptedModel model{writes("new/a.txt", "a\n"), says("Done.")};
  Sandbox box(model, "bypass");
  box.dial();
  box.shell.umask = 027;
  box.tenon({"run", "Write it"});
  EXPECT_EQ(fs::status(box.project / "new").permissions(), static_cast<fs::perms>(0750));
  EXPECT_EQ(fs::status(box.project / "new/a.txt").permissions(), static_cast<fs::perms>(0640));
}

TEST(P20_WhoseBytes, VariablesThatAreNotUtf8ArriveIntact) {
  const ScriptedModel model{runs("printf %s \"$NAME\" >name"), says("Done.")};
  Sandbox box(model, "bypass");
  box.shell.env["NAME"] = "gr\xFCn\n=";
  box.tenon({"run", "Save it"});
  EXPECT_EQ(box.project.read("name"), "gr\xFCn\n=");
}

class P21_WhoseAccount : public testing::Test {
 protected:
  P21_WhoseAccount() {
    point_at(b, model_b, Format::anthropic, "made-up-key-of-b");
    none.env.erase("ANTHROPIC_API_KEY");
    none.env.erase("ANTHROPIC_BASE_URL");
    box.configure({{"retries", 0}});
    box.dial();  // The daemon starts with A's variables.
  }

  ScriptedModel model_a{always(thinks("A.") + says("From A."))}, model_b{always(thinks("B.") + says("From B."))};
  Sandbox box{model_a};
  Shell b = box.shell, none = box.shell;
};

TEST_F(P21_WhoseAccount, EachClientUsesItsOwnKeyAndAddress) {
  EXPECT_EQ(box.tenon({"run", "Hi"}).out, "From A.\n");
  EXPECT_EQ(box.tenon({"run", "Hi"}, &b).out, "From B.\n");
  EXPECT_EQ(model_a.request(0).key, made_up_key);
  EXPECT_EQ(model_b.request(0).key, "made-up-key-of-b");
}

TEST_F(P21_WhoseAccount, AClientWithNoKeyBorrowsNone) {
  box.tenon({"run", "Hi"});
  const Outcome outcome = box.tenon({"run", "Hi"}, &none);
  EXPECT_THAT(outcome, ExitsWith(1));
  EXPECT_THAT(outcome.err, HasSubstr("ANTHROPIC_API_KEY"));
  EXPECT_THAT(Client(box.dial(), 2, box.shell.cwd).turn("I sent no environment"), Stops("error"));
  EXPECT_THAT(model_a.requests(), SizeIs(1));
}

TEST_F(P21_WhoseAccount, AKeyGoesOnlyToTheAddressThatCameWithIt) {
  box.tenon({"run", "Hi"});
  b.env.erase("ANTHROPIC_API_KEY");
  box.tenon({"run", "Hi"}, &b);
  box.stop_daemon();
  box.dial();
  box.tenon({"run", "--continue", "Hi"}, &b);
  for (const Request& request : model_b.requests()) EXPECT_NE(request.key, made_up_key);
  EXPECT_THAT(model_a.requests(), SizeIs(1));
}

TEST_F(P21_WhoseAccount, ARestartLendsNoKey) {
  box.tenon({"run", "Hi"}, &b);
  box.kill_daemon();
  box.dial();
  EXPECT_THAT(box.tenon({"run", "--continue", "Hi"}, &none), ExitsWith(1));
  EXPECT_EQ(box.tenon({"run", "--continue", "Hi"}, &b).out, "From B.\n");
  EXPECT_THAT(model_a.requests(), IsEmpty());
}

TEST_F(P21_WhoseAccount, ReasoningSignedForOneAccountIsNotSentToAnother) {
  box.tenon({"run", "Hi"});
  box.stop_daemon();
  EXPECT_EQ(box.tenon({"run", "--continue", "Hi"}, &b).out, "From B.\n");
  EXPECT_THAT(model_b.request(0).assistant_texts, ElementsAre("From A."));
}

TEST_F(P21_WhoseAccount, EachClientUsesItsOwnProxy) {
  box.project.write("ca.pem", authority().certificate);
  for (const std::string scheme : {"http", "https"}) {
    for (const auto& [proxy, reply] : {std::pair(&model_a, "From A.\n"), std::pair(&model_b, "From B.\n")}) {
      Shell shell = box.shell;
      shell.env["ANTHROPIC_BASE_URL"] = scheme + "://" + Authority::host;
      shell.env[scheme == "http" ? "HTTP_PROXY" : "HTTPS_PROXY"] = proxy->url();
      shell.env["SSL_CERT_FILE"] = box.project / "ca.pem";
      EXPECT_EQ(box.tenon({"run", "Hi"}, &shell).out, reply) << scheme;
      EXPECT_EQ(proxy->last_request().http.encrypted, scheme == "https");
    }
  }
}

}  // namespace
}  // namespace tenon::test
