#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "sandbox_fixture.hpp"
#include "tools/shell/exposure.hpp"

namespace tenon::test {
namespace {

using ::testing::EndsWith;
using ::testing::StartsWith;

using Sandbox = Confined;

constexpr const char* secret = "made-up-secret";
constexpr const char* commit = "git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m first";

const auto is_read_only = HasSubstr("Read-only file system");
const auto keeps_the_secret = Not(HasSubstr(secret));

Fd listen_on(const fs::path& path) {
  Fd socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{AF_UNIX};
  path.native().copy(address.sun_path, sizeof address.sun_path - 1);
  EXPECT_EQ(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  EXPECT_EQ(::listen(socket.get(), 8), 0);
  return socket;
}

std::string connects_to(const fs::path& path) {
  return fmt::format("python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"{}\")'", path.native());
}

TEST_F(Sandbox, WritesOnlyToTheProjectAndItsOwnScratch) {
  const std::string scratch = "/tmp/" + dir.path().filename().string() + "-note";
  bash("mkdir -p a/b; echo 1 >a/b/f; mv a/b/f g; ln g h; ln -s g l; echo 2 >>l; echo 3 >/dev/stderr; cat <(echo 4)");
  bash("echo kept >" + scratch);
  EXPECT_EQ(dir.read("h"), "1\n2\n");
  EXPECT_THAT(bash("cat " + scratch), StartsWith("kept\n"));
  EXPECT_FALSE(fs::exists(scratch));
  EXPECT_THAT(bash_fails("touch ~/f"), AllOf(is_read_only, EndsWith("set outside]")));
  EXPECT_THAT(bash_fails("ln -s ~ out; touch out/f"), is_read_only);
  EXPECT_THAT(bash_fails("false"), Not(HasSubstr("sandbox")));
  EXPECT_TRUE(prepare("bash", {{"command", "ls"}, {"outside", true}}).intent.leaves_sandbox);
}

TEST_F(Sandbox, KeepsTheProjectFromAReadOnlyCommand) {
  dir.write("f", "a");
  rules->read_only = true;
  for (const char* command : {"echo b >f", "touch g", "rm f", "chmod 0 f"})
    EXPECT_THAT(bash_fails(command), is_read_only);
  EXPECT_THAT(bash("sort f >/tmp/sorted; cat /tmp/sorted"), StartsWith("a\n"));
  rules->read_only = false;
  bash("cp /tmp/sorted g");
}

TEST_F(Sandbox, TakesMoreFoldersWhileItsJobsRunOn) {
  const Scratch added, extra;
  ok("bash", {{"command", "read x; touch made"}, {"background", true}});
  added.write(".env", secret);
  rules->folders.push_back(added.path());
  rules->writable.push_back(extra.path());
  EXPECT_THAT(bash(fmt::format("touch {0}/f {1}/f; cat {0}/.env", added.path().native(), extra.path().native())),
              keeps_the_secret);
  EXPECT_TRUE(fs::exists(added / "f") && fs::exists(extra / "f"));
  EXPECT_TRUE(runner.jobs().at(0).confined);
  EXPECT_THAT(ok("job", {{"id", 1}, {"input", "\n"}, {"wait", 60}}), HasSubstr("Exit status 0"));
}

TEST_F(Sandbox, LeavesRepositoriesAndSettingsAsTheyAre) {
  outside(fmt::format("git init -q; {}; git init -q lib/nested; git init -q --bare lib/bare; mkdir .tenon", commit));
  bash("git status; git log; echo a >lib/nested/f");
  for (const char* command : {"echo x >>.git/config", "touch .git/hooks/pre-commit", "mv .git g", "rm -r .git",
                              "git add lib", "touch .tenon/config.json", "rmdir .tenon", "ln .git/config c",
                              "echo x >>lib/nested/.git/config", "echo x >>lib/bare/config"}) {
    EXPECT_FALSE(bash_fails(command).empty()) << command;
  }
  outside("git fsck");
}

TEST_F(Sandbox, GitTakesHiddenFilesForUnchanged) {
  for (const char* name : {".env", "a b/.env", "secrets/key", "plain"}) dir.write(name, secret);
  outside(fmt::format("git init -q; git add .; {}", commit));
  for (const bool read_only : {true, false}) {
    rules->read_only = read_only;
    EXPECT_EQ(bash("git status -s; git diff HEAD; git diff --quiet"), "[Exit status 0]");
  }
  outside("touch new; git add new; echo >>plain");
  EXPECT_EQ(bash("git status -s"), "A  new\n M plain\n[Exit status 0]");
  EXPECT_THAT(bash_fails("git stash -q"), HasSubstr("set outside"));
  EXPECT_THAT(bash("git add plain 2>&1 | tail"), HasSubstr("set outside"));
  EXPECT_THAT(outside("git ls-files -v .env"), StartsWith("H "));
}

TEST_F(Sandbox, GitShowsNoLineOfAHiddenFileFromItsHistory) {
  for (const char* name : {".env", "a b/[c]/.env", "secrets/key"}) dir.write(name, "TOKEN=committed\n");
  dir.write("plain", "TOKEN=ordinary\n");
  dir.write("data.big", "TOKEN=generated\n");
  dir.write(".gitattributes", "* diff=python\n");
  outside(fmt::format("git init -q; git add .; {}; echo '*.big -diff' >.git/info/attributes", commit));
  bash("true");
  outside("touch later; echo later >>.git/info/exclude");
  EXPECT_EQ(bash("git status -s"), "[Exit status 0]");
  for (const char* command : {"git log -p", "git show", "git grep TOKEN HEAD", "cd 'a b'; git show"}) {
    EXPECT_THAT(bash(command), AllOf(HasSubstr("ordinary"), Not(HasSubstr("committed")), Not(HasSubstr("generated"))));
  }
}

TEST_F(Sandbox, LeavesCommandsTheirOwnSecretFilesUntilTheUserChangesThem) {
  for (int n = 0; n < 2; ++n) bash("mkdir -p out; echo generated >out/.env; echo generated >.env");
  EXPECT_THAT(bash("cat out/.env && rm -r out"), StartsWith("generated\n"));
  dir.write(".env", secret);
  EXPECT_THAT(output_of("true >>.env; cat .env"), keeps_the_secret);
  EXPECT_THAT(output_of("cat .env"), keeps_the_secret);
}

TEST_F(Sandbox, FollowsAProjectThatIsMadeAgain) {
  bash("touch old");
  fs::remove_all(dir.path());
  dir.write(".env", secret);
  EXPECT_THAT(bash("cat .env; touch new"), keeps_the_secret);
  EXPECT_TRUE(fs::exists(dir / "new"));
}

TEST_F(Sandbox, CannotMakeThemEither) {
  bash("mkdir sub d; touch f; ln -s .git dangling");
  for (const char* command :
       {"mkdir .tenon", "git init -q", "git init -q sub", "git init -q --bare sub", "echo gitdir: d >sub/.git",
        "mv d .tenon", "ln -s d .git", "ln f .git", "echo x >dangling", "mkfifo .git", "cd sub; mkdir ..//./.tenon/",
        "mkdir /proc/self/cwd/.tenon", "exec 5<sub; mkdir /dev/fd/5/.tenon",
        "ln -s $PWD /tmp/p; mkdir /tmp/p/.tenon"}) {
    EXPECT_THAT(bash_fails(command), is_read_only) << command;
  }
  ok("bash", {{"command", "read x; mkdir .tenon"}, {"background", true}});
  EXPECT_THAT(ok("job", {{"id", 1}, {"input", "\n"}, {"wait", 60}}), is_read_only);
  EXPECT_THAT(outside("find . -name .git -o -name .tenon -o -name HEAD"), StartsWith("[Exit"));
  bash("git init -q /tmp/scratch-repository");
}

TEST_F(Sandbox, LeavesNothingInTheProject) {
  EXPECT_EQ(bash("ls -A"), "[Exit status 0]");
  EXPECT_TRUE(fs::is_empty(dir.path()));
}

TEST_F(Sandbox, ProtectsWhatGitIsPointedTo) {
  dir.write("scripts/hook", "");
  dir.write("tools/hooks/pre-push", "");
  dir.write("settings/config.json", "");
  outside(
      "git init -q --separate-git-dir store; ln -s ../../scripts/hook store/hooks/pre-commit; ln -s settings .tenon; "
      "git config core.hooksPath tools/hooks; git config include.path ../later/gitconfig");
  for (const char* command :
       {"echo x >>store/config", "echo x >.git", "echo x >scripts/hook", "mv tools t", "echo x >tools/hooks/pre-push",
        "mkdir later", "echo x >settings/config.json", "rm .tenon"}) {
    EXPECT_FALSE(bash_fails(command).empty()) << command;
  }
  bash("mkdir -p tools/more; touch scripts/other tools/other");
}

TEST_F(Sandbox, WorksInAWorktreeAndDeepInTmp) {
  outside(fmt::format("git init -q main; cd main; {}; git worktree add -q ../trees/one", commit));
  rules->folders = {dir / "trees/one"};
  const auto in_tree = [](const char* command) { return json::object{{"command", command}, {"workdir", "trees/one"}}; };
  EXPECT_THAT(ok("bash", in_tree("touch f; git log; git status -s")), AllOf(HasSubstr("first"), HasSubstr("?? f")));
  for (const char* command : {"echo x >.git", "touch ../../main/.git/hooks/a", "touch ../f"}) {
    EXPECT_THAT(fails("bash", in_tree(command)), is_read_only) << command;
  }
  fails("bash", in_tree("mv ../../trees ../../moved"));
}

TEST_F(Sandbox, ProtectsTheDotFilesOfAHomeThatIsTheProject) {
  configure({{"HOME", dir.path()}});
  dir.write(".config/app", "");
  for (const char* command : {"touch .bash_login", "echo x >.config/app"})
    EXPECT_THAT(bash_fails(command), is_read_only);
  bash("mkdir -p code $XDG_CACHE_HOME/a; touch code/.gitignore");
}

using P40_PathRules = Confined;

TEST_F(P40_PathRules, SecretFilesAreHiddenFromConfinedCommands) {
  dir.write(".gitignore", "*");
  for (const char* name : {".env", "build/deep/.env", "secrets/key", "conf/denied", "real", "twin/.env"})
    dir.write(name, secret);
  outside("git init -q; mkdir app; ln -s ../real app/.env; ln -s .env link; ln twin/.env hard");
  for (const bool read_only : {true, false}) {
    rules->read_only = read_only;
    EXPECT_THAT(output_of("cat .env link hard; grep -R made-up ."),
                AllOf(keeps_the_secret, HasSubstr("sandbox hides")));
  }
  for (const char* command : {"mv .env e", "ln .env e", "rm .env", "echo >.env", "mv conf c"}) bash_fails(command);
  EXPECT_THAT(output_of("mv build b; cp -r secrets s; grep -R made-up ."), keeps_the_secret);
  EXPECT_EQ(dir.read(".env"), secret);
}

TEST_F(P40_PathRules, SoAreThoseThatComeLater) {
  dir.write(".env", "old");
  bash("mkdir a a/b");
  for (const char* change :
       {"echo $S >new; mv new .env", "echo $S >a/b/.env", "mkdir -p x/y; echo $S >x/y/.env", "mv x z; echo $S >z/.env",
        "rm -r a; mkdir -p a/b; echo $S >a/b/.env", "mkdir -p n/b; echo $S >n/b/.env; mv a old; mv n a",
        "ln .env a/hard", "mkdir many; cd many; seq 17000 | xargs touch; echo $S >../old/.env"}) {
    outside(fmt::format("S={}; {}", secret, change));
    EXPECT_THAT(output_of("grep -R made-up ."), keeps_the_secret) << change;
  }
}

TEST_F(P40_PathRules, AndFromAJobThatIsTypedInto) {
  dir.write(".env", "old");
  ok("bash", {{"command", "sh"}, {"background", true}});
  outside(fmt::format("echo {} >new; mv new .env", secret));
  EXPECT_THAT(ok("job", {{"id", 1}, {"input", "cat .env; exit\n"}, {"wait", 60}}), HasSubstr("sandbox hides"));
}

TEST_F(P40_PathRules, ANewRuleHoldsAtOnceInTheSameSandbox) {
  dir.write(".env", "allowed now");
  dir.write("other", secret);
  bash("echo kept >/tmp/note");
  rules->rules = "changed";
  rules->hides = [](const fs::path& path) { return path.filename() == "other"; };
  EXPECT_THAT(bash("cat /tmp/note .env other"), AllOf(StartsWith("kept\nallowed now"), keeps_the_secret));
}

TEST_F(P40_PathRules, AndThoseInAFolderThatCannotBeListed) {
  dir.write("locked/.env", secret);
  fs::permissions(dir / "locked", fs::perms::none);
  EXPECT_THAT(output_of("chmod 700 locked; cat locked/.env"), keeps_the_secret);
  fs::permissions(dir / "locked", fs::perms::owner_all);
}

TEST_F(Sandbox, HidesCredentialsAndTenonsFolders) {
  for (const char* name : {".ssh/id", ".netrc", ".config/gh/hosts.yml", ".cargo/credentials.toml", "tenon/keys"})
    home.write(name, secret);
  home.write("notes", "made-up-note");
  rules->hidden = {home / "tenon"};
  rules->variables = {"WANTED_TOKEN"};
  configure({{"GITHUB_TOKEN", secret}, {"WANTED_TOKEN", "wanted"}, {"URL", fmt::format("pg://u:{}@h/d", secret)}});
  EXPECT_THAT(output_of("grep -R made-up ~; env; cat /proc/*/environ"),
              AllOf(keeps_the_secret, HasSubstr("made-up-note"), HasSubstr("WANTED_TOKEN=wanted")));
  home.write(".aws/credentials", secret);
  EXPECT_THAT(output_of("grep -R made-up ~"), keeps_the_secret);
}

TEST(SecretVariables, AreKnownByTheirNames) {
  for (const char* name : {"GH_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "npm_config__authToken", "STRIPE_KEY",
                           "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "DB_PASS"})
    EXPECT_TRUE(tools::is_secret_variable(name, "x")) << name;
  for (const char* name : {"PATH", "PWD", "TOKENIZERS_PARALLELISM", "GIT_AUTHOR_NAME", "GIT_CONFIG_KEY_0", "KEYMAP"})
    EXPECT_FALSE(tools::is_secret_variable(name, "https://example.com/@scope")) << name;
}

TEST_F(Sandbox, NoCommandCanTakeAMaskOff) {
  dir.write(".env", secret);
  for (const bool read_only : {true, false}) {
    rules->read_only = read_only;
    for (const char* command : {"umount .env", "umount -l .env", "mount -o remount,bind,rw ~", "ls /proc/1/root/",
                                "ls /proc/$PPID/fd/0/ /proc/$PPID/cwd/", "touch /run/hidden-file"}) {
      EXPECT_FALSE(bash_fails(command).empty()) << command;
    }
    EXPECT_THAT(output_of("unshare -Urm sh -c 'umount .env; cat .env'; cat .env"), keeps_the_secret);
  }
}

TEST_F(Sandbox, ReachesNoSocketButItsOwn) {
  if (!runner.find_program("python3")) GTEST_SKIP() << "python3 is not installed";
  const Fd early = listen_on(dir / "renamed");
  fs::rename(dir / "renamed", dir / "early");
  bash("true");
  const Scratch other;
  const std::vector<fs::path> paths{dir / "s", home / "s", other / "s"};
  std::vector<Fd> sockets;
  sockets.reserve(paths.size());
  for (const fs::path& path : paths) sockets.push_back(listen_on(path));
  for (const fs::path& path : {paths[0], paths[1], paths[2], dir / "early"}) {
    outside(connects_to(path));
    EXPECT_THAT(bash_fails(connects_to(path)), HasSubstr("Errno")) << path;
  }

  ok("bash", {{"command", R"(read x; python3 -c 'import socket, time
s = socket.socket(socket.AF_UNIX); s.bind("own"); s.listen(); print("up", flush=True); time.sleep(300)')"},
              {"background", true}});
  ok("job", {{"id", 1}, {"input", "\n"}, {"until", "up"}});
  bash(connects_to("own"));
}

TEST_F(Sandbox, HasALoopbackOfItsOwnThatItsCommandsShare) {
  if (!runner.find_program("python3")) GTEST_SKIP() << "python3 is not installed";
  const Fd server(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  ASSERT_EQ(
      ::bind(server.get(), generic, size) | ::listen(server.get(), 8) | ::getsockname(server.get(), generic, &size), 0);
  const int port = ntohs(address.sin_port);
  const std::string connect = fmt::format(": </dev/tcp/127.0.0.1/{}", port);
  EXPECT_THAT(bash_fails(connect), HasSubstr("there is no network"));

  ok("bash",
     {{"command", fmt::format("read x; python3 -u -m http.server -b 127.0.0.1 {}", port)}, {"background", true}});
  ok("job", {{"id", 1}, {"input", "\n"}, {"until", "Serving"}});
  rules->read_only = true;
  bash(connect);
  ok("job", {{"id", 1}, {"stop", true}});
  rules->network = true;
  bash(connect);
}

TEST_F(Sandbox, HasPrivateCachesThatStartAsTheUsers) {
  home.write(".cache/app/old", "old");
  bash("echo new >>~/.cache/app/old; touch ~/.cache/app/new; ! test -e ~/.cache/app/later");
  home.write(".cache/app/later", "later");
  EXPECT_THAT(bash("cd ~/.cache/app; cat later old new"), StartsWith("lateroldnew\n"));
  EXPECT_EQ(home.read(".cache/app/old"), "old");
  EXPECT_FALSE(fs::exists(home / ".cache/app/new"));
}

TEST_F(Sandbox, EndsItsCommandsAndGivesThemTerminals) {
  EXPECT_THAT(fails("bash", {{"command", "setsid sleep 300 & sleep 300"}, {"timeout", 0.5}}), HasSubstr("Timed out"));
  EXPECT_THAT(bash("cat /proc/[0-9]*/comm"), Not(HasSubstr("sleep")));
  EXPECT_THAT(bash_fails("kill -KILL $PPID; sleep 300"), HasSubstr("was killed"));
  EXPECT_EQ(bash_fails("read x"), "[Exit status 1]");
  EXPECT_THAT(ok("bash", {{"command", "tty >/dev/tty"}, {"terminal", true}}), StartsWith("/dev/pts/"));
}

}  // namespace
}  // namespace tenon::test
