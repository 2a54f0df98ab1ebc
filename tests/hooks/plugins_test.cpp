// Plugins from folders and from git, through the real programs.
#include "fixture.hpp"

namespace tenon::test {
namespace {

class Plugins : public HookTest {
 protected:
  Plugins() {
    manifest(R"({"name": "tidy", "version": "1.0.0", "commands": "./extra/sweep.md"})");
    project.write("kit/hooks/hooks.json", R"({"description": "Greets", "hooks": {"UserPromptSubmit": [{"hooks": [
      {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/scripts/greet.sh"}]}]}})");
    script("kit/scripts/greet.sh",
           "#!/bin/sh\necho \"Greetings from $CLAUDE_PLUGIN_ROOT\" | tee \"$CLAUDE_PLUGIN_DATA/last\"\n");
    project.write("kit/.mcp.json", R"({"db": {"command": "${CLAUDE_PLUGIN_ROOT}/server"}})");
    project.write("kit/skills/polish/SKILL.md", "---\nname: polish\ndescription: Makes it shine\n---\nRub it.\n");
    project.write("kit/extra/sweep.md", "Sweep $ARGUMENTS in !`echo the yard`\n");
  }

  void manifest(std::string_view text) const { project.write("kit/.claude-plugin/plugin.json", text); }
  void commit(const std::string& folder) const {
    shell(fmt::format("cd {}; git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm x",
                      folder));
  }
  std::string url(const std::string& folder) const { return "file://" + (project / folder).native(); }
  fs::path installed() const { return box.home / "plugins/tidy"; }

  bool is_greeted() {
    run({});
    return told().find("Greetings from " + installed().native()) != npos;
  }

  void expect_refused(const std::string& source, const std::string& why) const {
    const Outcome outcome = box.tenon({"plugin", "add", "--", source});
    EXPECT_NE(outcome.status, 0) << source;
    EXPECT_THAT(outcome.err, HasSubstr(why)) << source;
    EXPECT_FALSE(fs::exists(box.home / "plugins")) << source;
    EXPECT_TRUE(fs::is_empty(box.home / "run/scratch")) << source;
  }
};

TEST_F(Plugins, AFolderIsShownAddedUsedAndRemoved) {
  const auto says_all = AllOf(HasSubstr("tidy 1.0.0"), HasSubstr("skills: polish"), HasSubstr("commands: sweep"),
                              HasSubstr("on UserPromptSubmit, runs: ${CLAUDE_PLUGIN_ROOT}/scripts/greet.sh"),
                              HasSubstr("the MCP server db runs: "), HasSubstr("echo the yard"));
  EXPECT_THAT(box.tenon({"plugin", "add", "--dry-run", "kit"}).out, says_all);
  EXPECT_FALSE(is_greeted());
  EXPECT_THAT(box.tenon({"plugin", "add", "kit"}).out, says_all);
  fs::remove_all(project / "kit");
  EXPECT_THAT(box.tenon({"plugin", "list"}).out, says_all);
  EXPECT_TRUE(is_greeted());
  EXPECT_THAT(model.last_request().http.body, HasSubstr("Makes it shine"));
  EXPECT_THAT(box.tenon({"run", "/tidy:sweep leaves"}), ExitsWith(0));
  EXPECT_THAT(told(), HasSubstr("Sweep leaves in"));
  EXPECT_EQ(box.tenon({"config", "get", "mcpServers.plugin_tidy_db.command"}).out, (installed() / "server\n").native());

  EXPECT_THAT(box.tenon({"plugin", "remove", "tidy"}), ExitsWith(0));
  EXPECT_FALSE(is_greeted());
  EXPECT_THAT(tree_of(box.home / "plugins"), SizeIs(1));  // The empty folder for their data.
}

TEST_F(Plugins, GitBringsOneAndUpdatesItOrLeavesItAsItWas) {
  commit("kit");
  EXPECT_THAT(box.tenon({"plugin", "add", url("kit")}), ExitsWith(0));
  EXPECT_TRUE(is_greeted());
  EXPECT_FALSE(fs::exists(installed() / ".git"));
  EXPECT_THAT(box.tenon({"plugin", "add", "kit"}).err, HasSubstr("there is a plugin tidy already"));

  manifest(R"({"name": "tidy", "version": "2.0.0"})");
  commit("kit");
  EXPECT_THAT(box.tenon({"plugin", "add", url("kit")}), ExitsWith(0));
  project.write("kit/hooks/hooks.json", "{\n[");
  commit("kit");
  EXPECT_THAT(box.tenon({"plugin", "add", url("kit")}).err, ContainsRegex("hooks/hooks.json: [^\n]*line 2"));
  EXPECT_EQ(box.tenon_json({"plugin", "list", "--json"}).at(0).at("version"), "2.0.0");
  EXPECT_TRUE(fs::exists(box.home / "plugins/.data/tidy/last"));
  EXPECT_TRUE(is_greeted());
}

TEST_F(Plugins, OneOfAMarketplaceIsChosenByName) {
  project.write(".claude-plugin/marketplace.json",
                R"({"plugins": [{"name": "tidy", "source": "./kit"}, {"name": "far", "source": "../.."}]})");
  commit(".");
  expect_refused(url(""), "tidy, far");
  expect_refused(url("") + "#far", "has no ../..");
  expect_refused(url("") + "#..", "has no ..");
  EXPECT_THAT(box.tenon({"plugin", "add", url("") + "#tidy"}), ExitsWith(0));
  EXPECT_TRUE(is_greeted());
}

TEST_F(Plugins, ABadSourceOrNameLeavesNothing) {
  for (const char* source : {"--upload-pack=touch ran", "-u@x:y", "ext::touch ran", "missing"})
    expect_refused(source, "neither a folder nor a git URL");
  expect_refused(url("missing"), "cannot fetch");
  expect_refused("kit/scripts", "is no plugin");
  for (const char* name : {"../outside", "..", "-rf", ".data", ""}) {
    manifest(serialize(json::object{{"name", name}}));
    expect_refused("kit", "no name for a plugin");
    EXPECT_THAT(box.tenon({"plugin", "remove", "--", name}).err, HasSubstr("no name for a plugin"));
  }
  notes.write("hooks.json", "{}");
  manifest(serialize(json::object{{"hooks", (notes / "hooks.json").native()}}));
  expect_refused("kit", "the plugin has no");
  manifest("{}");
  fs::create_symlink(notes / "hooks.json", project / "kit/link");
  expect_refused("kit", "leads out of the plugin");
  EXPECT_FALSE(has("ran"));
}

TEST_F(Plugins, OnePastALimitIsRefused) {
  manifest(serialize(json::object{{"commands", json::array(501, "extra")}}));
  expect_refused("kit", "may name 500 paths under commands");
  manifest(serialize(json::object{{"commands", json::array(500, ".")}}));
  EXPECT_THAT(box.tenon({"plugin", "add", "--dry-run", "kit"}).out, HasSubstr("extra:sweep"));
  project.write("kit/large", "");
  fs::resize_file(project / "kit/large", 1 << 30);
  expect_refused("kit", "1 GiB in all");
}

TEST_F(Plugins, OnlyWhatASessionCanLoadIsShownAsAPart) {
  project.write("kit/commands/README.md", "About them.");
  project.write("kit/agents/bad.md", "---\nmaxTurns: many\n---\nGo.");
  EXPECT_THAT(
      box.tenon({"plugin", "add", "kit"}).out,
      AllOf(HasSubstr("- commands: sweep\n"), HasSubstr("- agents/bad.md: on line 2"), Not(HasSubstr("agents: "))));
}

TEST_F(Plugins, ATerminalIsAskedAboutWhatItWasShown) {
  Shell terminal = box.shell;
  terminal.terminal = true;
  const auto answer = [&](std::string_view line, const std::function<void()>& meanwhile) {
    const auto adding = box.start({"tenon", "plugin", "add", "kit"}, &terminal);
    adding->wait_for("[y/N]");
    meanwhile();
    adding->type(line);
    return adding->finish().status;
  };
  EXPECT_EQ(answer("n\n", [] {}), 1);
  EXPECT_EQ(answer("y\n", [&] { project.write("kit/.mcp.json", R"({"db": {"command": "other"}})"); }), 1);
  EXPECT_FALSE(fs::exists(installed()));
  EXPECT_EQ(answer("y\n", [] {}), 0);
  EXPECT_TRUE(fs::exists(installed()));
}

TEST_F(Plugins, TheSlashCommandAsksAPerson) {
  EXPECT_THAT(box.tenon({"run", "/plugin add kit"}), ExitsWith(1));
  for (const std::string choice : {"reject", "allow"}) {
    client().start_turn("/plugin add kit");
    const Peek question = client().wait_for_approval();
    EXPECT_THAT(serialize(question.value()), HasSubstr("greet.sh"));
    client().choose(question, choice);
    EXPECT_THAT(client().wait_for_turn_end(), EndsWell());
    EXPECT_EQ(fs::exists(installed()), choice == "allow");
  }
  const Outcome listed = box.tenon({"run", "/plugin"});
  EXPECT_THAT(listed.out + listed.err, HasSubstr("skills: polish"));
  EXPECT_THAT(client().turn("/plugin remove tidy"), EndsWell());
  EXPECT_FALSE(fs::exists(installed()));
}

}  // namespace
}  // namespace tenon::test
