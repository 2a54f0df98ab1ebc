// Files and tools in each mode, and the rules about them.
#include "daemon/policy/secret_files.hpp"
#include "policy_fixture.hpp"
#include "protocol/types/error.hpp"

namespace tenon::policy {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::ThrowsMessage;
using Modes = PolicyTest;
using PathRules = PolicyTest;
using OtherRules = PolicyTest;

TEST_F(Modes, InTheProject) {
  EXPECT_EQ(letters(read("a.txt")), "yyyyyy");
  EXPECT_EQ(letters({ToolKind::search, "grep", {project}}), "yyyyyy");
  EXPECT_EQ(letters({ToolKind::think, "todo"}), "yyyyyy");
  EXPECT_EQ(letters(edit("a.txt")), "?yynny");
  EXPECT_EQ(letters(edit("new/folder/b.txt")), "?yynny");
  EXPECT_THROW(mode_named("yolo"), BadInput);
}

TEST_F(Modes, OtherFoldersAndTheNetworkAsk) {
  EXPECT_EQ(letters(read("../app2/a")), "????ny");
  EXPECT_EQ(letters(read("out/todo.txt")), "????ny");
  EXPECT_EQ(letters(edit("out/new")), "???nny");
  EXPECT_EQ(letters({.tool = "fetch", .domain = "example.com"}), "????ny");
  EXPECT_EQ(letters({.tool = "mcp__db__query"}), "????ny");
  rules.folders = {"~/notes"};
  EXPECT_EQ(letters(edit("out/new")), "?yynny");
}

TEST_F(Modes, EditsThatCouldRunCodeLaterAskWhateverTheRules) {
  rules.allow = {"Edit", "Edit(.git/**)", "Edit(~/**)"};
  for (const char* path : {".git/hooks/pre-commit", ".git", "lib/.tenon/config.json", ".GIT/config", ".mcp.json",
                           "../.config/tenon/config.json"}) {
    EXPECT_EQ(letters(edit(path)), "???nny") << path;
  }
  EXPECT_EQ(letters(edit(".gitignore")), "yyynyy");
}

TEST_F(Modes, SecretsAskUnlessARuleIsAboutThem) {
  rules.allow = {"Read", "Read(**)", "Read(~/**)"};
  for (const char* path :
       {".env", "link", "keys/server.pem", "../.ssh/config", "../.local/share/tenon/credentials.json"}) {
    EXPECT_EQ(letters(read(path)), "????ny") << path;
  }
  EXPECT_EQ(letters(read(".env.example")), "yyyyyy");
  rules.allow = {"Read(.env*)", "Read(*.pem)", "Read(~/.ssh/config)"};
  for (const char* path : {".env", "keys/server.pem", "../.ssh/config"})
    EXPECT_EQ(letters(read(path)), "yyyyyy") << path;
}

TEST_F(Modes, AProjectThatIsTheHomeFolderStillKeepsItsKeys) {
  project = home.path();
  EXPECT_EQ(letters(read("notes/todo.txt")), "yyyyyy");
  EXPECT_EQ(letters(read(".ssh/config")), "????ny");
  EXPECT_EQ(letters(read(".local/share/tenon/credentials.json")), "????ny");
}

TEST_F(Modes, TheSandboxIsToldWhatToHideAndProtect) {
  home.write("app/py/.env/bin/python", "");
  rules.deny = {"Read(private/)", "Edit(vendor/**)", "Read(~/notes/**)"};
  const Policy automatic = policy("auto");
  for (const char* path : {".env", "keys/server.pem", "src/private", "private/a"})
    EXPECT_TRUE(automatic.hides(project / path)) << path;
  for (const char* path : {"a.txt", "py/.env", "py/certifi/cacert.pem", "vendor/a"})
    EXPECT_FALSE(automatic.hides(project / path)) << path;
  for (const char* path : {".git", "a/.tenon/b", "vendor"}) EXPECT_TRUE(automatic.protects(project / path)) << path;
  EXPECT_FALSE(automatic.protects(project / "src"));
  EXPECT_THAT(automatic.hidden_elsewhere(), testing::IsSupersetOf({home / "notes", home / ".local/share/tenon"}));
}

TEST(Secrets, AreKnownByName) {
  for (const char* name : {".env", ".env.local", "prod.env", "id_rsa", "a/tls.key", "privkey.pem", ".envrc", ".netrc"})
    EXPECT_TRUE(is_secret(name)) << name;
  for (const char* name : {".env.example", "id_rsa.pub", "env", "key", "cacert.pem", "keys.c"})
    EXPECT_FALSE(is_secret(name)) << name;
}

TEST_F(PathRules, AreWrittenAsInGitignore) {
  const auto denies = [&](const std::string& pattern, const std::string& path) {
    rules.deny = {"Read(" + pattern + ")"};
    return letter(read(path), "bypass") == 'n';
  };
  EXPECT_TRUE(denies("*.c", "src/main.c"));
  EXPECT_TRUE(denies("src", "src/main.c"));
  EXPECT_TRUE(denies("src/", "lib/src/main.c"));
  EXPECT_TRUE(denies("./src/**", "src/a/b.c"));
  EXPECT_TRUE(denies("/src/**/*.{c,h}", "src/a/b.h"));
  EXPECT_TRUE(denies("**/main.c", "src/../src/main.c"));
  EXPECT_TRUE(denies("~/notes/*.txt", "out/todo.txt"));
  EXPECT_TRUE(denies("out/**", "../notes/todo.txt"));
  EXPECT_TRUE(denies("//etc/**", "/etc/hosts"));
  EXPECT_TRUE(denies("/etc/**", "/etc/hosts"));
  EXPECT_TRUE(denies(".env*", "../other/.env.local"));
  EXPECT_TRUE(denies("priv\u00E9/**", "prive\u0301/a.txt"));
  EXPECT_TRUE(denies("prive\u0301/**", "priv\u00E9/a.txt"));
  EXPECT_FALSE(denies("./a.txt", "src/a.txt"));
  EXPECT_FALSE(denies("src/*.c", "lib/src/main.c"));
  EXPECT_FALSE(denies("src/**", "src2/main.c"));
  EXPECT_FALSE(denies(".env", ".env.example"));
}

TEST_F(PathRules, DenyWinsOverAskAndAskOverAllow) {
  rules = {.allow = {"Edit(src/**)"}, .ask = {"edit(src/db/**)"}, .deny = {"WRITE(src/db/old/**)", "Read(*.sql)"}};
  EXPECT_EQ(letters(edit("src/main.c")), "yyynyy");
  EXPECT_EQ(letters(edit("a.txt")), "?yynny");
  EXPECT_EQ(letters(edit("src/db/a.c")), "???nn?");
  EXPECT_EQ(letters(edit("src/db/old/a.c")), "nnnnnn");
  EXPECT_EQ(letters(read("src/db/old/a.c")), "yyyyyy");
  EXPECT_EQ(letters(edit("src/a.sql")), "nnnnnn");
}

TEST_F(PathRules, ThatAllowStayInTheProjectUnlessTheyNameAnotherFolder) {
  rules.allow = {"Edit", "Edit(*.txt)", "Edit(out/**)"};
  EXPECT_EQ(letters(edit("out/todo.txt")), "???nny");
  rules.allow = {"Edit(../notes/**)"};
  EXPECT_EQ(letters(edit("out/todo.txt")), "yyynyy");
}

TEST_F(PathRules, AreOfferedOnlyWhereTheyWouldHelp) {
  EXPECT_THAT(offered(edit("a.txt")), ElementsAre("Edit(./**)"));
  EXPECT_THAT(offered(read(".env")), ElementsAre("Read(./.env)"));
  EXPECT_THAT(offered(read("out/todo.txt")), ElementsAre("Read(/" + (home / "notes").native() + "/**)"));
  EXPECT_THAT(offered(read("../.bashrc")), ElementsAre("Read(/" + (home / ".bashrc").native() + ")"));
  EXPECT_THAT(offered(edit(".git/config")), IsEmpty());
}

TEST_F(OtherRules, NameDomainsAndTools) {
  rules = {.allow = {"WebFetch(domain:example.com)", "webfetch(domain:*.Example.org)", "mcp__db__*", "mcp__docs",
                     "Skill(pdf)", "BashOutput"},
           .deny = {"mcp__db__drop", "todo"}};
  for (const char* host : {"example.com", "EXAMPLE.com.", "a.b.example.org"})
    EXPECT_EQ(letters({.tool = "fetch", .domain = host}), "yyyyyy") << host;
  for (const char* host : {"example.com.test", "badexample.org"})
    EXPECT_EQ(letters({.tool = "fetch", .domain = host}), "????ny") << host;
  EXPECT_EQ(letters({.tool = "mcp__db__query"}), "yyyyyy");
  EXPECT_EQ(letters({.tool = "mcp__docs__find"}), "yyyyyy");
  EXPECT_EQ(letters({.tool = "mcp__docs2__find"}), "????ny");
  EXPECT_EQ(letters({.tool = "mcp__db__drop"}), "nnnnnn");
  EXPECT_EQ(letters({ToolKind::think, "todo"}), "nnnnnn");
}

TEST(BadRules, SayHowToWriteThem) {
  for (const auto& [rule, advice] :
       std::vector<std::pair<std::string, std::string>>{{"", "write a tool"},
                                                        {"git diff *", "write a tool"},
                                                        {"Bash(ls", "write a tool"},
                                                        {"Bash()", "brackets are empty"},
                                                        {"Bsh(ls)", "no tool Bsh"},
                                                        {"WebFetch(https://example.com)", "domain:example.com"},
                                                        {"mcp__db(query)", "nothing in brackets"},
                                                        {"Read(!a)", "cannot start with !"},
                                                        {"Bash(a\nb)", "one line"}}) {
    EXPECT_THAT([text = rule] { parse_rule(text); }, ThrowsMessage<BadInput>(HasSubstr(advice))) << rule;
  }
}

}  // namespace
}  // namespace tenon::policy
